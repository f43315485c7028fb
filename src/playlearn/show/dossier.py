"""All that a run folder says of its run. Any part may be missing, and each is read once."""

import math
from functools import cached_property
from pathlib import Path

from playlearn.adapters.crashes import Crash
from playlearn.core.game import Array
from playlearn.runs.baselines import Baselines
from playlearn.runs.config import Config
from playlearn.runs.exhibits import read_baselines, read_samples, read_times
from playlearn.runs.folder import RunFolder
from playlearn.runs.history import History
from playlearn.runs.policy import Policy
from playlearn.runs.records import CrashLog, Run, read_result
from playlearn.runs.scores import Scores


def lead(scores: Scores, other: Scores) -> float:
    """How far `scores` are ahead, in standard errors of the mean score or else of the win rate."""
    counts = len(scores.scores), len(other.scores)
    scarcity = sum(1 / count for count in counts)
    # A baseline of two games says little of its spread, so the pooled spread is a limit on it.
    squares = sum((score - each.mean) ** 2 for each in (scores, other) for score in each.scores)
    pooled = math.sqrt(scarcity * squares / max(1, sum(counts) - 2))
    gaps = [(scores.mean - other.mean, min(pooled, math.hypot(scores.error, other.error)))]
    if scores.win_rate is not None and other.win_rate is not None:
        rate = (scores.win_rate * counts[0] + other.win_rate * counts[1]) / sum(counts)
        gaps.append((scores.win_rate - other.win_rate, math.sqrt(scarcity * rate * (1 - rate))))
    return max(gap / max(error, 1e-9) for gap, error in gaps)


class Dossier:
    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, RunFolder(path)
        failure = self.folder.failure
        self.failure = failure.read_text("utf-8", "replace").strip() if failure.is_file() else None
        # A trial can fail before it has a config.
        unplanned = self.failure is not None and not self.folder.config.exists()
        self.config: Config | None = None if unplanned else self.folder.read_config()
        self.result: Run | None = read_result(self.folder) if self.folder.result.exists() else None
        self.history = History(self.folder)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def score(self) -> float | None:
        """The final score, or else that of the latest training games."""
        return self.result.score if self.result else self.history.training("score").late

    @property
    def env_steps(self) -> int:
        return (self.result or self.history).env_steps

    @property
    def seconds(self) -> float:
        return (self.result or self.history).seconds

    @cached_property
    def baselines(self) -> Baselines | None:
        return read_baselines(self.folder)

    @cached_property
    def times(self) -> dict[str, float]:
        return read_times(self.folder)

    @cached_property
    def samples(self) -> Array | None:
        return read_samples(self.folder)

    @cached_property
    def policy(self) -> Policy | None:
        return Policy.load(self.folder.policy) if self.folder.policy.exists() else None

    @cached_property
    def crashes(self) -> list[Crash]:
        return CrashLog(self.folder).read()
