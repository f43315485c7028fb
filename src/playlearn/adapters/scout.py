"""A short spell of random play that says how to see a game and whether it can be learnt."""

import contextlib
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.crashes import CrashStreak
from playlearn.adapters.worker import LocalWorker, Worker
from playlearn.vision.calibration import Calibration, Wish, wander
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight

_COMPARED_STEPS = 200
# Restarting can cost far more than a step, and random play can die at once.
_MOST_EPISODES = 40
_LEAST_STEPS = 600
_DEADLINE_SECONDS = 600.0


class Scouting(NamedTuple):
    sight: Sight
    obstacle: str
    """Why objects would serve badly, or empty."""
    draws: bool
    """False if drawing can be skipped."""
    responds: bool | None
    """Whether the controls change play. None where play differs by itself, so none can tell."""
    repeats: bool
    scores: bool
    steps: int
    points: float
    episodes: int
    """How many ended in those steps."""


class _Moment(NamedTuple):
    action: int
    outcome: Outcome
    objects: int
    screen: int


def scout(source: Source, actions: Sequence[int], settings: VisionSettings, wish: Wish) -> Scouting:
    """The seeds are fixed, so a game is seen the same way in every run and by `make`."""
    listed = source.has_objects and wish != "pixels"
    kind = Worker if source.isolated else LocalWorker
    with contextlib.ExitStack() as stack:

        def hire(needs: Needs) -> Worker | LocalWorker:
            return stack.enter_context(contextlib.closing(kind(_Scout, source, needs, actions)))

        def ask(worker: Worker | LocalWorker, method: str, *args: Any) -> Any:
            worker.send(method, *args)
            return worker.receive(_DEADLINE_SECONDS)

        drawing = hire(Needs(screen=True, objects=listed))
        blind = hire(Needs(screen=False, objects=True)) if listed else None
        shape, moments = ask(drawing, "sample")
        repeats = ask(drawing, "repeats", moments)
        calibration = Calibration(settings, shape, wish)
        # Drawing is skipped only if that leaves play and objects exactly as they were.
        if blind and repeats and ask(blind, "repeats", moments):
            scouting: Scouting = ask(blind, "explore", calibration, repeats)
            if scouting.sight.layout and scouting.responds:
                return scouting
        drawn: Scouting = ask(drawing, "explore", calibration, repeats)
        return drawn


class _Scout:
    def __init__(self, source: Source, needs: Needs, actions: Sequence[int]) -> None:
        self._copy: Copy = source.open(needs)
        self._needs, self._actions = needs, actions

    def sample(self) -> tuple[tuple[int, ...], list[_Moment]]:
        """The screen's shape, and a little random play."""
        moments = list(self._play(islice(self._wandering(), _COMPARED_STEPS)))
        return self._copy.screen().shape, moments

    def explore(self, calibration: Calibration, repeats: bool) -> Scouting:
        copy, needs = self._copy, self._needs
        moments: list[_Moment] = []
        episodes, starting, streak = 0, True, CrashStreak()
        for moment in self._play(self._wandering()):
            outcome = moment.outcome
            if needs.objects:
                calibration.add_objects(copy.objects(), moment.action)
            else:
                calibration.add_screen(copy.screen(), moment.action, starting)
            moments.append(moment)
            if starting := outcome.terminated or outcome.truncated:
                episodes += 1
                streak.note(outcome.crash)
            enough = calibration.ready or (needs.objects and episodes >= _MOST_EPISODES)
            if enough and len(moments) >= _LEAST_STEPS:
                break
        sight, obstacle = calibration.choose()
        idle = self._play(iter([0] * len(moments)))
        differs = any(mine[1:] != other[1:] for mine, other in zip(moments, idle, strict=True))
        responds = None if differs and not repeats else differs
        rewards = [moment.outcome.reward for moment in moments]
        return Scouting(
            sight,
            obstacle,
            needs.screen,
            responds,
            repeats,
            any(rewards),
            len(rewards),
            sum(rewards),
            episodes,
        )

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
            objects = zlib.crc32(copy.objects().data) if needs.objects else 0
            screen = zlib.crc32(copy.screen().data) if needs.screen else 0
            yield _Moment(action, outcome, objects, screen)
            if outcome.terminated or outcome.truncated:
                seed += 1
                copy.reset(seed)
