"""Small helpers for putting our functions in place of a library's."""

from collections.abc import Callable
from typing import Any


def replace(target: object, **replacements: object) -> None:
    """Replace the attributes that `target` has. Classic pygame lacks some of pygame-ce's."""
    for name, replacement in replacements.items():
        if hasattr(target, name):
            setattr(target, name, replacement)


def replace_in_game(
    target: object, name: str, replacement: Callable[..., Any], in_game: Callable[[], bool]
) -> None:
    """Replace a function for the game, while the rest of the process keeps the real one."""
    real = getattr(target, name)

    def either(*args: Any, **kwargs: Any) -> Any:
        return (replacement if in_game() else real)(*args, **kwargs)

    setattr(target, name, either)


def returning(value: object = None) -> Callable[..., Any]:
    """A function that ignores its arguments."""
    return lambda *args, **kwargs: value
