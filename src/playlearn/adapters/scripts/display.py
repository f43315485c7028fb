"""The game's screen: an off-screen surface, mirrored in a real window when one is wanted."""

import os
import sys
from time import perf_counter, sleep
from types import SimpleNamespace
from typing import Any, NoReturn

import pygame
from pygame import Surface
from pygame.display import flip as flip_window
from pygame.display import set_mode as open_window
from pygame.event import get as real_events

from playlearn.adapters.desktop import open_desktop
from playlearn.adapters.scripts.patching import replace, returning
from playlearn.adapters.scripts.runner import Runner

# The same on every machine, so that a full-screen game plays the same everywhere.
DESKTOP_SIZE = (1280, 720)


class Display:
    def __init__(self, runner: Runner, window: bool) -> None:
        self._runner = runner
        self._wants_window = window
        self.surface: Surface | None = None
        self._shown_ms = self._shown_at = 0.0
        # The window starts at one pixel, and would otherwise grow from the middle of the desktop.
        os.environ["SDL_VIDEO_CENTERED"] = "1"
        os.environ["SDL_AUDIODRIVER"] = "dummy"
        os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
        if not window:
            os.environ["SDL_VIDEODRIVER"] = "dummy"
        open_desktop()
        # Converting images needs a video mode, even with no window.
        self._window = open_window((1, 1), pygame.HIDDEN)

    @property
    def size(self) -> tuple[int, int]:
        return self.surface.get_size() if self.surface else DESKTOP_SIZE

    def reset(self) -> None:
        self.surface = None
        self._shown_ms = 0.0

    def install(self) -> None:
        details = pygame.display.Info()
        fixed = {name: getattr(details, name) for name in dir(details) if name[0] != "_"}

        def info() -> SimpleNamespace:
            return SimpleNamespace(**fixed | {"current_w": self.size[0], "current_h": self.size[1]})

        replace(pygame, init=self._init, quit=self._quit, Window=self._refuse_window)
        replace(pygame, get_init=lambda: not self._runner.has_quit)
        replace(
            pygame.display,
            init=self._init,
            quit=self._quit,
            set_mode=self._set_mode,
            flip=self._runner.flipped,
            update=lambda *areas, **named: self._runner.flipped(),
            get_surface=lambda: self.surface,
            get_window_size=lambda: self.size,
            get_desktop_sizes=returning([DESKTOP_SIZE]),
            list_modes=returning([DESKTOP_SIZE]),
            Info=info,
            get_active=returning(True),
            toggle_fullscreen=returning(1),
            iconify=returning(True),
            message_box=returning(0),
        )
        from pygame import _sdl2

        for module in (_sdl2, _sdl2.video):
            replace(module, Window=self._refuse_window, Renderer=self._refuse_window)

    def present(self, now_ms: float) -> None:
        """Show the frame in the window when its time comes. The person's keys are dropped."""
        if not (self._wants_window and self.surface):
            return
        if self._window.get_size() != self.size:
            self._window = open_window(self.size, pygame.SHOWN)
        due = self._shown_at + (now_ms - self._shown_ms) / 1000
        while True:
            if any(event.type == pygame.QUIT for event in real_events()):
                raise KeyboardInterrupt
            if (remaining := due - perf_counter()) <= 0:
                break
            sleep(min(remaining, 0.05))
        # Small delays are made up for; after a long one, carry on from now.
        self._shown_ms, self._shown_at = now_ms, max(due, perf_counter() - 0.05)
        self._window.blit(self.surface, (0, 0))
        flip_window()

    def _init(self) -> tuple[int, int]:
        self._runner.has_quit = False
        return (5, 0)

    def _quit(self) -> None:
        # Quitting while an error passes through, as in a `finally`, must not excuse that error.
        self._runner.has_quit = True
        self._runner.passing_error = sys.exception()

    def _set_mode(self, size: Any = (0, 0), flags: int = 0, *args: Any, **kwargs: Any) -> Surface:
        if flags & pygame.OPENGL:
            self._runner.refuse("The game draws with OpenGL. Only 2D surfaces are supported.")
        self._init()
        size = (int(size[0]) or DESKTOP_SIZE[0], int(size[1]) or DESKTOP_SIZE[1])
        if self.surface is None:
            self.surface = pygame.Surface(size, 0, 32)
        elif size != self.size:
            # Real pygame keeps one display object, and earlier references to it stay valid.
            Surface.__init__(self.surface, size, 0, 32)
        return self.surface

    def _refuse_window(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._runner.refuse(
            "The game uses pygame.Window or pygame._sdl2. Only a screen from "
            "pygame.display.set_mode is supported."
        )
