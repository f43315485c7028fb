"""The rules of the platformer, after DmytroIvakhnenkov/LegendaryNinja, in window pixels."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.games.chance import Record, between
from playlearn.games.contract import Copies
from playlearn.games.platformer.level import (
    BOTTOM_LINE,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    SPIKE_HEIGHT,
    TOP_LINE,
    add_due_platforms,
    remove_sunken_platforms,
)

LEFT, RIGHT, JUMP, NOTHING = range(4)
SINKING_SPEED = 1
_RUNNING_SPEED, _JUMP_SPEED, _GRAVITY = 6, -10.0, 0.35
_FRAME_REWARD, _NEW_PLATFORM_REWARD, _DEATH_REWARD = 0.1, 1.0, -1.0
_NONE = -1


@njit(cache=True, nogil=True)
def start(
    state: Array,
    copies: Copies,
    seeds: NDArray[np.uint64],
    hard: bool,
    spike_chance: float,
    idle_frames: int,
) -> None:
    """Seed copies that hold the opening record, and let their idle frames pass."""
    for place, copy in enumerate(copies):
        game = state[copy]
        game.rng = seeds[place]
        for _ in range(between(game, np.int64(0), idle_frames)):
            _play_frame(game, np.int64(NOTHING), hard, spike_chance)


@njit(cache=True, nogil=True)
def step(
    state: Array,
    copies: Copies,
    actions: NDArray[np.int64],
    reward: NDArray[np.float64],
    terminated: NDArray[np.bool_],
    truncated: NDArray[np.bool_],
    hard: bool,
    spike_chance: float,
    step_limit: int,
) -> None:
    for copy in copies:
        game = state[copy]
        reward[copy] = _play_frame(game, actions[copy], hard, spike_chance)
        game.score += reward[copy]
        game.steps += 1
        terminated[copy] = game.dead
        truncated[copy] = game.steps >= step_limit and not game.dead


@njit(cache=True, nogil=True)
def _play_frame(game: Record, action: int, hard: bool, spike_chance: float) -> float:
    """Returns the reward."""
    x, y = game.x, game.y
    _move_player(game, action)
    add_due_platforms(game, hard, spike_chance)
    _sink_platforms(game)
    remove_sunken_platforms(game)
    game.moved_x, game.moved_y = game.x - x, game.y - y
    game.frames += 1

    reward = _FRAME_REWARD
    feet = game.y + PLAYER_HEIGHT
    game.dead = game.y < TOP_LINE or feet > BOTTOM_LINE
    game.standing = False
    for platform in range(game.count):
        top = game.top[platform]
        left, right = game.spikes_left[platform], game.spikes_right[platform]
        if left < right and _overlaps(game, left, top - SPIKE_HEIGHT, right, top):
            game.dead = True
        # The platform has just sunk from under the feet.
        if 0 <= top - feet <= SINKING_SPEED and _is_in_line(game, platform):
            game.standing = True
            if game.serial[platform] != game.last_stood_on:
                game.last_stood_on = game.serial[platform]
                reward += _NEW_PLATFORM_REWARD
    return reward + _DEATH_REWARD if game.dead else reward


@njit(cache=True, nogil=True)
def _move_player(game: Record, action: int) -> None:
    if action == JUMP and game.standing:
        game.vertical_speed = _JUMP_SPEED
    game.vertical_speed = game.vertical_speed + _GRAVITY if game.vertical_speed else 1.0

    if action in (LEFT, RIGHT):
        game.facing = -1 if action == LEFT else 1
        game.x += game.facing * _RUNNING_SPEED
        wall = _platform_hit(game)
        if wall != _NONE:
            game.x = game.right[wall] if action == LEFT else game.left[wall] - PLAYER_WIDTH

    # The position drops its fraction every frame, as a pygame rectangle does.
    game.y = int(game.y + game.vertical_speed)
    hit = _platform_hit(game)
    if hit != _NONE:
        falling = game.vertical_speed > 0
        game.y = game.top[hit] + (-PLAYER_HEIGHT if falling else game.thickness[hit])
        game.vertical_speed = 0.0


@njit(cache=True, nogil=True)
def _sink_platforms(game: Record) -> None:
    for platform in range(game.count):
        # Only a platform that appears around the player's head already overlaps it.
        if _touches(game, platform):
            game.x = game.right[platform]
        game.top[platform] += SINKING_SPEED
        if _touches(game, platform):
            game.y = game.top[platform] + game.thickness[platform]


@njit(cache=True, nogil=True)
def _platform_hit(game: Record) -> int:
    """Platforms lie further apart than the player is big, so it overlaps one at most."""
    for platform in range(game.count):
        if _touches(game, platform):
            return platform
    return _NONE


@njit(cache=True, nogil=True)
def _touches(game: Record, platform: int) -> bool:
    top = game.top[platform]
    bottom = top + game.thickness[platform]
    return bool(_overlaps(game, game.left[platform], top, game.right[platform], bottom))


@njit(cache=True, nogil=True)
def _is_in_line(game: Record, platform: int) -> bool:
    return bool(game.left[platform] - PLAYER_WIDTH < game.x < game.right[platform])


@njit(cache=True, nogil=True)
def _overlaps(game: Record, left: int, top: int, right: int, bottom: int) -> bool:
    return bool(top - PLAYER_HEIGHT < game.y < bottom and left - PLAYER_WIDTH < game.x < right)
