"""The one game contract: batched, resetting in the same step, with raw rewards."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from playlearn.core.controls import Controls

Array = NDArray[Any]
State = dict[str, Any]
"""Nested dicts whose leaves are NumPy arrays or JSON values."""

Picture = tuple[int, int, int]
"""Channels, height and width."""


class Features(NamedTuple):
    """A row of `size` numbers. The last may be a `picture`, with levels from 0 to 255.

    With `categories`, the row is a flattened table of objects.
    """

    size: int
    picture: Picture | None = None
    categories: int = 0

    @property
    def dtype(self) -> str:
        return "uint8" if self.picture and math.prod(self.picture) == self.size else "float32"


class Spec(NamedTuple):
    """The shape and type of one copy's observation, and its controls."""

    shape: tuple[int, ...]
    dtype: str
    controls: Controls
    picture: Picture | None = None
    categories: int = 0
    """These two are as in `Features`."""


class Step(NamedTuple):
    """One row for each copy.

    Where an episode ended, `obs` already starts the next one and `final_obs` holds its last
    observation. Other rows of `final_obs` mean nothing. `won` marks the episodes that ended in a
    win, in a game that can be won.
    """

    obs: Array
    reward: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    life_lost: NDArray[np.bool_]
    final_obs: Array
    won: NDArray[np.bool_] | None = None

    @property
    def ended(self) -> NDArray[np.bool_]:
        return self.terminated | self.truncated


class Game(Protocol):
    """Copies of a game. Returned arrays are reused, so copy what must outlast the next call.

    A step is split in two so that the caller can learn while the copies play.
    """

    copies: int

    @property
    def spec(self) -> Spec: ...

    def reset(self, seed: np.random.SeedSequence) -> Array: ...

    def send(self, actions: Array, playing: NDArray[np.bool_] | None = None) -> None:
        """Copies that are not `playing` stay as they are."""

    def receive(self) -> Step: ...


class Stateful(Protocol):
    """Anything that changes during training and so belongs in a checkpoint."""

    def state_dict(self) -> State: ...

    def load_state_dict(self, state: State) -> None: ...
