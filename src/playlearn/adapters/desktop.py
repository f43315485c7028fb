"""Starting pygame's display for a window that a person can see."""

import os
import sys

import pygame

from playlearn.core.errors import UserError

_SIGNS_OF_A_DESKTOP = "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER"


def open_desktop(advice: str = "Record the game with --video FILE.mp4 instead.") -> None:
    no_desktop = UserError(f"There is no desktop to open a window on. {advice}")
    # Without any of these, SDL's search for Wayland prints an error of its own.
    if sys.platform == "linux" and not any(map(os.environ.get, _SIGNS_OF_A_DESKTOP)):
        raise no_desktop
    try:
        pygame.display.init()
    except pygame.error as error:
        raise UserError(f"Cannot open a window ({error}). {advice}") from None
    # With no desktop SDL quietly falls back to a driver that shows nothing.
    unseen = pygame.display.get_driver() in ("offscreen", "dummy")
    if unseen and not os.environ.get("SDL_VIDEODRIVER"):
        raise no_desktop
