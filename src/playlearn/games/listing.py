"""Writing object lists from compiled code."""

from numba import njit

from playlearn.core.objects import COLUMNS, HEIGHT, KIND, VX, VY, WIDTH, Objects, X, Y


@njit(cache=True, nogil=True)
def put_object(
    objects: Objects,
    row: int,
    kind: int,
    box: tuple[int, int, int, int],
    velocity: tuple[int, int],
    scale: float,
) -> None:
    """`box` is left, top, width and height. `scale` is picture pixels per window pixel."""
    left, top, width, height = box
    objects[row, KIND] = kind
    objects[row, X] = (left + width / 2) * scale
    objects[row, Y] = (top + height / 2) * scale
    objects[row, WIDTH] = width * scale
    objects[row, HEIGHT] = height * scale
    objects[row, VX] = velocity[0] * scale
    objects[row, VY] = velocity[1] * scale


@njit(cache=True, nogil=True)
def end_list(objects: Objects, count: int) -> None:
    """Clear what is left of a longer, earlier list."""
    for row in range(count, len(objects)):
        if objects[row, KIND] == 0:
            break
        for column in range(COLUMNS):
            objects[row, column] = 0
