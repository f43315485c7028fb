"""What an adapter provides: a source that opens single copies of its game."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from playlearn.core.objects import Objects


class Outcome(NamedTuple):
    """The result of one decision. `crash` is the traceback if the game itself raised."""

    reward: float
    terminated: bool
    truncated: bool
    life_lost: bool = False
    crash: str = ""


class Needs(NamedTuple):
    """What the caller will read from a copy, so that it can skip the work for the rest."""

    screen: bool = True
    objects: bool = False
    window: bool = False


class Copy(Protocol):
    """One running copy of a game.

    A seed and the actions since `reset` should decide the whole episode: resuming a run and
    showing a crash both replay them.
    """

    def reset(self, seed: int) -> None: ...

    def step(self, action: int) -> Outcome: ...

    def screen(self) -> NDArray[np.uint8]:
        """Contiguous RGB [height, width, 3], valid until the next call on this copy."""

    def objects(self) -> Objects:
        """The object list, valid until the next call. Only if the source `has_objects`."""


class Source(Protocol):
    """A game that is not running yet. It is pickled to reach the workers."""

    @property
    def name(self) -> str:
        """The GAME argument that finds this game again from any folder."""

    @property
    def title(self) -> str:
        """A short name fit for a folder."""

    @property
    def actions(self) -> tuple[str, ...]:
        """Action names. Action 0 does nothing."""

    @property
    def rules(self) -> dict[str, object]:
        """JSON values that a trained player depends on. A game that differs is refused."""

    @property
    def isolated(self) -> bool:
        """Whether each copy needs a process of its own."""

    @property
    def has_objects(self) -> bool:
        """Whether copies report objects themselves, with no need to find them in pixels."""

    @property
    def decisions_per_second(self) -> float:
        """The pace at which a person would see the game."""

    @property
    def preset(self) -> dict[str, object]:
        """Settings for this game by dotted name, applied before the user's own."""

    def open(self, needs: Needs) -> Copy: ...
