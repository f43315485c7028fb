"""What an agent sees of asteroids: features, objects or a picture."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.games.asteroids.rules import (
    COIN,
    COIN_SPEED,
    FLOOR,
    GRID,
    LEFT_WALL,
    PLAYER,
    PLAYER_HEIGHT,
    PLAYER_SPEED,
    PLAYER_WIDTH,
    PLAYER_Y,
    RIGHT_WALL,
    SCORE_LINE_HEIGHT,
    THING_SIZE,
    WINDOW_WIDTH,
    sideways_gap,
)
from playlearn.games.chance import Record
from playlearn.games.contract import Copies
from playlearn.games.listing import end_list, put_object
from playlearn.games.raster import SIDE, blank, fill

PLAYER_COLOUR, COIN_COLOUR, ASTEROID_COLOUR = (219, 218, 191), (255, 215, 64), (112, 138, 127)
FRAME_COLOUR = (255, 255, 255)

_OWN_FEATURES, _SLOT_FEATURES, _SLOTS_PER_KIND = 4, 3, 4
_FIRST_ASTEROID_FEATURE = _OWN_FEATURES + _SLOTS_PER_KIND * _SLOT_FEATURES
FEATURE_COUNT = _FIRST_ASTEROID_FEATURE + _SLOTS_PER_KIND * _SLOT_FEATURES
_HALF_WIDTH = WINDOW_WIDTH / 2
# The last few pixels decide a hit, so distances are also given magnified and cut off here.
_CLOSE = 60
_LONGEST_FALL_FRAMES = FLOOR / COIN_SPEED


@njit(cache=True, nogil=True)
def features(state: Array, copies: Copies, out: NDArray[np.float32], frame_skip: int) -> None:
    for copy in copies:
        game = state[copy]
        centre = game.player_x + PLAYER_WIDTH / 2
        out[copy, 0] = centre / _HALF_WIDTH - 1
        out[copy, 1] = min((game.player_x - LEFT_WALL) / _CLOSE, 1.0)
        out[copy, 2] = min((RIGHT_WALL - PLAYER_WIDTH - game.player_x) / _CLOSE, 1.0)
        out[copy, 3] = game.frames % frame_skip / frame_skip
        for place in range(_OWN_FEATURES, FEATURE_COUNT):
            out[copy, place] = 0

        # Things of one kind fall equally fast, so the oldest arrive first.
        coins = asteroids = 0
        for thing in range(game.count):
            frames_left = (PLAYER_Y + PLAYER_HEIGHT - 1 - game.y[thing]) // game.speed[thing]
            if frames_left < 1 or sideways_gap(game, thing) >= frames_left * PLAYER_SPEED:
                continue
            if game.kind[thing] == COIN:
                first, slot = _OWN_FEATURES, coins
                coins += 1
            else:
                first, slot = _FIRST_ASTEROID_FEATURE, asteroids
                asteroids += 1
            if slot < _SLOTS_PER_KIND:
                place = first + slot * _SLOT_FEATURES
                offset = game.x[thing] + THING_SIZE / 2 - centre
                out[copy, place] = offset / _HALF_WIDTH
                out[copy, place + 1] = min(max(offset / _CLOSE, -1.0), 1.0)
                out[copy, place + 2] = 1 - frames_left / _LONGEST_FALL_FRAMES


@njit(cache=True, nogil=True)
def objects(state: Array, copies: Copies, out: NDArray[np.float32]) -> None:
    for copy in copies:
        game, rows = state[copy], out[copy]
        moved = game.heading * PLAYER_SPEED * game.step_frames
        put_object(rows, 0, np.int64(PLAYER), _player_box(game), (moved, 0), 1 / GRID)
        count = 1
        for thing in range(game.count):
            if game.y[thing] + THING_SIZE > SCORE_LINE_HEIGHT:
                kind, fallen = np.int64(game.kind[thing]), game.speed[thing] * game.step_frames
                put_object(rows, count, kind, _thing_box(game, thing), (0, fallen), 1 / GRID)
                count += 1
        end_list(rows, count)


@njit(cache=True, nogil=True)
def picture(state: Array, copies: Copies, out: NDArray[np.uint8]) -> None:
    """Everything lies on the grid, so whole cells equal the window's max-pooled pixels."""
    for copy in copies:
        game, pixels = state[copy], blank(out, copy)
        fill(pixels, (0, 0, 1, SIDE), FRAME_COLOUR)
        fill(pixels, (SIDE - 1, 0, SIDE, SIDE), FRAME_COLOUR)
        fill(pixels, (0, SIDE - 1, SIDE, SIDE), FRAME_COLOUR)
        fill(pixels, _cells(_player_box(game)), PLAYER_COLOUR)
        for thing in range(game.count):
            colour = COIN_COLOUR if game.kind[thing] == COIN else ASTEROID_COLOUR
            fill(pixels, _cells(_thing_box(game, thing)), colour)


@njit(cache=True, nogil=True)
def _player_box(game: Record) -> tuple[int, int, int, int]:
    return game.player_x, PLAYER_Y - SCORE_LINE_HEIGHT, PLAYER_WIDTH, PLAYER_HEIGHT


@njit(cache=True, nogil=True)
def _thing_box(game: Record, thing: int) -> tuple[int, int, int, int]:
    return game.x[thing], game.y[thing] - SCORE_LINE_HEIGHT, THING_SIZE, THING_SIZE


@njit(cache=True, nogil=True)
def _cells(box: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    left, top, width, height = box
    return left // GRID, top // GRID, (left + width) // GRID, (top + height) // GRID
