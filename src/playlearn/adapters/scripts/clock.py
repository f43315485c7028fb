"""Virtual time: the game sees its own frame rate, and nothing ever sleeps."""

import datetime
import selectors
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, Self

import pygame

from playlearn.adapters.scripts.patching import replace, replace_in_game
from playlearn.adapters.scripts.runner import Runner

DEFAULT_FRAME_MS = 1000 / 60
_EPOCH_SECONDS = 1_700_000_000
# This many looks at the clock within one frame mean that the game is waiting for it to move.
_BUSY_READS = 2000


class VirtualTime:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.now_ms = 0.0
        # Games that seed themselves from the date should still differ between episodes.
        self._epoch = _EPOCH_SECONDS + seed % 10_000_000
        self._reads = self._frames_without_wait = 0

    def next_frame(self) -> None:
        """Move time on for a game that has no clock of its own."""
        self._reads = 0
        self._frames_without_wait += 1
        if self._frames_without_wait > 2:
            self.now_ms += DEFAULT_FRAME_MS

    def read_ms(self) -> float:
        self._reads += 1
        if self._reads > _BUSY_READS:
            self.now_ms += 1
            self._frames_without_wait = 0
        return self.now_ms

    def wait(self, milliseconds: float, caller: FrameType) -> None:
        if milliseconds > 0:
            self.now_ms += milliseconds
            self._frames_without_wait = 0
        self._runner.waited(caller)

    def install(self) -> None:
        def delay(milliseconds: float) -> int:
            self.wait(milliseconds, sys._getframe(1))
            return int(milliseconds)

        def sleep(seconds: float) -> None:
            self.wait(seconds * 1000, sys._getframe(2))

        clock = _clock_class(self)
        replace(pygame.time, Clock=clock, wait=delay, delay=delay)
        replace(pygame.time, get_ticks=lambda: int(self.read_ms()))
        replace(pygame, Clock=clock)

        in_game = self._runner.in_game
        replace_in_game(time, "sleep", sleep, in_game)
        readers: dict[str, Callable[[], float]] = {
            "time": lambda: self._epoch + self.read_ms() / 1000,
            "monotonic": lambda: self.read_ms() / 1000,
            "perf_counter": lambda: self.read_ms() / 1000,
            "process_time": lambda: self.read_ms() / 1000,
        }
        for name, read in readers.items():
            replace_in_game(time, name, read, in_game)
            replace_in_game(time, f"{name}_ns", lambda read=read: int(read() * 1e9), in_game)
        replace(datetime, datetime=_VirtualDatetime)
        self._skip_waits_in(selectors.DefaultSelector)
        if sys.platform == "win32":
            from asyncio.windows_events import IocpProactor

            self._skip_waits_in(IocpProactor)

    def _skip_waits_in(self, selector: Any) -> None:
        """An asyncio loop sleeps inside its selector."""
        real_select = selector.select

        def select(instance: object, timeout: float | None = None) -> object:
            if timeout:
                self.wait(timeout * 1000, sys._getframe(2))
            return real_select(instance, timeout and 0)

        replace_in_game(selector, "select", select, self._runner.in_game)


class _VirtualDatetime(datetime.datetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Self:
        return cls.fromtimestamp(time.time(), tz)


def _clock_class(virtual: VirtualTime) -> type:
    class Clock:
        def __init__(self) -> None:
            self._last_ms = virtual.now_ms
            self._frame_ms = 0.0
            self._whole_ms = 0

        def tick(self, framerate: float = 0) -> int:
            elapsed = virtual.now_ms - self._last_ms
            if framerate > 0:
                remaining = 1000 / framerate - elapsed
            else:
                remaining = 0 if elapsed else DEFAULT_FRAME_MS
            virtual.wait(remaining, sys._getframe(1))
            self._frame_ms = virtual.now_ms - self._last_ms
            self._whole_ms = int(virtual.now_ms) - int(self._last_ms)
            self._last_ms = virtual.now_ms
            return self._whole_ms

        def get_time(self) -> int:
            return self._whole_ms

        def get_fps(self) -> float:
            return 1000 / self._frame_ms if self._frame_ms else 0.0

        tick_busy_loop = tick
        get_rawtime = get_time

    return Clock
