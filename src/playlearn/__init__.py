"""Point it at a game and it learns to play in minutes on an ordinary CPU."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from playlearn.core.errors import PlaylearnError, RunError, UserError

if TYPE_CHECKING:
    from playlearn.api import (
        Learner,
        Player,
        Run,
        Scores,
        evaluate,
        export,
        load,
        make,
        report,
        resume,
        sweep,
        train,
        watch,
    )

__all__ = [
    "Learner",
    "Player",
    "PlaylearnError",
    "Run",
    "RunError",
    "Scores",
    "UserError",
    "evaluate",
    "export",
    "load",
    "make",
    "report",
    "resume",
    "sweep",
    "train",
    "watch",
]

# Importing Gymnasium only for this would slow every command's start.
if "gymnasium" in sys.modules:
    importlib.import_module("playlearn.envs")


def __getattr__(name: str) -> Any:
    # PyTorch takes over a second to import, which `--help` and the game workers must not pay.
    if name in __all__:
        return getattr(importlib.import_module("playlearn.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
