"""Velocities for objects that have no identity from one frame to the next."""

from numba import njit

from playlearn.core.objects import HEIGHT, KIND, VX, VY, WIDTH, Objects, X, Y


@njit(cache=True)
def count_objects(objects: Objects) -> int:
    count = 0
    while count < len(objects) and objects[count, KIND] != 0:
        count += 1
    return count


@njit(cache=True)
def fill_velocities(objects: Objects, previous: Objects, reach: float) -> None:
    """Set each object's velocity from its best match in `previous`, at most `reach` pixels away.

    The best match is near and of a like size. Another kind matches only at the very same size,
    which follows an object that changes colour. With no match the velocity is zero.
    """
    previous_count = count_objects(previous)
    for index in range(count_objects(objects)):
        now = objects[index]
        now[VX] = now[VY] = 0
        best_cost = reach
        for candidate in range(previous_count):
            before = previous[candidate]
            resize = abs(now[WIDTH] - before[WIDTH]) + abs(now[HEIGHT] - before[HEIGHT])
            same_kind = now[KIND] == before[KIND]
            if not same_kind and resize > 0:
                continue
            vx, vy = now[X] - before[X], now[Y] - before[Y]
            cost = max(abs(vx), abs(vy)) + resize + (0 if same_kind else reach / 2)
            if cost < best_cost:
                best_cost, now[VX], now[VY] = cost, vx, vy
