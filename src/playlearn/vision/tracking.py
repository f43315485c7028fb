"""Velocities for objects that have no identity from one frame to the next."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.objects import HEIGHT, KIND, VX, VY, WIDTH, Objects, X, Y


@njit(cache=True)
def count_objects(objects: Objects) -> int:
    count = 0
    while count < len(objects) and objects[count, KIND] != 0:
        count += 1
    return count


@njit(cache=True)
def fill_velocities(objects: Objects, previous: Objects, reach: float) -> NDArray[np.bool_]:
    """Set each object's velocity from its best match in `previous`, at most `reach` pixels away.

    The best match is near and of a like size. Another kind matches only at the very same size,
    which follows an object that changes colour. With no match the velocity is zero.
    Returns which objects of `previous` were matched.
    """
    previous_count = count_objects(previous)
    matched = np.zeros(previous_count, np.bool_)
    for index in range(count_objects(objects)):
        now = objects[index]
        now[VX] = now[VY] = 0
        best, best_cost = -1, reach
        for candidate in range(previous_count):
            before = previous[candidate]
            resize = abs(now[WIDTH] - before[WIDTH]) + abs(now[HEIGHT] - before[HEIGHT])
            same_kind = now[KIND] == before[KIND]
            if not same_kind and resize > 0:
                continue
            vx, vy = now[X] - before[X], now[Y] - before[Y]
            cost = max(abs(vx), abs(vy)) + resize + (0 if same_kind else reach / 2)
            if cost < best_cost:
                best, best_cost, now[VX], now[VY] = candidate, cost, vx, vy
        if best >= 0:
            matched[best] = True
    return matched


@njit(cache=True)
def _merged(lost: NDArray[np.float32], objects: Objects) -> bool:
    """Whether an object of the same kind now covers the place where `lost` was."""
    for other in objects:
        beside = 2 * abs(other[X] - lost[X]) > other[WIDTH] + lost[WIDTH]
        above = 2 * abs(other[Y] - lost[Y]) > other[HEIGHT] + lost[HEIGHT]
        if other[KIND] == lost[KIND] and not beside and not above:
            return True
    return False


@njit(cache=True)
def track(objects: Objects, previous: Objects, really_seen: int, reach: float) -> int:
    """Fill in velocities, and let moving objects that just vanished coast on for one frame.

    Objects blink, or hide for a moment behind scenery of their own colour. Only the first
    `really_seen` of `previous` may coast. Returns that count for `objects`, which also
    replaces `previous`.
    """
    matched = fill_velocities(objects, previous, reach)
    seen = count = count_objects(objects)
    for index in range(really_seen):
        lost = previous[index]
        moving = lost[VX] != 0 or lost[VY] != 0
        if (
            moving
            and not matched[index]
            and count < len(objects)
            and not _merged(lost, objects[:seen])
        ):
            objects[count] = lost
            objects[count, X] += lost[VX]
            objects[count, Y] += lost[VY]
            count += 1
    rows = max(count, len(matched))
    previous[:rows] = objects[:rows]
    return int(seen)
