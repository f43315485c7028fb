"""Starting pygame's display for a window that a person can see."""

import os

import pygame

from playlearn.core.errors import UserError


def open_desktop(advice: str = "Record the game with --video FILE.gif instead.") -> None:
    try:
        pygame.display.init()
    except pygame.error as error:
        raise UserError(f"Cannot open a window ({error}). {advice}") from None
    # With no desktop SDL quietly falls back to a driver that shows nothing.
    if not os.environ.get("SDL_VIDEODRIVER") and pygame.display.get_driver() in (
        "offscreen",
        "dummy",
    ):
        raise UserError(f"There is no desktop to open a window on. {advice}")
