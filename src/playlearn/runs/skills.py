"""Easy, medium and hard players, picked by measured score from snapshots of training."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from playlearn.core.errors import UserError, unknown, writing
from playlearn.core.game import State
from playlearn.runs.evaluation import Work
from playlearn.runs.folder import RunFolder
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Scores
from playlearn.runs.storage import load_json, save_json

# Shares of the way from random play's score to the kept policy's.
_GOALS = {"medium": 2 / 3, "easy": 1 / 3}
_HARD = "hard"
_FIRST_STEPS, _GROWTH = 1000, 1.3
# The training score lags the policy's, but seldom by more snapshots than this.
_LAG = 6
# With fewer games for each copy in the whole run, it says nothing of when the policy became good.
_LEAST_ROUNDS = 2
_MOST_EVALUATED = 6


@dataclass(frozen=True)
class Skill:
    env_steps: int
    scores: Scores


def read_skills(folder: RunFolder) -> dict[str, Skill]:
    """From easy to hard, or none before the run has ended."""
    return load_json(folder.skills, dict[str, Skill]) if folder.skills.exists() else {}


def skill_file(folder: RunFolder, skill: str) -> Path:
    name = str(skill).strip().lower()
    if name == _HARD:
        return folder.policy
    if name not in _GOALS:
        raise unknown("skill", name, [*reversed(_GOALS), _HARD])
    if not (path := folder.skill(name)).exists():
        raise UserError(
            f"{folder.path} has no {name} player. Skill levels are kept in a run's folder when "
            "`playlearn train` ends, unless report=false is set."
        )
    return path


class Snapshots:
    """They grow further apart as training goes on, so that any length of run has a few dozen."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        # The step of each, and the training score then.
        self._taken: list[tuple[int, float | None]] = []
        self._unsaved: dict[int, Policy] = {}
        self._evaluated: dict[int, tuple[Policy, Scores]] = {}

    def is_due(self, env_steps: int) -> bool:
        return env_steps >= (_GROWTH * self._taken[-1][0] if self._taken else _FIRST_STEPS)

    def take(self, env_steps: int, policy: Policy, training_score: float | None) -> None:
        self._taken.append((env_steps, training_score))
        self._unsaved[env_steps] = policy

    def note_evaluation(self, env_steps: int, policy: Policy, scores: Scores) -> None:
        """Of whole games. These come measured for free, which matters in a very short run."""
        if len(self._evaluated) < _MOST_EVALUATED:
            self._evaluated[env_steps] = policy, scores

    def save(self) -> None:
        while self._unsaved:
            with writing(self._folder.checkpoint):
                self._folder.checkpoint.mkdir(exist_ok=True)
            env_steps, policy = self._unsaved.popitem()
            policy.save(self._path(env_steps))

    def choose(
        self,
        hard: Skill,
        best: Policy,
        floor: float,
        measure: Callable[[Policy], Work[Scores]],
        has_time: Callable[[], bool],
    ) -> Work[None]:
        """Bisect for each goal while it `has_time`, and write the nearest that were measured."""

        def worth(skill: Skill) -> float:
            return max(floor, _as_whole_games(skill.scores, hard.scores))

        taken = [each for each in self._taken if each[0] < hard.env_steps]
        round_of_games = (best.config.copies or 1) * statistics.fmean(hard.scores.lengths)
        if hard.env_steps < _LEAST_ROUNDS * round_of_games:
            taken = [(env_steps, None) for env_steps, _ in taken]
        goals = {name: floor + share * (hard.scores.mean - floor) for name, share in _GOALS.items()}
        measured = {
            env_steps: Skill(env_steps, scores)
            for env_steps, (_, scores) in self._evaluated.items()
            if scores.mean < goals["medium"]
        }
        ranges = {goal: _likely_range(taken, goal) for goal in goals.values()}
        while any(ranges.values()) and (not measured or has_time()):
            for goal, left in ranges.items():
                if not left or (measured and not has_time()):
                    continue
                middle = left[len(left) // 2]
                if (env_steps := taken[middle][0]) not in measured:
                    scores = yield from measure(self._policy(env_steps))
                    measured[env_steps] = Skill(env_steps, scores)
                too_good = worth(measured[env_steps]) > goal
                ranges[goal] = (
                    range(left.start, middle) if too_good else range(middle + 1, left.stop)
                )

        skills, above = {_HARD: hard}, hard
        for name, goal in goals.items():
            weaker = [each for each in measured.values() if worth(each) < worth(above)]
            # The weakest is left for easy, if there is a choice.
            weaker = sorted(weaker, key=worth)[name != "easy" :] or weaker
            above = min(weaker, key=lambda each: abs(worth(each) - goal), default=above)
            policy = best if above is hard else self._policy(above.env_steps)
            policy.save(self._folder.skill(name))
            skills = {name: above} | skills
        save_json(self._folder.skills, skills)

    def forget(self) -> None:
        self._taken, self._unsaved = [], {}

    def remove_forgotten(self) -> None:
        """Only once a checkpoint has been saved without them."""
        needed = {self._path(env_steps) for env_steps, _ in self._taken}
        for path in set(self._folder.checkpoint.glob(self._path("*").name)) - needed:
            path.unlink()

    def _policy(self, env_steps: int) -> Policy:
        if env_steps in self._evaluated:
            return self._evaluated[env_steps][0]
        return self._unsaved.get(env_steps) or Policy.load(self._path(env_steps))

    def _path(self, env_steps: int | str) -> Path:
        return self._folder.checkpoint / f"snapshot-{env_steps}.safetensors"

    def state_dict(self) -> State:
        return {"taken": self._taken}

    def load_state_dict(self, state: State) -> None:
        self._taken = [(env_steps, score) for env_steps, score in state["taken"]]


def _as_whole_games(scores: Scores, whole: Scores) -> float:
    """The mean, scaled up to the length of `whole` games if all were cut off sooner."""
    shortened = statistics.fmean(whole.lengths) / statistics.fmean(scores.lengths)
    return scores.mean * (max(1, shortened) if scores.truncated == 1 else 1)


def _likely_range(taken: list[tuple[int, float | None]], goal: float) -> range:
    """Of the snapshots up to the first whose training score reached `goal`."""
    scores = (-math.inf if score is None else score for _, score in taken)
    stop = next((index + 1 for index, score in enumerate(scores) if score >= goal), len(taken))
    scored = [index for index in range(stop) if taken[index][1] is not None]
    # Where games are long, the policy may be good before any has ended.
    return range(scored[-_LAG - 1] if len(scored) > _LAG else 0, stop)
