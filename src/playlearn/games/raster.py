"""Rectangles on a square RGB picture of the agent's size, clipped to it.

A picture here is flat, one row after another, which compiles to much tighter loops.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

SIDE = 84
PICTURE_SHAPE = (SIDE, SIDE, 3)
SUBPIXELS = 50

Colour = tuple[int, int, int]
Edges = tuple[int, int, int, int]
"""Left, top, right and bottom. The last two lie just outside the rectangle."""


@njit(cache=True, nogil=True)
def blank(pictures: NDArray[np.uint8], copy: int) -> NDArray[np.uint8]:
    """The picture of `copy`, flat and painted black."""
    picture: NDArray[np.uint8] = pictures[copy].reshape(SIDE * SIDE * 3)
    for place in range(len(picture)):
        picture[place] = 0
    return picture


@njit(cache=True, nogil=True)
def fill(picture: NDArray[np.uint8], edges: Edges, colour: Colour) -> None:
    """Paint over whole pixels."""
    left, top, right, bottom = edges
    for row in range(max(top, 0), min(bottom, SIDE)):
        for column in range(max(left, 0), min(right, SIDE)):
            for channel in range(3):
                # An unsigned index spares Numba's check for counting from the end.
                picture[np.uint64((row * SIDE + column) * 3 + channel)] = colour[channel]


@njit(cache=True, nogil=True)
def add_smooth(picture: NDArray[np.uint8], edges: Edges, colour: Colour) -> None:
    """Add `colour` to each pixel by the share of it that is covered. `edges` are in subpixels."""
    left, top = max(edges[0], 0), max(edges[1], 0)
    right, bottom = min(edges[2], SIDE * SUBPIXELS), min(edges[3], SIDE * SUBPIXELS)
    if left >= right or top >= bottom:
        return
    first, last = left // SUBPIXELS, (right - 1) // SUBPIXELS
    for row in range(top // SUBPIXELS, (bottom - 1) // SUBPIXELS + 1):
        tall = _covered(row, top, bottom)
        start = row * SIDE
        _add_run(picture, start + first, 1, colour, tall * _covered(first, left, right))
        if last > first:
            _add_run(picture, start + first + 1, last - first - 1, colour, tall * SUBPIXELS)
            _add_run(picture, start + last, 1, colour, tall * _covered(last, left, right))


@njit(cache=True, nogil=True)
def _covered(pixel: int, low: int, high: int) -> int:
    return min(high, (pixel + 1) * SUBPIXELS) - max(low, pixel * SUBPIXELS)


@njit(cache=True, nogil=True)
def _add_run(picture: NDArray[np.uint8], start: int, count: int, colour: Colour, area: int) -> None:
    whole = SUBPIXELS * SUBPIXELS
    shade = (colour[0] * area // whole, colour[1] * area // whole, colour[2] * area // whole)
    for pixel in range(start, start + count):
        for channel in range(3):
            place = np.uint64(pixel * 3 + channel)
            picture[place] = min(picture[place] + shade[channel], 255)
