"""What an adapter provides: a source that opens single copies of its game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Features
from playlearn.core.objects import Objects
from playlearn.core.tables import Aiming


class Outcome(NamedTuple):
    """The result of one decision. `crash` is the traceback if the game itself raised."""

    reward: float
    terminated: bool
    truncated: bool
    life_lost: bool = False
    crash: str = ""
    won: bool = False


class Needs(NamedTuple):
    """What the caller will read from a copy, so that it can skip the work for the rest."""

    screen: bool = True
    objects: bool = False
    window: bool = False
    features: bool = False


class Copy(ABC):
    """One running copy of a game.

    A seed and the actions since `reset` should decide the whole episode: resuming a run and
    showing a crash both replay them. What it shows is valid until the next call on this copy.
    """

    @abstractmethod
    def reset(self, seed: int) -> None: ...

    @abstractmethod
    def step(self, action: Any) -> Outcome:
        """`action` is an int, or a list where the controls are not one choice."""

    @abstractmethod
    def screen(self) -> NDArray[np.uint8]:
        """Contiguous RGB [height, width, 3]."""

    def objects(self) -> Objects:
        raise TypeError("This game does not list its objects.")

    def features(self) -> Array:
        raise TypeError("This game has no features.")


class Source(ABC):
    """A game that is not running yet. It is pickled to reach the workers."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The GAME argument that finds this game again."""

    @property
    @abstractmethod
    def title(self) -> str:
        """A short name fit for a folder."""

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]:
        """Action names, or none where the controls are not one choice."""

    @property
    @abstractmethod
    def rules(self) -> dict[str, object]:
        """JSON values that a trained player depends on. A game that differs is refused."""

    @property
    @abstractmethod
    def decisions_per_second(self) -> float:
        """The pace at which a person would see the game."""

    @abstractmethod
    def open(self, needs: Needs) -> Copy: ...

    @property
    def controls(self) -> Controls:
        return Controls((len(self.actions),))

    @property
    def idle_action(self) -> int:
        """The action that does nothing, or the value of every part of such an action."""
        return 0

    @property
    def controls_can_be_wrong(self) -> bool:
        """Whether controls that change nothing show a mistake, and not just an odd game."""
        return True

    @property
    def isolated(self) -> bool:
        """Whether each copy needs a process of its own."""
        return False

    @property
    def compiled(self) -> bool:
        """Whether all copies step in one call, so that many cost little more than one."""
        return False

    @property
    def slow(self) -> bool:
        """Whether a step can take many seconds, so that a look at the game may take only a few."""
        return False

    @property
    def trial_copies(self) -> int:
        """The most copies that are worth opening for evaluation."""
        return 256 if self.compiled else 4 if self.isolated else 10

    @property
    def has_screen(self) -> bool:
        return True

    @property
    def has_objects(self) -> bool:
        """Whether copies report objects themselves, with no need to find them in pixels."""
        return False

    @property
    def features(self) -> Features | None:
        return None

    @property
    def aiming(self) -> Aiming | None:
        """Where the features are a table of objects to shoot at."""
        return None

    @property
    def usual_obs(self) -> Literal["auto", "pixels", "features"]:
        """What the agent sees unless told. With "auto", a survey of the game decides."""
        return "auto"

    @property
    def winnable(self) -> bool:
        return False

    @property
    def preset(self) -> dict[str, object]:
        """Settings for this game by dotted name, applied before the user's own."""
        return {}

    @property
    def options(self) -> dict[str, Any]:
        """What `configured` was given, to be recorded with a run."""
        return {}

    def filmed(self) -> "Source":
        """This game, opened so that `frames` shows all that a person would see of it."""
        return self

    @property
    def frames_per_second(self) -> float:
        return self.decisions_per_second

    def frames(
        self, pauses: Iterator[None], screen: Callable[[], Array], every: int = 1
    ) -> Iterator[Array]:
        """Of the play that goes on between `pauses`."""
        return (screen() for _ in islice(pauses, 0, None, every))

    def configured(self, options: Mapping[str, Any]) -> Self:
        """This game with the `game.NAME=VALUE` changes in `options`, of which there are some."""
        raise UserError(f"{self.name} has no options, so game.{next(iter(options))} cannot be set.")
