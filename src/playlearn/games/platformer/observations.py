"""What an agent sees of the platformer: features, objects or a picture."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.core.objects import Box
from playlearn.games.chance import Record
from playlearn.games.contract import Copies
from playlearn.games.listing import end_list, put_object
from playlearn.games.platformer.level import (
    BOTTOM_LINE,
    MOST_PLATFORMS,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    SPIKE_HEIGHT,
    TOP_LINE,
    WINDOW_SIZE,
)
from playlearn.games.platformer.rules import SINKING_SPEED
from playlearn.games.raster import SIDE, SUBPIXELS, Edges, add_smooth, blank, fill

PLAYER, PLATFORM, SPIKES = 1, 2, 3
# On black, their greys are about 255, 190, 125 and 60.
PLAYER_COLOUR, SPIKES_COLOUR = (255, 255, 255), (255, 175, 110)
PLATFORM_COLOUR, LINE_COLOUR = (60, 160, 120), (200, 0, 0)

NORMAL_FEATURE_COUNT = 3 + 3 * MOST_PLATFORMS
_FIRST_NEIGHBOUR_FEATURE = NORMAL_FEATURE_COUNT + 3 * MOST_PLATFORMS
_NEIGHBOUR_FEATURES = 6
_NEAR = 50
HARD_FEATURE_COUNT = _FIRST_NEIGHBOUR_FEATURE + 2 * _NEIGHBOUR_FEATURES

_SCALE = SIDE / WINDOW_SIZE
_SUBPIXELS_PER_WINDOW_PIXEL = SIDE * SUBPIXELS // WINDOW_SIZE
_TOP_LINE_ROW = TOP_LINE * SIDE // WINDOW_SIZE - 1
_BOTTOM_LINE_ROW = BOTTOM_LINE * SIDE // WINDOW_SIZE


@njit(cache=True, nogil=True)
def features(state: Array, copies: Copies, out: NDArray[np.float32]) -> None:
    """The original's 18 raw numbers."""
    for copy in copies:
        game = state[copy]
        out[copy, 0] = game.x
        out[copy, 1] = game.y
        out[copy, 2] = game.vertical_speed
        for platform in range(MOST_PLATFORMS):
            place, exists = 3 + 3 * platform, platform < game.count
            out[copy, place] = game.left[platform] * exists
            out[copy, place + 1] = game.right[platform] * exists
            out[copy, place + 2] = game.top[platform] * exists


@njit(cache=True, nogil=True)
def hard_features(state: Array, copies: Copies, out: NDArray[np.float32]) -> None:
    """What follows the first 18: shapes and spikes, then two platforms as the player sees them.

    Platforms change slots as old ones vanish. The two that a jump is about keep theirs.
    """
    for copy in copies:
        game = state[copy]
        for platform in range(MOST_PLATFORMS):
            place, exists = NORMAL_FEATURE_COUNT + 3 * platform, platform < game.count
            out[copy, place] = game.thickness[platform] * exists
            out[copy, place + 1] = game.spikes_left[platform] * exists
            out[copy, place + 2] = game.spikes_right[platform] * exists

        centre, feet = game.x + PLAYER_WIDTH // 2, game.y + PLAYER_HEIGHT
        for neighbour in range(2):
            place = _FIRST_NEIGHBOUR_FEATURE + neighbour * _NEIGHBOUR_FEATURES
            for offset in range(_NEIGHBOUR_FEATURES):
                out[copy, place + offset] = 0
            platform = _nearest_platform(game, neighbour == 0)
            if platform < 0:
                continue
            out[copy, place] = _squash(game.left[platform] - centre)
            out[copy, place + 1] = _squash(game.right[platform] - centre)
            out[copy, place + 2] = _squash(game.top[platform] - feet)
            if game.spikes_right[platform]:
                out[copy, place + 3] = 1
                out[copy, place + 4] = _squash(game.spikes_left[platform] - centre)
                out[copy, place + 5] = _squash(game.spikes_right[platform] - centre)


@njit(cache=True, nogil=True)
def _squash(offset: int) -> float:
    """From -1 to 1, and finest where a few pixels decide a jump."""
    return offset / (abs(offset) + _NEAR)


@njit(cache=True, nogil=True)
def objects(state: Array, copies: Copies, out: NDArray[np.float32]) -> None:
    for copy in copies:
        game, rows = state[copy], out[copy]
        moved, sunk = (game.moved_x, game.moved_y), (0, SINKING_SPEED)
        put_object(rows, 0, np.int64(PLAYER), _player_box(game), moved, _SCALE)
        count = 1
        for platform in range(game.count):
            put_object(rows, count, np.int64(PLATFORM), _platform_box(game, platform), sunk, _SCALE)
            count += 1
            if game.spikes_right[platform]:
                put_object(rows, count, np.int64(SPIKES), _spikes_box(game, platform), sunk, _SCALE)
                count += 1
        end_list(rows, count)


@njit(cache=True, nogil=True)
def picture(state: Array, copies: Copies, out: NDArray[np.uint8]) -> None:
    for copy in copies:
        game, pixels = state[copy], blank(out, copy)
        for platform in range(game.count):
            add_smooth(pixels, _subpixels(_platform_box(game, platform)), PLATFORM_COLOUR)
            add_smooth(pixels, _subpixels(_spikes_box(game, platform)), SPIKES_COLOUR)
        add_smooth(pixels, _subpixels(_player_box(game)), PLAYER_COLOUR)
        # To scale, a line would be under half a pixel thick.
        for row in (_TOP_LINE_ROW, _BOTTOM_LINE_ROW):
            fill(pixels, (0, row, SIDE, row + 1), LINE_COLOUR)


@njit(cache=True, nogil=True)
def _nearest_platform(game: Record, below: bool) -> int:
    """The platform whose top is nearest to the feet, among those below or above them, or -1."""
    centre, feet = game.x + PLAYER_WIDTH // 2, game.y + PLAYER_HEIGHT
    nearest, least = -1, np.inf
    for platform in range(game.count):
        down = game.top[platform] - feet
        across = max(game.left[platform] - centre, centre - game.right[platform], 0)
        distance = down * down + across * across
        if (down >= 0) == below and distance < least:
            nearest, least = platform, distance
    return nearest


@njit(cache=True, nogil=True)
def _player_box(game: Record) -> Box:
    return game.x, game.y, PLAYER_WIDTH, PLAYER_HEIGHT


@njit(cache=True, nogil=True)
def _platform_box(game: Record, platform: int) -> Box:
    left = game.left[platform]
    return left, game.top[platform], game.right[platform] - left, game.thickness[platform]


@njit(cache=True, nogil=True)
def _spikes_box(game: Record, platform: int) -> Box:
    left, right = game.spikes_left[platform], game.spikes_right[platform]
    return left, game.top[platform] - SPIKE_HEIGHT, right - left, SPIKE_HEIGHT


@njit(cache=True, nogil=True)
def _subpixels(box: Box) -> Edges:
    left, top, width, height = box
    scale = _SUBPIXELS_PER_WINDOW_PIXEL
    return left * scale, top * scale, (left + width) * scale, (top + height) * scale
