"""From a GAME argument to its source."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium

from playlearn.adapters.aibirds.source import find_server
from playlearn.adapters.atari import atari_games, find_atari
from playlearn.adapters.builtin import ArcadeSource
from playlearn.adapters.contract import Source
from playlearn.adapters.gym.source import find_gym, from_function
from playlearn.adapters.scripts.source import load_source
from playlearn.adapters.slingshot import SlingshotSource
from playlearn.core.errors import UserError, unknown
from playlearn.games import ARCADES

GameArgument = str | os.PathLike[str] | Callable[[], Any]
"""A game's name or path, or a function that returns a Gymnasium environment."""

SCHEMES: dict[str, Callable[[str], Source]] = {
    "atari": find_atari,
    "gym": find_gym,
    "aibirds": find_server,
}
BUILT_IN: dict[str, Source] = {
    **{name: ArcadeSource(name, resolve_name(kind)) for name, kind in ARCADES.items()},
    "slingshot": SlingshotSource(),
}
SHORT_NAMES = {"pong": "atari:Pong"}


def find_game(game: GameArgument, options: Mapping[str, Any] | None = None) -> Source:
    if isinstance(game, str | os.PathLike):
        source = _by_name(os.fspath(game).strip())
    elif callable(game):
        source = from_function(game)
    else:
        raise UserError(
            f"A game is a name, a path or a function that builds an environment, not {game}. "
            "Several copies play at once, so pass something like `lambda: MyEnv()`."
        )
    return source.configured(options) if options else source


def _by_name(name: str) -> Source:
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    scheme, _, rest = SHORT_NAMES.get(name.lower(), name).partition(":")
    if rest and scheme.lower() in SCHEMES:
        return SCHEMES[scheme.lower()](rest)
    path = Path(name).expanduser()
    if path.suffix.lower() in (".toml", ".py", ".pyw") or path.is_dir():
        return load_source(path)
    try:
        prefixed = {title: f"atari:{title}" for title in atari_games()}
    except UserError:
        prefixed = {}
    prefixed |= {title: f"gym:{title}" for title in gymnasium.registry}
    for title, full_name in prefixed.items():
        if title.lower() == name.lower():
            raise UserError(f"Unknown game {name!r}. Did you mean {full_name!r}?")
    raise unknown("game", name, [*SHORT_NAMES, *BUILT_IN, *prefixed.values()])
