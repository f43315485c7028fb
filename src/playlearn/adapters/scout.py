"""A short spell of random play that says how to see a game and whether it can be learnt."""

import contextlib
import functools
import statistics
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.crashes import CrashStreak
from playlearn.adapters.nursery import ScriptWorker
from playlearn.adapters.worker import LocalWorker
from playlearn.vision.calibration import Calibration, Wish, wander
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight

_COMPARED_STEPS = 200
# Restarting can cost far more than a step, and random play can die at once.
_MOST_EPISODES = 40
_LEAST_STEPS = 600
_COMPARED_STEPS_IF_SLOW, _LEAST_STEPS_IF_SLOW = 2, 4
_DEADLINE_SECONDS = 600.0
_TIMED_STEPS = 40
_TIMED_SECONDS = 0.1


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
    action: Any
    outcome: Outcome
    listed: int
    screen: int


def scout(source: Source, actions: Sequence[int], settings: VisionSettings, wish: Wish) -> Scouting:
    """The seeds are fixed, so a game is seen the same way in every run and by `make`."""
    listed = source.has_objects and wish in ("auto", "objects") and not settings.from_picture
    kind = ScriptWorker if source.isolated else LocalWorker
    with contextlib.ExitStack() as stack:

        def hire(needs: Needs) -> Callable[..., Any]:
            worker = stack.enter_context(contextlib.closing(kind(_Scout, source, needs, actions)))
            return functools.partial(worker.call, deadline=_DEADLINE_SECONDS)

        featured = wish == "features"
        ask = hire(Needs(screen=not featured, objects=listed, features=featured))
        ask_blind = hire(Needs(screen=False, objects=True)) if listed else None
        shape, moments = ask("sample")
        repeats = ask("repeats", moments)
        calibration = Calibration(settings, shape, wish, source.features if featured else None)
        # Drawing is skipped only if that leaves play and objects exactly as they were.
        if ask_blind and repeats and ask_blind("repeats", moments):
            scouting: Scouting = ask_blind("explore", calibration, repeats)
            if scouting.responds:
                return scouting._replace(draws=not scouting.sight.layout)
        drawn: Scouting = ask("explore", calibration, repeats)
        return drawn


def seconds_per_step(source: Source) -> float:
    """The usual time that one copy takes to step and show its features."""
    copy, times = source.open(Needs(screen=False, features=True)), list[float]()
    copy.reset(0)
    for action in source.controls.random(_TIMED_STEPS, np.random.default_rng(0)).tolist():
        started = time.perf_counter()
        outcome = copy.step(action)
        copy.features()
        if outcome.terminated or outcome.truncated:
            copy.reset(len(times))
        times.append(time.perf_counter() - started)
        if sum(times) > _TIMED_SECONDS:
            break
    return statistics.median(times)


class _Scout:
    def __init__(self, source: Source, needs: Needs, actions: Sequence[int]) -> None:
        self._copy: Copy = source.open(needs)
        self._needs, self._actions, self._controls = needs, actions, source.controls
        self._slow = source.slow
        idle = actions.index(source.idle_action) if source.idle_action in actions else 0
        self._idle = (self._controls.zeros() + idle).tolist()

    def sample(self) -> tuple[tuple[int, ...], list[_Moment]]:
        """The screen's shape, and a little random play."""
        steps = _COMPARED_STEPS_IF_SLOW if self._slow else _COMPARED_STEPS
        moments = list(self._play(islice(self._wandering(), steps)))
        return self._copy.screen().shape if self._needs.screen else (), moments

    def explore(self, calibration: Calibration, repeats: bool) -> Scouting:
        copy, needs = self._copy, self._needs
        moments: list[_Moment] = []
        episodes, starting, streak = 0, True, CrashStreak()
        least = _LEAST_STEPS_IF_SLOW if self._slow else _LEAST_STEPS
        for moment in self._play(self._wandering()):
            outcome = moment.outcome
            if needs.objects:
                calibration.add_objects(copy.objects(), moment.action)
            elif needs.screen:
                calibration.add_screen(copy.screen(), moment.action, starting)
            moments.append(moment)
            if starting := outcome.terminated or outcome.truncated:
                episodes += 1
                streak.note(outcome.crash)
            enough = calibration.ready or (needs.objects and episodes >= _MOST_EPISODES)
            if enough and len(moments) >= least:
                break
        sight, obstacle = calibration.choose()
        idle = self._play(iter([self._idle] * len(moments)))
        differs = any(mine[1:] != other[1:] for mine, other in zip(moments, idle, strict=True))
        # A few steps that change nothing may just have missed.
        telling = repeats if differs else not self._slow
        responds = differs if telling else None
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

    def _wandering(self) -> Iterator[Any]:
        rng, action = np.random.default_rng(0), 0
        while True:
            if self._actions:
                yield (action := wander(action, len(self._actions), rng))
            else:
                yield self._controls.random(1, rng)[0].tolist()

    def _play(self, actions: Iterator[Any]) -> Iterator[_Moment]:
        copy, needs = self._copy, self._needs
        seed = 0
        copy.reset(seed)
        for action in actions:
            outcome = copy.step(self._actions[action] if self._actions else action)
            listed = zlib.crc32(copy.objects().data) if needs.objects else 0
            listed += zlib.crc32(copy.features().tobytes()) if needs.features else 0
            screen = zlib.crc32(copy.screen().data) if needs.screen else 0
            yield _Moment(action, outcome, listed, screen)
            if outcome.terminated or outcome.truncated:
                seed += 1
                copy.reset(seed)
