"""What the user asks for with `--set` or `set=`: changes to settings, and the game's options."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from playlearn.core.errors import UserError
from playlearn.core.settings import flatten, nest

Changes = Mapping[str, Any] | Sequence[str] | None
"""Values by dotted name, or KEY=VALUE strings as `--set` takes them."""


class Wishes(NamedTuple):
    settings: dict[str, Any]
    """By dotted name."""
    game_options: dict[str, Any]


def gather_wishes(changes: Changes, **named: Any) -> Wishes:
    """`changes`, and then those `named` settings that are not None."""
    if not isinstance(changes, Mapping):
        changes = parse_assignments([changes] if isinstance(changes, str) else list(changes or ()))
    settings = flatten(changes) | {name: each for name, each in named.items() if each is not None}
    options = {name: settings.pop(name) for name in list(settings) if name.startswith("game.")}
    plain = {
        name: each.tolist() if hasattr(each, "tolist") else each for name, each in options.items()
    }
    return Wishes(settings, nest(plain).get("game", {}))


def only_game_options(changes: Changes) -> dict[str, Any]:
    settings, options = gather_wishes(changes)
    if settings:
        raise UserError(f"Only game.NAME=VALUE can be set here, not {next(iter(settings))}.")
    return options


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """KEY=VALUE strings as a dict. A value is a Python literal, or else plain text."""
    parsed: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, such as dqn.discount=0.99, not {name!r}.")
        section, dot, rest = name.partition(".")
        # A game's options may be a constructor's arguments, whose letter case counts.
        name = section.lower() + dot + (rest if section.lower() == "game" else rest.lower())
        parsed[name] = {"true": True, "false": False}.get(text.lower(), text)
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            parsed[name] = ast.literal_eval(text)
    return parsed
