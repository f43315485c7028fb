"""Can this game be learnt? What idle and random play score, and how fast it runs."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from playlearn.adapters.arena import Arena
from playlearn.adapters.contract import Source
from playlearn.adapters.crashes import Crash
from playlearn.adapters.offscreen import offscreen
from playlearn.adapters.scout import Scouting
from playlearn.core.game import Array
from playlearn.runs.arenas import needs_of, open_arena, trial_games
from playlearn.runs.baselines import Habit, habits
from playlearn.runs.config import Config
from playlearn.runs.evaluation import NO_CUTOFF, Cutoff, finish, play_games
from playlearn.runs.planning import plan, scout_game
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream
from playlearn.vision.calibration import wander
from playlearn.vision.senses import Senses
from playlearn.vision.sight import Sight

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
    screen: Array | None
    seen: Array
    """The features, object list or the stack of frames that goes with `screen`."""

    @property
    def score_moves(self) -> bool:
        return self.scouting.scores or any(self.idle.scores + self.random.scores)

    @property
    def episodes_end(self) -> bool:
        return min(self.idle.truncated, self.random.truncated) < 1


@offscreen()
def check_game(source: Source, wishes: Mapping[str, Any]) -> Check:
    config, sight, scouted = plan(source, wishes)
    scouting = scouted or scout_game(source, config)
    seed = stream(config.seed, Purpose.EVALUATION)
    rng = np.random.default_rng(seed)
    crashes: dict[str, Crash] = {}
    with trial_games(source, config, sight, EPISODES) as games:
        games.on_crash = lambda crash: crashes.update({crash.place: crash})

        def baseline(choose: Habit) -> tuple[Scores, float]:
            games.reset(seed)
            started = time.monotonic()
            # The clock would cut a slow game off in its first moves.
            cutoff = NO_CUTOFF if source.slow else Cutoff(started + _SECONDS_PER_BASELINE)
            scores = finish(play_games(games, choose, 1 if source.slow else EPISODES, cutoff))
            return scores, sum(scores.lengths) / (time.monotonic() - started)

        (idle, _), (random, speed) = map(baseline, habits(source, config, games.copies))
    with open_arena(source, needs_of(sight, source.has_screen), sight) as game:
        screen, seen = _mid_game(game, sight, config, source, rng)
    return Check(scouting, idle, random, speed, list(crashes.values()), screen, seen)


def _mid_game(
    game: Arena, sight: Sight, config: Config, source: Source, rng: np.random.Generator
) -> tuple[Array | None, Array]:
    """The screen, and what the agent sees of it, at the furthest point of a little random play."""
    seen = game.reset(np.random.SeedSequence(0))
    controls = config.controls
    senses = Senses(sight, controls, 1)
    senses.start(seen)
    choice, age, oldest = controls.zeros(1), 0, -1
    for _ in range(1 if source.slow else _PICTURE_STEPS):
        if age > oldest:
            oldest = age
            screen = game.screen().copy() if source.has_screen else None
            moment = screen, (senses.obs if sight.obs == "pixels" else seen)[0].copy()
        if controls.kind == "discrete":
            choice[0] = wander(choice[0], controls.count, rng)
        else:
            choice = controls.random(1, rng)
        step = game.step(config.for_game()(choice))
        senses.advance(step, choice)
        seen, age = step.obs, 0 if step.ended[0] else age + 1
    return moment
