"""Pixels to small frames for a CNN."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.objects import Box

# In 256ths. Grey is ITU-R BT.601 luma.
CHANNEL_WEIGHTS = {
    "grey": (77, 150, 29),
    "red": (256, 0, 0),
    "green": (0, 256, 0),
    "blue": (0, 0, 256),
}


@njit(cache=True)
def shrink(
    screen: NDArray[np.uint8],
    box: Box,
    weights: tuple[int, int, int],
    brightest: bool,
    frame: NDArray[np.uint8],
) -> None:
    """Pool `box` of an RGB screen into `frame`, by each cell's mean or its brightest pixel.

    Cells are whole pixels and every pixel is in one, so a small object is never skipped.
    """
    left, top, width, height = box
    rows = screen.reshape(screen.shape[0], -1)
    frame_height, frame_width = frame.shape
    red, green, blue = np.uint32(weights[0]), np.uint32(weights[1]), np.uint32(weights[2])
    starts = np.arange(frame_width + 1) * width // frame_width
    columns = np.empty(width, np.uint32)
    for cell_y in range(frame_height):
        first = cell_y * height // frame_height
        last = max(first + 1, (cell_y + 1) * height // frame_height)
        columns.fill(0)
        for y in range(top + first, top + last):
            row = rows[y, 3 * left : 3 * (left + width)]
            for x in range(width):
                level = np.uint32(red * row[3 * x] + green * row[3 * x + 1] + blue * row[3 * x + 2])
                columns[x] = max(columns[x], level) if brightest else columns[x] + level
        for cell_x in range(frame_width):
            start = starts[cell_x]
            stop = max(start + 1, starts[cell_x + 1])
            pooled = 0
            for x in range(start, stop):
                pooled = max(pooled, columns[x]) if brightest else pooled + columns[x]
            pixels = 1 if brightest else (last - first) * (stop - start)
            frame[cell_y, cell_x] = np.float32(pooled) / np.float32(256 * pixels) + 0.5


@njit(cache=True)
def pick(
    screen: NDArray[np.uint8], box: Box, weights: tuple[int, int, int], frame: NDArray[np.uint8]
) -> None:
    """Like `shrink`, but taking only the first pixel of each cell."""
    left, top, width, height = box
    rows = screen.reshape(screen.shape[0], -1)
    frame_height, frame_width = frame.shape
    starts = (3 * (left + np.arange(frame_width) * width // frame_width)).astype(np.uint32)
    one, two = np.uint32(1), np.uint32(2)
    for cell_y in range(frame_height):
        row, cells = rows[top + cell_y * height // frame_height], frame[cell_y]
        for cell_x in range(frame_width):
            at = starts[cell_x]
            level = weights[0] * row[at] + weights[1] * row[at + one] + weights[2] * row[at + two]
            cells[cell_x] = (level + 128) >> 8


@njit(cache=True)
def recolour(frame: NDArray[np.uint8], blank: NDArray[np.uint8], binary: bool) -> None:
    """Set the `blank` levels to 0 and, if `binary`, all that are still lit to 255."""
    levels = frame.reshape(-1)
    for level in blank:
        for index in range(len(levels)):
            levels[index] *= levels[index] != level
    for index in range(len(levels) * binary):
        levels[index] = 255 * (levels[index] != 0)


@njit(cache=True)
def half_change(
    frames: NDArray[np.uint8], copies: NDArray[np.int64], last: NDArray[np.uint8]
) -> NDArray[np.int8]:
    """Half of how `frames[copies]` differ from `last[copies]`, which they then replace."""
    changes = np.empty((len(copies), *frames.shape[1:]), np.int8)
    for row, copy in enumerate(copies):
        new, old, change = frames[copy].ravel(), last[copy].reshape(-1), changes[row].reshape(-1)
        for index in range(len(new)):
            gain = np.int16(new[index]) - np.int16(old[index])
            change[index] = (gain + (gain < 0)) >> 1
            old[index] = new[index]
    return changes
