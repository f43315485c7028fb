"""A short spell of random play that says how to see a game and whether it can be learnt."""

import contextlib
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.crashes import CrashStreak
from playlearn.adapters.worker import LocalWorker, Worker
from playlearn.vision.calibration import Calibration, Wish, wander
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight

_COMPARED_STEPS = 300
# Restarting can cost far more than a step, and random play can die at once.
_MOST_EPISODES = 40
_LEAST_STEPS = 600
_DEADLINE_SECONDS = 600.0


class Scouting(NamedTuple):
    sight: Sight
    obstacle: str
    """Why objects would serve badly, or empty."""
    needs: Needs
    """The least that a copy must produce for this sight."""
    responds: bool
    repeats: bool
    scores: bool
    steps: int


class _Moment(NamedTuple):
    action: int
    outcome: Outcome
    objects: int
    screen: int


def scout(source: Source, actions: Sequence[int], settings: VisionSettings, wish: Wish) -> Scouting:
    """The seeds are fixed, so a game is seen the same way in every run and by `make`."""
    drawn = source.has_objects and wish != "pixels"
    kind = Worker if source.isolated else LocalWorker

    def ask(needs: Needs, method: str, *args: Any) -> Any:
        with contextlib.closing(kind(_Scout, source, needs, actions)) as worker:
            worker.send(method, *args)
            return worker.receive(_DEADLINE_SECONDS)

    scouting: Scouting
    scouting, moments = ask(Needs(screen=True, objects=drawn), "explore", settings, wish)
    undrawn = Needs(screen=False, objects=True)
    if scouting.sight.view is None and scouting.repeats and ask(undrawn, "repeats", moments):
        return scouting._replace(needs=undrawn)
    return scouting


class _Scout:
    def __init__(self, source: Source, needs: Needs, actions: Sequence[int]) -> None:
        self._copy: Copy = source.open(needs)
        self._needs, self._actions = needs, actions

    def explore(self, settings: VisionSettings, wish: Wish) -> tuple[Scouting, list[_Moment]]:
        copy = self._copy
        copy.reset(0)
        calibration = Calibration(settings, copy.screen().shape, wish)
        moments: list[_Moment] = []
        episodes, starting, streak = 0, True, CrashStreak()
        for moment in self._play(self._wandering()):
            if not moment.outcome.crash:
                if self._needs.objects:
                    calibration.add_objects(copy.objects(), moment.action)
                else:
                    calibration.add_screen(copy.screen(), moment.action, starting)
            moments.append(moment)
            starting = moment.outcome.terminated or moment.outcome.truncated
            episodes += starting
            if starting:
                streak.note(moment.outcome.crash)
            enough = calibration.ready or (self._needs.objects and episodes >= _MOST_EPISODES)
            if enough and len(moments) >= _LEAST_STEPS:
                break
        sight, obstacle = calibration.choose()
        idle = self._play(iter([0] * len(moments)))
        responds = any(mine[1:] != other[1:] for mine, other in zip(moments, idle, strict=True))
        compared = moments[:_COMPARED_STEPS]
        needs = Needs(screen=True, objects=sight.view is None)
        scores = any(moment.outcome.reward for moment in moments)
        repeats = self.repeats(compared)
        return Scouting(sight, obstacle, needs, responds, repeats, scores, len(moments)), compared

    def repeats(self, moments: list[_Moment]) -> bool:
        """Whether the same seeds and actions give the same play, in all that this copy shows."""
        again = self._play(moment.action for moment in moments)
        shown = slice(None if self._needs.screen else -1)
        return all(old[shown] == new[shown] for old, new in zip(moments, again, strict=True))

    def _wandering(self) -> Iterator[int]:
        rng, action = np.random.default_rng(0), 0
        while True:
            action = wander(action, len(self._actions), rng)
            yield action

    def _play(self, actions: Iterator[int]) -> Iterator[_Moment]:
        copy, needs = self._copy, self._needs
        seed = 0
        copy.reset(seed)
        for action in actions:
            outcome = copy.step(self._actions[action])
            shows = not outcome.crash
            objects = zlib.crc32(copy.objects().data) if shows and needs.objects else 0
            screen = zlib.crc32(copy.screen().data) if shows and needs.screen else 0
            yield _Moment(action, outcome, objects, screen)
            if outcome.terminated or outcome.truncated:
                seed += 1
                copy.reset(seed)
