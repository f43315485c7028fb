"""From a GAME argument to its source."""

from collections.abc import Callable
from pathlib import Path

from playlearn.adapters.atari import atari_games, find_atari
from playlearn.adapters.contract import Source
from playlearn.adapters.scripts.source import load_source
from playlearn.core.errors import UserError, unknown

SCHEMES: dict[str, Callable[[str], Source]] = {"atari": find_atari}
SHORT_NAMES = {"pong": "atari:Pong"}


def find_game(name: str) -> Source:
    name = name.strip()
    scheme, _, rest = SHORT_NAMES.get(name.lower(), name).partition(":")
    if rest and scheme.lower() in SCHEMES:
        return SCHEMES[scheme.lower()](rest)
    path = Path(name).expanduser()
    if path.suffix.lower() in (".toml", ".py", ".pyw") or path.is_dir():
        return load_source(path)
    try:
        titles = list(atari_games())
    except UserError:
        titles = []
    for title in titles:
        if title.lower() == name.lower():
            raise UserError(f"Unknown game {name!r}. Did you mean 'atari:{title}'?")
    raise unknown("game", name, [*SHORT_NAMES, *(f"atari:{title}" for title in titles)])
