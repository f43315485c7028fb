"""Playing whole games for their raw scores."""

import math
import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

import numpy as np

from playlearn.core.game import Array, Game, Step
from playlearn.runs.pilot import Pilot
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Episode, Scoreboard, Scores

T = TypeVar("T")
Work = Generator[None, None, T]
"""A job that pauses at every step, so that its caller can report, save or stop."""


class Cutoff(NamedTuple):
    """When games still in progress count as truncated. `deadline` is on the monotonic clock.

    `floor` is for games in which no reward is positive: the mean below which none can return.
    """

    deadline: float = math.inf
    steps: float = math.inf
    floor: float = -math.inf


NO_CUTOFF = Cutoff()


def finish(work: Work[T]) -> T:
    try:
        while True:
            next(work)
    except StopIteration as stop:
        result: T = stop.value
        return result


def play_games(
    game: Game,
    choose: Callable[[Step | None], Array],
    episodes: int,
    cutoff: Cutoff = NO_CUTOFF,
) -> Work[Scores]:
    """Play a game that was just reset. `choose` gets the last step, or None at first.

    Each copy has a fixed quota, since the first episodes to end are the short ones.
    """
    quota = np.bincount(np.arange(episodes) % game.copies, minlength=game.copies)
    board, step, steps, total = Scoreboard(game.copies), None, 0, 0.0
    played: list[Episode] = []
    while len(played) < episodes:
        yield
        game.send(choose(step), quota > 0)
        step = game.receive()
        for episode in board.add(step):
            quota[episode.copy] -= 1
            played.append(episode)
        steps += 1
        total += step.reward.sum()
        if (
            total < cutoff.floor * episodes
            or steps >= cutoff.steps
            or time.monotonic() > cutoff.deadline
        ):
            lost = None if step.won is None else False
            cut = [board.end(copy, True, lost) for copy in quota.nonzero()[0].tolist()]
            played += [episode for episode in cut if episode.length]
            break
    return Scores.of(played)


def evaluate(
    policy: Policy,
    game: Game,
    episodes: int,
    seed: np.random.SeedSequence,
    cutoff: Cutoff = NO_CUTOFF,
) -> Work[Scores]:
    pilot, first = Pilot(policy, game.copies, int(seed.generate_state(1)[0])), game.reset(seed)

    def choose(step: Step | None) -> Array:
        return pilot.start(first) if step is None else pilot.advance(step)

    return play_games(game, choose, episodes, cutoff)
