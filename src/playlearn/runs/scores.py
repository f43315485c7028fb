"""Raw scores of whole episodes."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playlearn.core.game import State, Step


class Episode(NamedTuple):
    copy: int
    score: float
    length: int
    truncated: bool


@dataclass(frozen=True)
class Scores:
    """`truncated` is the share of games that were cut off instead of ending."""

    mean: float
    scores: list[float]
    lengths: list[int]
    truncated: float

    @classmethod
    def of(cls, episodes: Iterable[Episode]) -> Self:
        _, scores, lengths, truncated = map(list[Any], zip(*episodes, strict=True))
        return cls(statistics.fmean(scores), scores, lengths, statistics.fmean(truncated))

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        count = len(self.scores)
        return statistics.stdev(self.scores) / math.sqrt(count) if count > 1 else 0.0

    def __str__(self) -> str:
        count = len(self.scores)
        cut = f", {round(self.truncated * count)} cut off" if self.truncated else ""
        spread = f"from {min(self.scores):g} to {max(self.scores):g}{cut}"
        return f"{self.mean:.1f} over {count} game{'s' * (count != 1)} ({spread})"


class Scoreboard:
    """The running score and length of each copy's episode."""

    def __init__(self, copies: int) -> None:
        self._scores = np.zeros(copies)
        self._lengths = np.zeros(copies, np.int64)

    def add(self, step: Step) -> list[Episode]:
        """The episodes that `step` ended."""
        self._scores += step.reward
        self._lengths += 1
        return [self.end(copy, step.truncated[copy]) for copy in step.ended.nonzero()[0].tolist()]

    def end(self, copy: int, truncated: bool) -> Episode:
        score, length = self._scores[copy], self._lengths[copy]
        self._scores[copy] = self._lengths[copy] = 0
        return Episode(copy, float(score), int(length), bool(truncated))

    def state_dict(self) -> State:
        return {"scores": self._scores, "lengths": self._lengths}

    def load_state_dict(self, state: State) -> None:
        self._scores, self._lengths = state["scores"], state["lengths"]
