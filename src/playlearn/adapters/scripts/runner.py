"""Runs the game's endless loop in a greenlet and decides where one frame ends."""

import linecache
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from greenlet import getcurrent, greenlet

from playlearn.adapters.scripts.watchdog import Watchdog
from playlearn.core.errors import UserError

# A loop that never draws still makes frames: after this many flips, or this weight of polls.
_FLIP_LIMIT = 300
_POLL_LIMIT = 1000


class Runner:
    """The game calls `flipped`, `polled` and `waited`; one of them returns to `advance`."""

    def __init__(self, game_files: set[str]) -> None:
        self._game_files = game_files
        self._game: greenlet | None = None
        self._driver = getcurrent()
        self._abandoned: list[greenlet] = []
        self._silence = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123, SIM115
        self.watchdog = Watchdog(self._stuck)
        self._clear()

    def _clear(self) -> None:
        self.error: BaseException | None = None
        self.has_polled = self.has_quit = self.was_drawn = False
        self.passing_error: BaseException | None = None
        self._refusal: UserError | None = None
        self._flips = self._polls = 0
        self._flips_in_parts = self._flip_pending = False
        self._wait_sites: set[tuple[int, int]] = set()

    def in_game(self) -> bool:
        return getcurrent() is self._game

    def start(self, main: Callable[[], None]) -> None:
        def run() -> None:
            try:
                main()
            except BaseException as error:
                self.error = error

        self._clear()
        self._game = greenlet(run)

    def advance(self) -> bool:
        """Run one frame. False if the script ended instead."""
        assert self._game is not None
        self._enter(self._game.switch)
        if self._refusal:
            raise self._refusal
        return not self._game.dead

    def stop(self) -> None:
        game = self._game
        for _ in range(3):
            if game:
                self._enter(game.throw)
        if game:
            # It catches everything. Dropping it would only throw into it again.
            self._abandoned.append(game)
        self._game = None
        self._clear()

    def stack(self) -> list[FrameType]:
        """The game's own frames, innermost first; once it has ended, those that it ended in."""
        frames = []
        frame = self._game.gr_frame if self._game else None
        while frame:
            if frame.f_code.co_filename in self._game_files:
                frames.append(frame)
            frame = frame.f_back
        trace = self.error.__traceback__ if self.error else None
        while trace:
            if trace.tb_frame.f_code.co_filename in self._game_files:
                frames.insert(0, trace.tb_frame)
            trace = trace.tb_next
        return frames

    def flipped(self) -> None:
        """A flip ends the frame, unless the game shows each frame in several parts."""
        self._flips += 1
        self._flip_pending = True
        if (self._flips == 1 and not self._flips_in_parts) or self._flips % _FLIP_LIMIT == 0:
            self.end_frame()

    def polled(self, weight: int) -> None:
        self._finish_flips()
        self.has_polled = True
        self._polls += weight
        if self._polls >= _POLL_LIMIT or self.has_quit:
            self.end_frame()

    def waited(self, caller: FrameType) -> None:
        """Waiting twice at one place with no flip between is a loop that does not draw."""
        self._finish_flips()
        site = (id(caller.f_code), caller.f_lasti)
        if site in self._wait_sites:
            self.end_frame()
        self._wait_sites.add(site)

    def end_frame(self) -> None:
        if not self.in_game():
            return
        if self.has_quit:
            # Real pygame raises here too, and many scripts rely on that to stop.
            raise SystemExit
        self.was_drawn, self._flip_pending = self._flip_pending, False
        self._polls = 0
        self._wait_sites.clear()
        self._driver.switch()

    def refuse(self, problem: str) -> NoReturn:
        """Stop the game with a message, past any `except` of its own."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename not in self._game_files:
            frame = frame.f_back
        self._refusal = UserError(problem + (_describe(frame) if frame else ""))
        if self.in_game():
            self._driver.switch()
        raise self._refusal

    def _finish_flips(self) -> None:
        if self._flips:
            self._flips_in_parts, self._flips = self._flips > 1, 0
            if self._flip_pending:
                self.end_frame()

    def _enter(self, resume: Callable[[], object]) -> None:
        streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self._silence
        self.watchdog.entries += 1
        self.watchdog.armed = True
        try:
            resume()
        finally:
            self.watchdog.armed = False
            sys.stdout, sys.stderr = streams

    def _stuck(self, seconds: float) -> None:
        if self.in_game():
            self.refuse(
                f"The game hangs: it ran for {seconds:.0f} s without showing a frame or reading "
                "input. Fix the loop or the blocking call at this line."
            )


def _describe(frame: FrameType) -> str:
    path = frame.f_code.co_filename
    number = frame.f_lineno or frame.f_code.co_firstlineno
    line = linecache.getline(path, number).strip()
    return f"\n  {path}, line {number}, in {frame.f_code.co_name}\n    {line}"
