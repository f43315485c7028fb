"""What doing nothing and random play score."""

import math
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
_LEAST_IDLE_STEPS = 1000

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
    idle, random = habits(source, config, games.copies)
    # A compiled game plays all its copies for the price of one.
    sizes = (games.copies,) if source.compiled else _ROUNDS

    def play(habit: Habit, steps: float) -> Work[Scores]:
        started, rounds = time.monotonic(), list[Scores]()
        for number, episodes in enumerate(sizes):
            games.reset(stream(config.seed, Purpose.BASELINE, number))
            latest = yield from play_games(games, habit, episodes, Cutoff(started + longest, steps))
            rounds.append(latest)
            # The next round would take several times as long as all so far.
            if 4 * (time.monotonic() - started) > seconds:
                break
        return Scores.pooled(rounds)

    by_chance = yield from play(random, math.inf)
    # Some games wait for ever for an idle player.
    patience = max(_LEAST_IDLE_STEPS, 2 * max(by_chance.lengths))
    return Baselines((yield from play(idle, patience)), by_chance)
