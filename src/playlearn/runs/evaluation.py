"""Playing whole games for their raw scores."""

import math
import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from playlearn.core.game import REST, Game, Step
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Episode, Scoreboard, Scores
from playlearn.runs.stalls import StallGuard
from playlearn.vision.senses import Senses

T = TypeVar("T")
Work = Generator[None, None, T]
"""A job that pauses at every step, so that its caller can report, save or stop."""


class Cutoff(NamedTuple):
    """When games still in progress count as truncated. `deadline` is on the monotonic clock."""

    deadline: float = math.inf
    steps: float = math.inf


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
    choose: Callable[[Step | None], NDArray[np.int64]],
    episodes: int,
    cutoff: Cutoff = NO_CUTOFF,
) -> Work[Scores]:
    """Play a game that was just reset. `choose` gets the last step, or None at first.

    Each copy has a fixed quota, since the first episodes to end are the short ones.
    """
    quota = np.bincount(np.arange(episodes) % game.copies, minlength=game.copies)
    board, step, steps = Scoreboard(game.copies), None, 0
    played: list[Episode] = []
    while quota.any():
        yield
        game.send(np.where(quota > 0, choose(step), REST))
        step = game.receive()
        for episode in board.add(step):
            quota[episode.copy] -= 1
            played.append(episode)
        steps += 1
        if steps >= cutoff.steps or time.monotonic() > cutoff.deadline:
            cut = [board.end(copy, truncated=True) for copy in quota.nonzero()[0].tolist()]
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
    senses = Senses(policy.sight, len(policy.action_numbers), game.copies)
    guard = StallGuard(len(policy.action_numbers), game.copies)
    choices = np.zeros(game.copies, np.int64)
    senses.start(game.reset(seed))

    def choose(step: Step | None) -> NDArray[np.int64]:
        if step is not None:
            senses.advance(step, choices)
        choices[:] = guard.vet(senses.scene, policy.choose(senses.obs))
        return policy.action_numbers[choices]

    return play_games(game, choose, episodes, cutoff)
