"""Pixels to objects: an object is a connected patch of one colour that is not background."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.objects import HEIGHT, KIND, WIDTH, Box, Objects, X, Y

Screen = NDArray[np.uint8]

_BLOCK = 16
_LEFT, _RIGHT, _TOP, _BOTTOM, _COLOUR, _PARENT = range(6)
_MOST_RUNS = 16384
_SCENERY_SHARE = 0.4


@njit(cache=True, inline="always")
def _colour(row: NDArray[np.uint8], x: int) -> int:
    at = np.uint64(3 * x)  # Unsigned, so that Numba leaves out the test for negative indexes.
    red, green, blue = row[at], row[at + np.uint64(1)], row[at + np.uint64(2)]
    return int(np.int64(red) << 16 | np.int64(green) << 8 | np.int64(blue))


@njit(cache=True, inline="always")
def _differs(row: NDArray[np.uint8], other: NDArray[np.uint8], start: int, stop: int) -> bool:
    changed = np.uint8(0)
    for at in range(np.uint64(3 * start), np.uint64(3 * stop)):
        changed = np.uint8(changed | (row[at] ^ other[at]))
    return bool(changed)


@njit(cache=True)
def commonest_colours(screens: NDArray[np.uint8]) -> Screen:
    """The background: each pixel's commonest colour in `screens` [count, height, width, 3]."""
    count, height, width, _ = screens.shape
    rows = screens.reshape(count, height, width * 3)
    background = screens[0].copy()
    colours = np.empty(count, np.int64)
    for y in range(height):
        for x in range(width):
            for index in range(count):
                colours[index] = _colour(rows[index, y], x)
            most, counted = 0, 0
            for index in range(count):
                if most >= count - counted:
                    break
                colour, times = colours[index], 0
                if colour < 0:
                    continue
                for other in range(index, count):
                    if colours[other] == colour:
                        colours[other] = -1
                        times += 1
                counted += times
                if times > most:
                    most = times
                    for channel in range(3):
                        background[y, x, channel] = screens[index, y, x, channel]
    return background  # type: ignore[no-any-return]


@njit(cache=True)
def _root(runs: NDArray[np.int32], run: int) -> int:
    while runs[run, _PARENT] != run:
        runs[run, _PARENT] = runs[runs[run, _PARENT], _PARENT]
        run = runs[run, _PARENT]
    return run


@njit(cache=True)
def _find_runs(screen: Screen, background: Screen, box: Box, runs: NDArray[np.int32]) -> int:
    """Collect horizontal runs of one colour, joined to the runs that they touch above."""
    left, top, width, height = box
    right = left + width
    rows = screen.reshape(screen.shape[0], -1)
    background_rows = background.reshape(screen.shape[0], -1)
    count = row_start = 0
    for y in range(top, top + height):
        above, row_start = row_start, count
        row, behind = rows[y], background_rows[y]
        if not _differs(row, behind, left, right):
            continue
        for block in range(left, right, _BLOCK):
            if block + _BLOCK <= right and not _differs(row, behind, block, block + _BLOCK):
                continue
            for x in range(block, min(block + _BLOCK, right)):
                colour = _colour(row, x)
                if colour == _colour(behind, x):
                    continue
                last = count - 1
                if last >= row_start and runs[last, _RIGHT] == x and runs[last, _COLOUR] == colour:
                    runs[last, _RIGHT] = x + 1
                elif count < len(runs):
                    runs[count, _LEFT], runs[count, _RIGHT] = x, x + 1
                    runs[count, _TOP], runs[count, _BOTTOM] = y, y + 1
                    runs[count, _COLOUR], runs[count, _PARENT] = colour, count
                    count += 1
        for run in range(row_start, count):
            while above < row_start and runs[above, _RIGHT] < runs[run, _LEFT]:
                above += 1
            for other in range(above, row_start):
                if runs[other, _LEFT] > runs[run, _RIGHT]:
                    break
                if runs[other, _COLOUR] == runs[run, _COLOUR]:
                    first, second = _root(runs, other), _root(runs, run)
                    runs[max(first, second), _PARENT] = min(first, second)
    return count


@njit(cache=True)
def find_patches(screen: Screen, background: Screen, box: Box, objects: Objects) -> None:
    """Fill `objects` with the patches inside `box`, top first, without velocities.

    Pixels that touch at a corner are connected. A patch's kind is its 0xRRGGBB colour plus one.
    """
    runs = np.empty((_MOST_RUNS, 6), np.int32)
    count = _find_runs(screen, background, box, runs)
    for run in range(count):
        root = _root(runs, run)
        runs[root, _LEFT] = min(runs[root, _LEFT], runs[run, _LEFT])
        runs[root, _RIGHT] = max(runs[root, _RIGHT], runs[run, _RIGHT])
        runs[root, _BOTTOM] = max(runs[root, _BOTTOM], runs[run, _BOTTOM])
    objects.fill(0)
    found = 0
    for run in range(count):
        width = runs[run, _RIGHT] - runs[run, _LEFT]
        height = runs[run, _BOTTOM] - runs[run, _TOP]
        scenery = width * height > _SCENERY_SHARE * box[2] * box[3]
        if runs[run, _PARENT] == run and not scenery and found < len(objects):
            objects[found, KIND] = runs[run, _COLOUR] + 1
            objects[found, X] = runs[run, _LEFT] + width / 2
            objects[found, Y] = runs[run, _TOP] + height / 2
            objects[found, WIDTH], objects[found, HEIGHT] = width, height
            found += 1
