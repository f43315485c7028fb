"""When to evaluate during training, which policy to keep, and when to stop early."""

import dataclasses
import math
import sys
import time
from typing import NamedTuple

from playlearn.agents.optimiser import between
from playlearn.core.game import Game, State
from playlearn.runs.config import Config
from playlearn.runs.evaluation import Cutoff, Work, evaluate
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream

# Shares of the budget.
_FIRST = 0.3
_INTERVAL = 0.1
_INTERVAL_OF_NOTES = 0.02
# Training steps between evaluations for each step that the last one took.
_PATIENCE = 16
_STEPS_BEFORE_TARGET = 2000
# When the games of an evaluation are cut off.
_LEAST_STEPS, _TIMES_LONGEST_GAME = 2_500, 5
# Margins over a target, in standard errors.
_CLEAR, _BEYOND_DOUBT = 1.5, 3.0
_MOST_CONFIRMATIONS = 5
_FAR_GAP, _NEAR_GAP = 1.5, 0.4


class Moment(NamedTuple):
    env_steps: int = 0
    updates: int = 0
    progress: float = 0.0


class Judge:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.best: Policy | None = None
        self.best_scores: Scores | None = None
        self.satisfied = False
        self._count, self.weighed_at, self.best_at = 0, -1, 0
        self._last = Moment()
        self._last_cost = 0
        self._last_told = -1.0
        self._last_score: float | None = None
        self._lowest = sys.float_info.max

    def cutoff(self, deadline: float, longest_game: int, only_falls: bool) -> Cutoff:
        """For the next evaluation. With `only_falls` it is given up once it is below the target."""
        target = self._config.target
        # A greedy player can stand still for ever where one that explores does not.
        steps = max(_LEAST_STEPS, _TIMES_LONGEST_GAME * longest_game)
        if target is None:
            # Part of a game can rank policies, though it cannot be held against a target.
            return Cutoff(deadline, min(steps, self._config.eval.step_limit or steps))
        return Cutoff(deadline, steps, target if only_falls else -math.inf)

    def examine(self, policy: Policy, trials: Game, cutoff: Cutoff) -> Work[Scores]:
        """Of many small evaluations one will be lucky, so a target takes more games, all new."""
        settings, seed = (
            self._config.eval,
            stream(self._config.seed, Purpose.SELECTION, self._count),
        )
        scores = yield from evaluate(policy, trials, settings.episodes, seed, cutoff)
        rounds: list[Scores] = []
        for fresh in seed.spawn(_MOST_CONFIRMATIONS):
            clear = rounds and self._reaches_target(scores.mean - _CLEAR * scores.error)
            if clear or not self._reaches_target(scores.mean) or time.monotonic() > cutoff.deadline:
                break
            rounds.append(
                (yield from evaluate(policy, trials, settings.final_episodes, fresh, cutoff))
            )
            scores = Scores.pooled(rounds)
        return scores

    def is_due(self, now: Moment, training_score: float | None) -> bool:
        settings, waited = self._config.eval, now.env_steps - self._last.env_steps
        if self._in_trials(now):
            return now.updates > self._last.updates and now.updates % settings.trial_updates == 0
        if self._config.target is not None:
            if now.updates == self._last.updates or now.env_steps < _STEPS_BEFORE_TARGET:
                return False
            # This gap balances the cost of evaluating against the cost of stopping late.
            gap = math.sqrt(self._last_cost * now.env_steps)
            return waited >= gap * between(_FAR_GAP, _NEAR_GAP, self._nearness(training_score))
        rested = waited >= _PATIENCE * self._last_cost
        # One is due at the end in any case.
        gained = now.progress - self._last.progress
        in_season = _FIRST <= now.progress <= 1 - _INTERVAL / 2 and gained >= _INTERVAL
        return settings.periodic and rested and in_season

    def _nearness(self, training_score: float | None) -> float:
        """How much of the way from the lowest score to the target training has come, up to 1."""
        scores = [score for score in (training_score, self._last_score) if score is not None]
        target = self._config.target
        self._lowest = min([self._lowest, *scores])
        if target is None or self._lowest >= target:
            return 1.0
        return min(1.0, (max(scores) - self._lowest) / (target - self._lowest))

    def is_beyond_doubt(self, scores: Scores) -> bool:
        return self._reaches_target(scores.mean - _BEYOND_DOUBT * scores.error)

    def weigh(self, policy: Policy, scores: Scores, now: Moment, cutoff: Cutoff) -> bool | None:
        """Keep `policy` unless the best so far beats it by more than chance would explain.

        Training mostly improves a policy, so a lucky early score should not hold the place.
        Returns whether it was kept, or None for an evaluation that was given up.
        """
        self._count += 1
        self._last, self._last_cost = now, sum(scores.lengths)
        if scores.mean < cutoff.floor:
            return None
        self.weighed_at, self._last_score = now.env_steps, scores.mean
        # Cutting games short flatters a score that was falling.
        flattered = max(scores.lengths) >= cutoff.steps and scores.mean <= 0
        whole = not flattered and time.monotonic() <= cutoff.deadline
        passed = self._in_trials(now) and scores.win_rate == 1
        self.satisfied = whole and (passed or self._reaches_target(scores.mean))
        kept = self.satisfied or not (self.best_scores and _beats(self.best_scores, scores))
        if kept:
            self.best, self.best_scores, self.best_at = policy, scores, now.env_steps
        return kept

    def is_worth_telling(self, now: Moment) -> bool:
        """Evaluations can come many times a second."""
        if worth := self.satisfied or now.progress - self._last_told >= _INTERVAL_OF_NOTES:
            self._last_told = now.progress
        return worth

    def _in_trials(self, now: Moment) -> bool:
        start = self._config.eval.trials_from
        return start is not None and now.env_steps >= start

    def _reaches_target(self, score: float | None) -> bool:
        target = self._config.target
        return target is not None and score is not None and score >= target

    def state_dict(self) -> State:
        return {
            "best": self.best and self.best.to_state(),
            "best_scores": self.best_scores and dataclasses.asdict(self.best_scores),
            "last": self._last,
            "rest": [self.satisfied, self._count, self._last_cost, self._last_told],
            "scores": [self._last_score, self._lowest, self.weighed_at, self.best_at],
        }

    def load_state_dict(self, state: State) -> None:
        self.best = state["best"] and Policy.from_state(state["best"])
        self.best_scores = state["best_scores"] and Scores(**state["best_scores"])
        self._last = Moment(*state["last"])
        self.satisfied, self._count, self._last_cost, self._last_told = state["rest"]
        self._last_score, self._lowest, self.weighed_at, self.best_at = state["scores"]


def _beats(one: Scores, other: Scores) -> bool:
    """By more than a standard error. In a game that can be won, wins count before points."""
    if one.win_rate is None or other.win_rate is None:
        return one.mean - other.mean > math.hypot(one.error, other.error)
    variances = (
        rate * (1 - rate) / len(each.scores) for each in (one, other) if (rate := each.win_rate)
    )
    return one.win_rate - other.win_rate > math.sqrt(sum(variances))
