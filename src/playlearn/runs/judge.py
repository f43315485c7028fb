"""When to evaluate during training, and which policy to keep."""

import dataclasses
import math

from playlearn.core.game import State
from playlearn.runs.config import Config
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Scores

# Shares of the budget.
_FIRST = 0.3
_INTERVAL = 0.1
_INTERVAL_WITH_TARGET = 0.04
# Training steps between evaluations for each step that the last one took.
_PATIENCE = 16
_PATIENCE_NEAR_TARGET = 2


class Judge:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.best: Policy | None = None
        self.best_scores: Scores | None = None
        self.on_target = False
        self.count = 0
        self.last_step = 0
        self._last_progress = 0.0
        self._last_cost = 0

    @property
    def episodes(self) -> int:
        """A few games choose between policies, but stopping at a target needs a firmer score."""
        settings = self._config.eval
        return settings.episodes if self._config.target is None else settings.final_episodes

    @property
    def step_limit(self) -> float:
        """Part of a game can rank policies, but only whole games can be held against a target."""
        return (self._config.target is None and self._config.eval.step_limit) or math.inf

    def is_due(self, env_steps: int, progress: float, training_score: float | None) -> bool:
        waited, gained = env_steps - self.last_step, progress - self._last_progress
        if self._config.target is not None:
            promising = self._reaches_target(training_score) and gained >= _INTERVAL_WITH_TARGET / 4
            rested = waited >= _PATIENCE_NEAR_TARGET * self._last_cost
            return rested and (promising or gained >= _INTERVAL_WITH_TARGET)
        rested = waited >= _PATIENCE * self._last_cost
        # One is due at the end in any case.
        in_season = _FIRST <= progress <= 1 - _INTERVAL / 2 and gained >= _INTERVAL
        return self._config.eval.periodic and rested and in_season

    def weigh(
        self, policy: Policy, scores: Scores, env_steps: int, progress: float, hurried: bool = False
    ) -> bool:
        """Keep `policy` unless the best so far beats it by more than chance would explain.

        Training mostly improves a policy, so a lucky early score should not hold the place.
        Games that were `hurried`, cut off by the clock, cannot show that a target is reached.
        """
        self.count += 1
        self.last_step, self._last_progress = env_steps, progress
        self._last_cost = sum(scores.lengths)
        best = self.best_scores
        beaten = best and best.mean - scores.mean > math.hypot(best.error, scores.error)
        self.on_target = not hurried and self._reaches_target(scores.mean)
        kept = not beaten or self.on_target
        if kept:
            self.best, self.best_scores = policy, scores
        return kept

    def _reaches_target(self, score: float | None) -> bool:
        target = self._config.target
        return target is not None and score is not None and score >= target

    def state_dict(self) -> State:
        return {
            "best": self.best and self.best.to_state(),
            "best_scores": self.best_scores and dataclasses.asdict(self.best_scores),
            "on_target": self.on_target,
            "last": [self.count, self.last_step, self._last_progress, self._last_cost],
        }

    def load_state_dict(self, state: State) -> None:
        self.best = state["best"] and Policy.from_state(state["best"])
        self.best_scores = state["best_scores"] and Scores(**state["best_scores"])
        self.on_target = state["on_target"]
        self.count, self.last_step, self._last_progress, self._last_cost = state["last"]
