"""What doing nothing and random play score."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from playlearn.adapters.contract import Source
from playlearn.core.game import Array, Game
from playlearn.runs.config import Config
from playlearn.runs.evaluation import Cutoff, Work, play_games
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream

_ROUNDS = 2, 8, 30, 60

Habit = Callable[[object], Array]
"""Chooses an action for every copy without a look at the game."""


@dataclass(frozen=True)
class Baselines:
    idle: Scores
    random: Scores


def habits(source: Source, config: Config, copies: int) -> tuple[Habit, Habit]:
    """Idle play, and random play among the agent's actions."""
    rng, for_game = np.random.default_rng(stream(config.seed, Purpose.BASELINE)), config.for_game()
    return (
        lambda _: source.controls.zeros(copies) + source.idle_action,
        lambda _: for_game(config.controls.random(copies, rng)),
    )


def quick_baselines(
    source: Source, config: Config, games: Game, seconds: float, longest: float
) -> Work[Baselines]:
    """As many games of each as fit in about `seconds`. They are cut off after `longest`."""
    found = []
    for habit in habits(source, config, games.copies):
        started, rounds = time.monotonic(), list[Scores]()
        for number, episodes in enumerate(_ROUNDS):
            games.reset(stream(config.seed, Purpose.BASELINE, number))
            latest = yield from play_games(games, habit, episodes, Cutoff(started + longest))
            rounds.append(latest)
            # The next round would take several times as long as all so far.
            if 4 * (time.monotonic() - started) > seconds:
                break
        found.append(Scores.pooled(rounds))
    return Baselines(*found)
