"""A running script as a `Copy`: episodes made of decisions, each a few frames long."""

import random

import numpy as np
import pygame
from numpy.typing import NDArray

from playlearn.adapters.contract import Copy, Needs, Outcome
from playlearn.adapters.scripts.assets import MissingAssetError
from playlearn.adapters.scripts.config import GameConfig
from playlearn.adapters.scripts.expressions import reads_text, watches_calls
from playlearn.adapters.scripts.referee import Referee
from playlearn.adapters.scripts.session import Session
from playlearn.adapters.scripts.views import ObjectLister, Viewport
from playlearn.core.errors import UserError
from playlearn.core.objects import Objects


class ScriptCopy(Copy):
    def __init__(self, config: GameConfig, needs: Needs) -> None:
        self._config = config
        self._lister = ObjectLister() if needs.objects else None
        self._reads_text = reads_text(config.score) or reads_text(config.over)
        self.session = Session(
            config,
            watched=lambda function: watches_calls(config.over, function),
            draws=needs.screen or needs.window,
            records=needs.objects or self._reads_text,
            window=needs.window,
        )
        self._referee = Referee(config, self.session)
        self._viewport: Viewport | None = None
        self._decisions = 0

    def reset(self, seed: int) -> None:
        config, session = self._config, self.session
        self._decisions = 0
        if self._lister:
            self._lister.reset()
        self._referee.reset()
        session.launch(seed, config.start)
        is_playing = session.wait_until(lambda: not self._referee.is_over())
        session.wait(random.Random(seed).randint(0, config.idle_start))
        # Once the game is known to start, a crash on one seed is a finding, and `step` reports it.
        if self._viewport and session.crash():
            self._referee.begin()
            self._list_objects()
            return
        session.require_running()
        if not is_playing:
            raise UserError(
                f"`over` in {config.path} is true before play begins: {config.over}. Correct it, "
                "or add a `start` sequence that gets past the menu."
            )
        self._referee.begin()
        self._viewport = self._viewport or Viewport(session.display.size, config.crop)
        self._list_objects()

    def step(self, action: int) -> Outcome:
        config, session = self._config, self.session
        over = session.decide(
            config.actions[action], config.frame_skip, self._referee.judge, self._reads_text
        )
        reward = self._referee.take_reward()
        self._decisions += 1
        self._list_objects()
        if not session.running and (crash := session.crash()):
            if isinstance(session.runner.error, MissingAssetError):
                raise UserError(f"The game is missing a file:\n{crash}")
            return Outcome(reward, terminated=False, truncated=True, crash=crash)
        return Outcome(reward, over, not over and self._decisions >= config.step_limit)

    def screen(self) -> NDArray[np.uint8]:
        surface = self.session.display.surface
        assert self._viewport, "reset comes first"
        return self._viewport.capture(surface or pygame.Surface(self._viewport.size))

    def objects(self) -> Objects:
        assert self._lister, "the copy was opened without objects"
        return self._lister.objects

    def _list_objects(self) -> None:
        if self._lister and self._viewport:
            marks = self.session.recorder.shown.marks
            self._lister.update(marks, self.session.display.size, self._viewport)
