"""The rules of asteroids, after FlankMe/Asteroids. Lengths are window pixels."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.games.chance import Record, between, uniform
from playlearn.games.contract import Copies

LEFT, STAY, RIGHT = range(3)
PLAYER, COIN, ASTEROID = 1, 2, 3

WINDOW_WIDTH, WINDOW_HEIGHT = 504, 540
SCORE_LINE_HEIGHT = 36
FRAMES_PER_SECOND = 100
GRID = 6
LEFT_WALL, RIGHT_WALL, CEILING, FLOOR = 6, 498, 6, 534
PLAYER_WIDTH, PLAYER_HEIGHT, PLAYER_SPEED = 30, 18, 6
START_X, PLAYER_Y = 222, 504
THING_SIZE, COIN_SPEED = 12, 6
_SPAWN_COLUMNS = 80
# At most one thing appears a frame, and none falls more slowly than a coin.
_MOST_THINGS = (FLOOR - CEILING) // COIN_SPEED

Pace = tuple[float, float, int]
"""The chance that a thing appears in a frame, the share of coins, and an asteroid's speed."""
# Coins are as frequent on both, so scores compare. Speeds keep everything on the grid.
PACES: dict[str, Pace] = {"normal": (0.12, 0.8, 6), "hard": (0.16, 0.6, 12)}

STATE = np.dtype(
    [
        ("rng", np.uint64),
        ("frames", np.int64),
        ("coins", np.int64),
        ("last_catch_frame", np.int64),
        ("step_frames", np.int64),
        ("player_x", np.int64),
        ("heading", np.int64),
        ("dead", np.int64),
        ("count", np.int64),
        # The falling things, oldest first. Only the first `count` mean anything.
        ("x", np.int16, _MOST_THINGS),
        ("y", np.int16, _MOST_THINGS),
        ("speed", np.int8, _MOST_THINGS),
        ("kind", np.int8, _MOST_THINGS),
    ]
)


def reset(state: Array, copies: Copies, seeds: NDArray[np.uint64]) -> None:
    fresh = np.zeros(len(copies), STATE)
    fresh["rng"] = seeds
    fresh["player_x"] = START_X
    state[copies] = fresh


@njit(cache=True, nogil=True)
def step(
    state: Array,
    copies: Copies,
    actions: NDArray[np.int64],
    reward: NDArray[np.float64],
    terminated: NDArray[np.bool_],
    truncated: NDArray[np.bool_],
    pace: Pace,
    frame_skip: int,
    frame_limit: int,
) -> None:
    for copy in copies:
        game = state[copy]
        game.heading = actions[copy] - STAY
        game.step_frames = 0
        # A catch adds a decision and leaves the regular ones where they were.
        next_decision = min(game.frames - game.frames % frame_skip + frame_skip, frame_limit)
        caught = _play_frame(game, pace)
        while not (caught or game.dead or game.frames >= next_decision):
            caught = _play_frame(game, pace)
        reward[copy] = caught
        terminated[copy] = game.dead
        truncated[copy] = game.frames >= frame_limit and not game.dead


@njit(cache=True, nogil=True)
def sideways_gap(game: Record, thing: int) -> int:
    """The free pixels between the player and a thing. Negative when one is above the other."""
    x: int = game.x[thing] - game.player_x
    return max(x - PLAYER_WIDTH, -x - THING_SIZE)


@njit(cache=True, nogil=True)
def _play_frame(game: Record, pace: Pace) -> int:
    """Returns the number of coins caught."""
    game.frames += 1
    game.step_frames += 1
    game.player_x += game.heading * PLAYER_SPEED
    if game.player_x < LEFT_WALL or game.player_x + PLAYER_WIDTH > RIGHT_WALL:
        game.dead = True

    spawn_chance, coin_share, asteroid_speed = pace
    sky_was_empty = game.count == 0
    caught = _drop_things(game)
    if sky_was_empty or uniform(game) < spawn_chance:
        is_coin = uniform(game) < coin_share
        game.kind[game.count] = COIN if is_coin else ASTEROID
        game.speed[game.count] = COIN_SPEED if is_coin else asteroid_speed
        game.x[game.count] = LEFT_WALL + GRID * between(game, 0, _SPAWN_COLUMNS - 1)
        game.y[game.count] = CEILING
        game.count += 1

    if caught:
        game.coins += caught
        game.last_catch_frame = game.frames
    return int(caught)


@njit(cache=True, nogil=True)
def _drop_things(game: Record) -> int:
    """Move everything down, and remove what meets the player or the floor. Returns coins caught."""
    caught = kept = 0
    for thing in range(game.count):
        y = game.y[thing] + game.speed[thing]
        if PLAYER_Y - THING_SIZE < y < PLAYER_Y + PLAYER_HEIGHT and sideways_gap(game, thing) < 0:
            if game.kind[thing] == COIN:
                caught += 1
            else:
                game.dead = True
        elif y + THING_SIZE <= FLOOR:
            game.y[kept] = y
            if kept != thing:
                game.x[kept] = game.x[thing]
                game.speed[kept] = game.speed[thing]
                game.kind[kept] = game.kind[thing]
            kept += 1
    game.count = kept
    return caught
