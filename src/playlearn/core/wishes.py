"""What the user asks for with `--set` or `set=`: changes to settings, and the game's options."""

import ast
import contextlib
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from playlearn.core.errors import UserError
from playlearn.core.settings import flatten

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
    given = dict(changes)
    if isinstance(given.get("game"), Mapping):
        given |= {f"game.{name}": value for name, value in given.pop("game").items()}
    names = [name for name in given if name.startswith("game.")]
    options = {name.removeprefix("game."): _storable(name, given.pop(name)) for name in names}
    settings = flatten(given) | {name: each for name, each in named.items() if each is not None}
    return Wishes(settings, options)


def _storable(name: str, value: Any) -> Any:
    """`value` in a form that a run can record and read back."""
    plain = os.fspath(value) if isinstance(value, os.PathLike) else value
    plain = plain.tolist() if hasattr(plain, "tolist") else plain
    if repr(parse_value(repr(plain))) != repr(plain):
        raise UserError(
            f"A run cannot record {name} = {value!r}. Use plain numbers, text, lists and dicts, "
            "or pass a function that builds the environment with it."
        )
    return plain


def parse_value(text: str) -> Any:
    """A Python literal, true or false, or else the text itself."""
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    words = {"true": True, "false": False, "inf": math.inf, "-inf": -math.inf}
    return words.get(text.lower(), text)


def only_game_options(changes: Changes) -> dict[str, Any]:
    settings, options = gather_wishes(changes)
    if settings:
        raise UserError(f"Only game.NAME=VALUE can be set here, not {next(iter(settings))}.")
    return options


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """KEY=VALUE strings as a dict."""
    parsed: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, such as dqn.discount=0.99, not {name!r}.")
        section, dot, rest = name.partition(".")
        # A game's options may be a constructor's arguments, whose letter case counts.
        name = section.lower() + dot + (rest if section.lower() == "game" else rest.lower())
        parsed[name] = parse_value(text)
    return parsed
