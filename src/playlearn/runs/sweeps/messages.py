"""What passes between a sweep and the stations that train its runs. It imports no PyTorch."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

ANSWER_SECONDS = 600.0
"""The longest that a station may be silent. One step of a slow game can take a minute."""

Files = dict[str, bytes]
"""Contents by relative path."""


class Needs(NamedTuple):
    """Of one run."""

    cores: int
    gpu: bool


class Job(NamedTuple):
    game: bytes
    """The source, and any function that builds it, pickled for the journey."""
    recipe: dict[str, Any]
    wishes: dict[str, Any]
    folder: Path
    """On the sweep's machine."""
    watched: bool
    """Whether the run's curve is wanted as it grows."""


class Failure(NamedTuple):
    text: str
    is_mistake: bool = False


class Update(NamedTuple):
    share: float = 0.0
    curve: tuple[float | None, ...] = ()
    """The training score in each tenth of the budget so far, or None where no game ended."""
    ended: bool = False
    failure: Failure | None = None
    files: Files | None = None
    """The run's folder, once it has ended on another machine."""


class Lost(NamedTuple):
    """Stands for the answer of a station that has died or fallen silent."""

    reason: str


Answers = list[tuple[int, Update | Lost]]
"""With the number of each one's station."""


class Pool(Protocol):
    """Numbered stations, each with one call under way at most."""

    size: int

    def open(self, station: int) -> None:
        """Start a station, which answers once it is ready."""

    def send(self, station: int, method: str, *args: Any) -> None: ...

    def wait(self, seconds: float) -> Answers:
        """Until there is an answer, or for `seconds`. A lost station has been ended."""

    def close(self) -> None: ...
