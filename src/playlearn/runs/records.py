"""What a run reports while it goes and when it ends."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from playlearn.adapters.crashes import Crash
from playlearn.core.errors import UserError, writing
from playlearn.core.game import Array, State
from playlearn.runs.folder import RunFolder
from playlearn.runs.scores import Scores
from playlearn.runs.storage import save_json

_MOST_CRASHES = 50


class Note(NamedTuple):
    """A line for the user."""

    text: str


class Glimpse(NamedTuple):
    """The first copy's screen during training."""

    screen: Array


class Progress(NamedTuple):
    share: float
    env_steps: int
    steps_per_second: float
    seconds_left: float | None
    score: float | None
    """The mean of the latest training games."""
    score_rate: float | None
    """Points in 1,000 steps, while games are so long that `score` is of an earlier player."""
    activity: str


@dataclass(frozen=True)
class Run:
    """A finished run. It can stand wherever its path can."""

    path: Path
    scores: Scores
    env_steps: int
    seconds: float
    reached_target: bool

    @property
    def score(self) -> float:
        return self.scores.mean

    def __fspath__(self) -> str:
        return str(self.path)

    def to_state(self) -> State:
        """Without the path, since a folder can move."""
        return {name: each for name, each in dataclasses.asdict(self).items() if name != "path"}

    @classmethod
    def from_state(cls, path: Path, state: State) -> Self:
        return cls(path, **{**state, "scores": Scores(**state["scores"])})


def write_result(run: Run) -> None:
    save_json(RunFolder(run.path).result, run.to_state())


def read_result(folder: RunFolder) -> Run:
    try:
        return Run.from_state(folder.path, msgspec.json.decode(folder.result.read_bytes()))
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{folder.result} is damaged ({error}). Delete it and resume.") from None


class CrashLog:
    """One file for each place at which the game has raised, with the shortest way there."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder.crashes

    def path(self, number: int) -> Path:
        return self._folder / f"{number}.json"

    def read(self) -> list[Crash]:
        crashes: list[Crash] = []
        while (path := self.path(len(crashes) + 1)).exists():
            try:
                crashes.append(msgspec.json.decode(path.read_bytes(), type=Crash))
            except ValueError as error:
                raise UserError(f"{path} is damaged ({error}). Delete {path.parent}.") from None
        return crashes

    def add(self, crash: Crash) -> None:
        crashes = self.read()
        places = [known.place for known in crashes]
        index = places.index(crash.place) if crash.place in places else len(crashes)
        is_new = index == len(crashes)
        if index < _MOST_CRASHES and (is_new or len(crash.actions) < len(crashes[index].actions)):
            with writing(self._folder):
                self._folder.mkdir(exist_ok=True)
            save_json(self.path(index + 1), crash)
