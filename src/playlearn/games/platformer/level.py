"""The platformer's world: its measures, a copy's record, and where platforms appear."""

import numpy as np
from numba import njit

from playlearn.games.chance import Record, between, uniform

WINDOW_SIZE = 600
TOP_LINE, BOTTOM_LINE = 100, 500
PLAYER_WIDTH, PLAYER_HEIGHT = 30, 45
START_X, START_FLOOR = 200, 230
PLATFORM_WIDTH, PLATFORM_THICKNESS = 200, 20
SPIKE_WIDTH, SPIKE_HEIGHT = 10, 12
# Rows alternate between a pair and a single, and each is gone before the third after it comes.
MOST_PLATFORMS = 5
_ROW_FRAMES = 150
_PAIR_LEFTS, _SINGLE_LEFT = (30, 330), 200

# Ranges on hard, both ends included. Thickness moves a platform's top, and with these ranges
# the next row is at most 170 px up, where a jump gains about 180.
_WIDTHS = (120, 220)
_THICKNESSES = (12, 32)
_SINGLE_CENTRES = (240, 360)
_PAIR_GAPS_FROM_CENTRE = (45, 80)
_SPIKE_COUNTS = (2, 4)

STATE = np.dtype(
    [
        ("rng", np.uint64),
        ("frames", np.int64),
        ("steps", np.int64),
        ("score", np.float64),
        ("dead", np.int64),
        ("x", np.int64),
        ("y", np.int64),
        ("vertical_speed", np.float64),
        ("moved_x", np.int64),
        ("moved_y", np.int64),
        ("facing", np.int64),
        ("standing", np.int64),
        ("last_stood_on", np.int64),
        ("platforms_made", np.int64),
        ("count", np.int64),
        # The platforms, oldest first. Only the first `count` mean anything.
        ("serial", np.int64, MOST_PLATFORMS),
        ("left", np.int64, MOST_PLATFORMS),
        ("right", np.int64, MOST_PLATFORMS),
        ("top", np.int64, MOST_PLATFORMS),
        ("thickness", np.int64, MOST_PLATFORMS),
        # Both are zero on a platform without spikes.
        ("spikes_left", np.int64, MOST_PLATFORMS),
        ("spikes_right", np.int64, MOST_PLATFORMS),
    ]
)


@njit(cache=True, nogil=True)
def add_due_platforms(game: Record, hard: bool, spike_chance: float) -> None:
    if game.frames % _ROW_FRAMES:
        return
    is_pair = game.frames // _ROW_FRAMES % 2 == 0
    for side in range(2 if is_pair else 1):
        if hard:
            _add_random_platform(game, 2 * side - 1 if is_pair else 0, spike_chance)
        else:
            left = _PAIR_LEFTS[side] if is_pair else _SINGLE_LEFT
            _add_platform(game, left, PLATFORM_WIDTH, PLATFORM_THICKNESS)


@njit(cache=True, nogil=True)
def remove_sunken_platforms(game: Record) -> None:
    kept = 0
    for platform in range(game.count):
        if game.top[platform] < BOTTOM_LINE:
            if kept != platform:
                game.serial[kept] = game.serial[platform]
                game.left[kept] = game.left[platform]
                game.right[kept] = game.right[platform]
                game.top[kept] = game.top[platform]
                game.thickness[kept] = game.thickness[platform]
                game.spikes_left[kept] = game.spikes_left[platform]
                game.spikes_right[kept] = game.spikes_right[platform]
            kept += 1
    game.count = kept


@njit(cache=True, nogil=True)
def _add_random_platform(game: Record, side: int, spike_chance: float) -> None:
    """`side` is -1 or 1 for the two of a pair, and 0 for a single."""
    width = between(game, *_WIDTHS)
    if side:
        inner_end = WINDOW_SIZE // 2 + side * between(game, *_PAIR_GAPS_FROM_CENTRE)
        left = inner_end if side > 0 else inner_end - width
    else:
        left = between(game, *_SINGLE_CENTRES) - width // 2
    _add_platform(game, left, width, between(game, *_THICKNESSES))
    if uniform(game) < spike_chance:
        length = SPIKE_WIDTH * between(game, *_SPIKE_COUNTS)
        start = between(game, left, left + width - length)
        game.spikes_left[game.count - 1] = start
        game.spikes_right[game.count - 1] = start + length


@njit(cache=True, nogil=True)
def _add_platform(game: Record, left: int, width: int, thickness: int) -> None:
    new = game.count
    game.serial[new] = game.platforms_made
    game.left[new] = left
    game.right[new] = left + width
    game.top[new] = TOP_LINE - thickness
    game.thickness[new] = thickness
    game.spikes_left[new] = game.spikes_right[new] = 0
    game.platforms_made += 1
    game.count += 1


def _opening() -> Record:
    game = np.zeros(1, STATE)[0]
    game["x"], game["y"], game["facing"] = START_X, START_FLOOR - PLAYER_HEIGHT, 1
    game["standing"] = game["count"] = game["platforms_made"] = 1
    game["left"][0], game["right"][0] = START_X, START_X + PLATFORM_WIDTH
    game["top"][0], game["thickness"][0] = START_FLOOR, PLATFORM_THICKNESS
    return game


OPENING = _opening()
"""The record that every game starts from: the player on one extra platform."""
