"""What a built-in arcade game provides: rules that step many copies in one compiled call."""

from collections.abc import Callable, Collection
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.core.settings import Section

Copies = NDArray[np.int64]
"""Which copies a call is about. It reads and writes only those rows of its arrays."""


class Arcade(Protocol):
    """Copies of one game. Its caller checks the actions and restarts the copies that end."""

    Options: ClassVar[type[Section]]
    actions: ClassVar[tuple[str, ...]]
    idle_action: ClassVar[int]
    picture_shape: ClassVar[tuple[int, int, int]]
    frames_per_second: ClassVar[int]
    won_by_surviving: ClassVar[bool]
    usual_obs: ClassVar[Literal["auto", "features"]]
    feature_counts: ClassVar[tuple[int, ...]]
    """Each `feature_count` that the options can give. A longer row begins with the shorter ones."""

    state: Array
    """One record for each copy, its random generator included. A copy of it is a snapshot."""
    frames_per_step: int
    feature_count: int

    def __init__(self, options: Any, copies: int) -> None: ...

    def reset(self, copies: Copies, seeds: NDArray[np.uint64]) -> None:
        """Start an episode in each of `copies`, on the seed at the same place in `seeds`."""

    def step(
        self,
        copies: Copies,
        actions: NDArray[np.int64],
        reward: NDArray[np.float64],
        terminated: NDArray[np.bool_],
        truncated: NDArray[np.bool_],
    ) -> None: ...

    def features(self, copies: Copies, out: NDArray[np.float32]) -> None: ...

    def objects(self, copies: Copies, out: NDArray[np.float32]) -> None:
        """Object lists, in the picture's pixels. `out` is zeros or holds earlier lists."""

    def picture(self, copies: Copies, out: NDArray[np.uint8]) -> None:
        """RGB, drawn straight at the agent's size."""

    def painter(self) -> Callable[[int], NDArray[np.uint8]]:
        """Draws a copy at full size for people, in RGB. Only this needs pygame."""

    def action_for(self, held: Collection[str]) -> int:
        """What a person means by holding these of left, right, up, down, space and mouse."""
