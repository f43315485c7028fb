"""The one game contract: batched, resetting in the same step, with raw rewards."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
State = dict[str, Any]
"""Nested dicts whose leaves are NumPy arrays or JSON values."""

REST = -1
"""In place of an action, leaves that copy as it is."""


class Spec(NamedTuple):
    """The shape and type of one copy's observation, and how many actions it has."""

    shape: tuple[int, ...]
    dtype: str
    actions: int


class Step(NamedTuple):
    """One row for each copy.

    Where an episode ended, `obs` already starts the next one and `final_obs` holds its last
    observation. Other rows of `final_obs` mean nothing.
    """

    obs: Array
    reward: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    life_lost: NDArray[np.bool_]
    final_obs: Array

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

    def send(self, actions: NDArray[np.int64]) -> None: ...

    def receive(self) -> Step: ...


class Stateful(Protocol):
    """Anything that changes during training and so belongs in a checkpoint."""

    def state_dict(self) -> State: ...

    def load_state_dict(self, state: State) -> None: ...
