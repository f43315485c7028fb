"""Raw scores of whole episodes."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playlearn.core.game import State, Step


class Episode(NamedTuple):
    copy: int
    score: float
    length: int
    truncated: bool
    won: bool | None


@dataclass(frozen=True)
class Scores:
    """`truncated` is the share of games that were cut off instead of ending.

    `win_rate` is None for a game that cannot be won.
    """

    mean: float
    scores: list[float]
    lengths: list[int]
    truncated: float
    win_rate: float | None = None

    @classmethod
    def of(cls, episodes: Iterable[Episode]) -> Self:
        _, scores, lengths, truncated, won = map(list[Any], zip(*episodes, strict=True))
        win_rate = None if None in won else statistics.fmean(won)
        return cls(statistics.fmean(scores), scores, lengths, statistics.fmean(truncated), win_rate)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        scores = [score for part in parts for score in part.scores]
        lengths = [length for part in parts for length in part.lengths]
        sizes = [len(part.scores) for part in parts]
        truncated = statistics.fmean([part.truncated for part in parts], sizes)
        rates = [part.win_rate for part in parts if part.win_rate is not None]
        win_rate = statistics.fmean(rates, sizes) if rates else None
        return cls(statistics.fmean(scores), scores, lengths, truncated, win_rate)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        count = len(self.scores)
        return float(np.std(self.scores, ddof=1)) / math.sqrt(count) if count > 1 else 0.0

    def __str__(self) -> str:
        count = len(self.scores)
        cut = f", {round(self.truncated * count)} cut off" if self.truncated else ""
        if self.win_rate is not None:
            cut = f", {round(self.win_rate * count)} won"
        spread = f"from {min(self.scores):.5g} to {max(self.scores):.5g}{cut}"
        return f"{self.mean:.1f} over {count} game{'s' * (count != 1)} ({spread})"


class Scoreboard:
    """The running score and length of each copy's episode."""

    def __init__(self, copies: int) -> None:
        self._scores = np.zeros(copies)
        self._lengths = np.zeros(copies, np.int64)

    @property
    def longest(self) -> int:
        return int(self._lengths.max())

    def add(self, step: Step) -> list[Episode]:
        """The episodes that `step` ended."""
        self._scores += step.reward
        self._lengths += 1
        return [
            self.end(copy, step.truncated[copy], None if step.won is None else bool(step.won[copy]))
            for copy in step.ended.nonzero()[0].tolist()
        ]

    def end(self, copy: int, truncated: bool, won: bool | None) -> Episode:
        score, length = self._scores[copy], self._lengths[copy]
        self._scores[copy] = self._lengths[copy] = 0
        return Episode(copy, float(score), int(length), bool(truncated), won)

    def state_dict(self) -> State:
        return {"scores": self._scores, "lengths": self._lengths}

    def load_state_dict(self, state: State) -> None:
        self._scores, self._lengths = state["scores"], state["lengths"]
