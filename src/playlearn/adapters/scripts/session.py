"""One script with all its hooks in place, played a frame at a time."""

import builtins
import multiprocessing.process
import os
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import pygame

from playlearn.adapters.scripts import assets, watchdog
from playlearn.adapters.scripts.clock import VirtualTime
from playlearn.adapters.scripts.config import GameConfig
from playlearn.adapters.scripts.controls import Controls
from playlearn.adapters.scripts.display import Display
from playlearn.adapters.scripts.drawing import install_drawing
from playlearn.adapters.scripts.events import EventQueue
from playlearn.adapters.scripts.failures import describe_crash
from playlearn.adapters.scripts.fonts import install_fonts
from playlearn.adapters.scripts.keys import Action, StartStep
from playlearn.adapters.scripts.patching import replace, replace_in_game, returning
from playlearn.adapters.scripts.program import Program
from playlearn.adapters.scripts.recorder import Recorder
from playlearn.adapters.scripts.runner import Runner
from playlearn.adapters.scripts.seeding import Entropy
from playlearn.core.errors import UserError

# The longest splash screen or countdown that is waited out.
PATIENCE_FRAMES = 900
_PRESS_FRAMES = 3
_RELEASE_FRAMES = 2
# A game whose source has one of these may read the screen back, so it is always really drawn.
_PIXEL_READERS = {"get_at", "surfarray", "PixelArray", "get_buffer", "get_view", "from_threshold"}


class Session:
    """There can be only one in a process: the hooks are never taken out again."""

    def __init__(
        self,
        config: GameConfig,
        watched: Callable[[str], bool],
        *,
        draws: bool,
        records: bool,
        window: bool = False,
    ) -> None:
        self.program = Program(config, watched)
        self.runner = Runner(self.program.files)
        self.display = Display(self.runner, window)
        self.time = VirtualTime(self.runner)
        self.queue = EventQueue(self.runner, self.time)
        self.controls = Controls(self.runner, self.time, self.queue, self.display)
        self.recorder = Recorder(self.display, records)
        self._entropy = Entropy(self.runner.in_game)
        self.running = False
        self._always_watching = False

        for part in (self.display, self.time, self.queue, self.controls):
            part.install()
        assets.install_images()
        assets.install_silence()
        install_fonts(self.recorder)
        if records or not draws:
            install_drawing(self.recorder)
        self._install_refusals()
        saves = returning(f"{self.program.folder.home}/")
        replace(getattr(pygame, "system", None), get_pref_path=saves)
        self.program.install()
        self.recorder.draws = draws or bool(_PIXEL_READERS & self.program.vocabulary)

    def launch(self, seed: int, start: Iterable[StartStep] = ()) -> None:
        """Run the script afresh until it reads input, and then through `start`."""
        self.runner.watchdog.limit_seconds = watchdog.START_SECONDS
        self.runner.stop()
        for part in (self.display, self.queue, self.controls, self.recorder):
            part.reset()
        self.program.forget()
        self.time.reset(seed)
        self._entropy.reset(seed)
        self.runner.start(self.program.run)
        self.running = True
        self._always_watching = False
        self.wait_until(lambda: self.runner.has_polled)
        for step in start:
            self.perform(step)
        self.runner.watchdog.limit_seconds = watchdog.PLAY_SECONDS

    def frame(self, watch: bool = True) -> bool:
        """Play one frame, recording it if `watch`. False once the script has ended."""
        if not self.running:
            return False
        recorder = self.recorder
        recorder.watching = recorder.records and (watch or self._always_watching)
        self.program.calls.clear()
        self.controls.before_frame()
        self.running = self.runner.advance()
        if self.running:
            # A game that draws only now and then might never draw on a watched frame.
            self._always_watching |= not self.runner.was_drawn
            recorder.end_frame(self.runner.was_drawn)
            self.controls.after_frame()
            self.display.present(self.time.now_ms)
            self.time.next_frame()
        return self.running

    def decide(
        self, action: Action, frames: int, is_over: Callable[[], bool], watch_all: bool = False
    ) -> bool:
        """Play one action for `frames`, or until `is_over`. Only the last frame is recorded."""
        self.controls.hold(*action)
        for frame in range(frames):
            is_last = frame == frames - 1
            if action.tapped and is_last and frame:
                self.controls.hold(action.held)
            self.frame(watch=is_last or watch_all)
            if is_over():
                return True
        return False

    def wait(self, frames: int) -> None:
        for _ in range(frames):
            if not self.frame():
                return

    def wait_until(self, ready: Callable[[], bool]) -> bool:
        for _ in range(PATIENCE_FRAMES):
            if ready() or not self.frame():
                break
        return ready()

    def perform(self, step: StartStep) -> None:
        self.wait(step.wait_frames)
        if step.position:
            self.controls.move_pointer(*step.position)
            self.wait(1)  # some buttons work only once hovered over
        if step.keys:
            self.controls.hold(step.keys)
            self.wait(_PRESS_FRAMES)
            self.controls.hold(())
            self.wait(_RELEASE_FRAMES)

    def crash(self) -> str:
        """The traceback if the script has ended by a fault, and otherwise nothing."""
        error = self.runner.error
        if isinstance(error, SystemExit):
            is_fault = isinstance(error.__context__, Exception) and error.code not in (None, 0)
        else:
            is_fault = not self.runner.has_quit or error is self.runner.passing_error
        return describe_crash(error, self.program.folder) if error and is_fault else ""

    def require_running(self) -> None:
        """Raise unless the script got as far as being playable."""
        error = self.runner.error
        if crash := self.crash():
            raise UserError(f"The game failed before play began, in its own code:\n{crash}")
        if not self.running:
            where = f"\n{describe_crash(error, self.program.folder)}" if error else ""
            raise UserError(
                "The script ended before play began. Check that it is the file that starts the "
                f"game, and that no step of `start` quits it.{where}"
            )
        if self.display.surface is None:
            raise UserError("The script never called pygame.display.set_mode, so it has no screen.")

    def _install_refusals(self) -> None:
        def refusal(problem: str) -> Callable[..., NoReturn]:
            return lambda *args, **kwargs: self.runner.refuse(problem)

        in_game = self.runner.in_game
        typed = refusal(
            "The game waits for text typed in the terminal, which an agent cannot give."
        )
        replace_in_game(builtins, "input", typed, in_game)
        replace_in_game(os, "_exit", sys.exit, in_game)
        sys.stdin = _Terminal(typed)
        parallel = refusal(
            "The game starts a thread or process, which would run outside the virtual clock. "
            "Only games that do everything in their main loop are supported."
        )
        replace_in_game(threading.Thread, "start", parallel, in_game)
        replace_in_game(multiprocessing.process.BaseProcess, "start", parallel, in_game)


class _Terminal:
    """Standard input, for a game that must not read it."""

    def __init__(self, refuse: Callable[..., Any]) -> None:
        self.read = self.readline = self.readlines = refuse
        self.close = returning()
        self.isatty = returning(False)
