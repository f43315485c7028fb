"""Keeping a game that draws with pygame off the desktop and the speakers."""

import contextlib
import os
import sys
from collections.abc import Iterator
from types import ModuleType

_DRIVERS = "SDL_VIDEODRIVER", "SDL_AUDIODRIVER"


@contextlib.contextmanager
def offscreen() -> Iterator[None]:
    """What pygame starts within this is a dummy, and is stopped so that a later window is real.

    Gymnasium's environments start the display even to draw into an array.
    """
    before, running = {name: os.environ.get(name) for name in _DRIVERS}, _running()
    os.environ.update(dict.fromkeys(_DRIVERS, "dummy"))
    try:
        yield
    finally:
        for part in _running() - running:
            part.quit()
        for name, value in before.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value


def _running() -> set[ModuleType]:
    parts = map(sys.modules.get, ("pygame.display", "pygame.mixer"))
    return {part for part in parts if part and part.get_init()}
