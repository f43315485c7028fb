"""Can this game be learnt? What idle and random play score, and how fast it runs."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from playlearn.adapters.batch import Batch
from playlearn.adapters.contract import Source
from playlearn.adapters.crashes import Crash
from playlearn.adapters.scout import Scouting
from playlearn.core.game import Array
from playlearn.runs.arenas import shown_game, trial_games
from playlearn.runs.evaluation import Cutoff, finish, play_games
from playlearn.runs.planning import plan
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream
from playlearn.vision.calibration import wander
from playlearn.vision.senses import Senses

EPISODES = 10
_SECONDS_PER_BASELINE = 20.0
_PICTURE_STEPS = 120


@dataclass(frozen=True)
class Check:
    scouting: Scouting
    idle: Scores
    random: Scores
    steps_per_second: float
    crashes: list[Crash]
    screen: Array
    seen: Array
    """The object list or the stack of frames that goes with `screen`."""

    @property
    def score_moves(self) -> bool:
        return self.scouting.scores or any(self.idle.scores + self.random.scores)

    @property
    def episodes_end(self) -> bool:
        return min(self.idle.truncated, self.random.truncated) < 1


def check_game(source: Source, wishes: Mapping[str, Any]) -> Check:
    config, scouting = plan(source, wishes)
    numbers = np.array(config.action_numbers)
    seed = stream(config.seed, Purpose.EVALUATION)
    rng = np.random.default_rng(seed)
    crashes: dict[str, Crash] = {}
    with trial_games(source, config, scouting.sight, EPISODES) as games:
        games.on_crash = lambda crash: crashes.update({crash.place: crash})

        def baseline(choose: Callable[[object], Array]) -> tuple[Scores, float]:
            games.reset(seed)
            started = time.monotonic()
            cutoff = Cutoff(started + _SECONDS_PER_BASELINE)
            scores = finish(play_games(games, choose, EPISODES, cutoff))
            return scores, sum(scores.lengths) / (time.monotonic() - started)

        idle, _ = baseline(lambda _: np.zeros(games.copies, np.int64))
        random, speed = baseline(lambda _: rng.choice(numbers, games.copies))
    with shown_game(source, scouting.sight) as game:
        screen, seen = _mid_game(game, Senses(scouting.sight, len(numbers), 1), numbers, rng)
    return Check(scouting, idle, random, speed, list(crashes.values()), screen, seen)


def _mid_game(
    game: Batch, senses: Senses, numbers: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The screen, and what the agent sees of it, at the furthest point of a little random play."""
    seen = game.reset(np.random.SeedSequence(0))
    senses.start(seen)
    choice, age, oldest = np.zeros(1, np.int64), 0, -1
    for _ in range(_PICTURE_STEPS):
        if age > oldest:
            oldest = age
            moment = game.screen().copy(), (seen if senses.sight.layout else senses.obs)[0].copy()
        choice[0] = wander(choice[0], len(numbers), rng)
        step = game.step(numbers[choice])
        senses.advance(step, choice)
        seen, age = step.obs, 0 if step.ended[0] else age + 1
    return moment
