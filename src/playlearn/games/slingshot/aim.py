"""An action as a pull on the sling, and the arc that follows from it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.games.slingshot.kinds import GRAVITY, Point

CONTROLS = ("pull x", "pull y", "tap time")
FULL_SPEED = 10.0
LATEST_TAP = 4.0
# What -1 and 1 mean. They reach past a full pull, so that full power is an area and not an edge.
_RANGES = (0.0, 1.2), (-0.3, 1.2), (0.0, LATEST_TAP)


class Pull(NamedTuple):
    """How far the bird is drawn from the pivot, at most 1 in all, and when it is tapped."""

    back: float
    down: float
    tap_seconds: float = 0.0
    """From release. A tap that comes too early does nothing, so 0 is no tap."""

    @classmethod
    def limited(cls, back: float, down: float, tap_seconds: float = 0.0) -> "Pull":
        length = max(1.0, math.hypot(back, down))
        return cls(back / length, down / length, tap_seconds)

    @classmethod
    def at(cls, angle: float, power: float = 1.0, tap_seconds: float = 0.0) -> "Pull":
        """The pull that launches at `angle` radians above the horizontal."""
        return cls(power * math.cos(angle), power * math.sin(angle), tap_seconds)

    @classmethod
    def from_action(cls, action: Sequence[float] | Array) -> "Pull":
        shares = ((min(1.0, max(-1.0, float(value))) + 1) / 2 for value in action)
        return cls.limited(
            *(
                low + share * (high - low)
                for share, (low, high) in zip(shares, _RANGES, strict=True)
            )
        )

    def action(self) -> NDArray[np.float32]:
        """The nearest action."""
        low, high = np.transpose(_RANGES)
        action: Array = np.clip(2 * (np.array(self) - low) / (high - low) - 1, -1, 1)
        return action.astype(np.float32)

    def position(self, pivot: Point, seconds: float) -> Point:
        """Where the bird is, this long after release, if it has met nothing."""
        onward = FULL_SPEED * seconds - 1
        return (
            pivot[0] + self.back * onward,
            pivot[1] + self.down * onward - GRAVITY * seconds**2 / 2,
        )

    def velocity(self, seconds: float) -> Point:
        return FULL_SPEED * self.back, FULL_SPEED * self.down - GRAVITY * seconds

    def seconds_to(self, distance: float) -> float:
        """How long the bird takes to come this far to the right of the pivot."""
        return (distance / self.back + 1) / FULL_SPEED


def arcs_through(pivot: Point, target: Point, power: float = 1.0) -> list[Pull]:
    """The low and the high shot that pass through `target`, or none if it is out of reach."""
    arcs = []
    squared_speed = (FULL_SPEED * power) ** 2
    for sign in (-1, 1):
        pull = Pull(0.0, 0.0)
        # The bird starts from where it is drawn to, which depends on the answer.
        for _ in range(4):
            x, y = target[0] - pivot[0] + pull.back, target[1] - pivot[1] + pull.down
            room = squared_speed**2 - GRAVITY * (GRAVITY * x**2 + 2 * y * squared_speed)
            if room < 0 or x <= 0:
                return []
            pull = Pull.at(math.atan2(squared_speed + sign * math.sqrt(room), GRAVITY * x), power)
        arcs.append(pull)
    return arcs
