"""Lists the paused game's plain values, each under an expression that reaches it."""

from collections import deque
from collections.abc import Iterator
from enum import Enum
from types import ModuleType
from typing import Any

import pygame

from playlearn.adapters.scripts.expressions import Scope

Value = bool | int | float | str | None

_MAX_DEPTH = 3
_MAX_VALUES = 1500
_MAX_ITEMS = 4


def live_values(scope: Scope, game_modules: dict[str, ModuleType]) -> dict[str, Value]:
    """Numbers, flags, short strings and lengths, by the shortest path to each."""
    pending: deque[tuple[str, Any, int]] = deque()
    for space in scope.spaces():
        if space.get("__name__") == "builtins":
            break
        pending += [(name, value, 0) for name, value in _public(space) if not _is_imported(name)]
    values: dict[str, Value] = {}
    visited: set[int] = set()
    while pending and len(values) < _MAX_VALUES:
        path, value, depth = pending.popleft()
        if isinstance(value, Enum):
            values.setdefault(f"{path}.name", value.name)
        elif value is None or isinstance(value, bool | int | float):
            values.setdefault(path, value)
        elif isinstance(value, str):
            values.setdefault(path, value[:40])
        elif id(value) not in visited and depth < _MAX_DEPTH:
            visited.add(id(value))
            pending += [(part, item, depth + 1) for part, item in _parts(path, value, game_modules)]
    return values


def _parts(path: str, value: Any, game_modules: dict[str, ModuleType]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | deque | set | pygame.sprite.AbstractGroup):
        yield f"len({path})", len(value)
    if isinstance(value, pygame.sprite.GroupSingle):
        yield f"{path}.sprite", value.sprite
    if isinstance(value, pygame.sprite.Sprite):
        yield f"{path}.alive()", callable(value.alive) and pygame.sprite.Sprite.alive(value)
    if isinstance(value, list) and len(value) <= _MAX_ITEMS:
        yield from ((f"{path}[{index}]", item) for index, item in enumerate(value))
    elif isinstance(value, dict) and len(value) <= 40:
        yield from ((f"{path}[{key!r}]", item) for key, item in value.items() if type(key) is str)
    if isinstance(value, ModuleType):
        is_the_games = value in game_modules.values()
    else:
        is_the_games = (value if isinstance(value, type) else type(value)).__module__ in (
            *game_modules,
            "types",
        )
    if is_the_games and not (callable(value) and not isinstance(value, type)):
        slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
        for name, item in _public(slots | dict(getattr(value, "__dict__", {}))):
            if not _is_imported(name):
                yield f"{path}.{name}", item


def _public(space: Any) -> list[tuple[str, Any]]:
    return [item for item in space.items() if item[0].isidentifier() and item[0][:2] != "__"]


def _is_imported(name: str) -> bool:
    """Whether a name is one of the hundreds that `from pygame.locals import *` brings."""
    return name[0].isupper() and hasattr(pygame, name)
