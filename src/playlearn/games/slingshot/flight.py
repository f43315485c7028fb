"""How long a bird flies before it meets anything, found without the physics engine."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.kinds import GRAVITY
from playlearn.games.slingshot.scene import GROUND_Y, Scene

TICK = 0.02
"""Seconds in one step of the game."""


def free_flight(scene: Scene, pull: Pull) -> tuple[int, bool]:
    """The ticks that the next bird flies clear of everything, and whether it is then outside."""
    boxes = np.array(
        [(x, y, angle, kind.width / 2, kind.height / 2) for kind, x, y, angle, _ in scene.pieces]
    ).reshape(-1, 5)
    radius = scene.birds[0].width / 2 + 2 * scene.rules.skin
    ticks, left = _fly(
        *pull.position(scene.pivot, 0.0), *pull.velocity(0.0), radius, scene.half_width, boxes
    )
    return ticks, left


@njit(cache=True)
def _fly(
    start_x: float,
    start_y: float,
    speed_x: float,
    speed_y: float,
    radius: float,
    half_width: float,
    boxes: NDArray[np.float64],
) -> tuple[int, bool]:
    cos, sin = np.cos(boxes[:, 2]), np.sin(boxes[:, 2])
    ticks = 0
    while True:
        seconds = ticks * TICK
        x, y = start_x + speed_x * seconds, start_y + (speed_y - GRAVITY * seconds / 2) * seconds
        if abs(x) - radius > half_width:
            return ticks, True
        # As far as the bird can get within the next tick.
        reach = radius + (math.hypot(speed_x, speed_y - GRAVITY * seconds) + GRAVITY * TICK) * TICK
        if y - reach < GROUND_Y:
            return ticks, False
        for box in range(len(boxes)):
            right, up = x - boxes[box, 0], y - boxes[box, 1]
            along = max(abs(right * cos[box] + up * sin[box]) - boxes[box, 3], 0.0)
            across = max(abs(up * cos[box] - right * sin[box]) - boxes[box, 4], 0.0)
            if along**2 + across**2 < reach**2:
                return ticks, False
        ticks += 1
