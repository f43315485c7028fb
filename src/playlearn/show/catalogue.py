"""What `playlearn list` prints."""

import json
import textwrap

import msgspec

from playlearn.adapters.atari import atari_games
from playlearn.adapters.registry import SHORT_NAMES
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError
from playlearn.core.settings import flatten
from playlearn.runs.config import Settings
from playlearn.runs.planning import PIXEL_DEFAULTS


def games_and_algorithms() -> str:
    try:
        atari = "an Atari game, where NAME is one of: " + ", ".join(atari_games())
    except UserError as missing_extra:
        atari = str(missing_extra)
    games = {short: f"short for {name}" for short, name in SHORT_NAMES.items()} | {
        "path/to/game.toml": "a PyGame script; `playlearn inspect main.py` writes this file",
        "atari:NAME": atari,
    }
    rows = [
        textwrap.fill(text, 96, initial_indent=f"  {name:<20}", subsequent_indent=" " * 22)
        for name, text in games.items()
    ]
    return "\n".join(["Games", *rows, "", "Algorithms", *(f"  {name}" for name in AGENTS)])


def settings_and_defaults() -> str:
    rows = []
    for name, value in flatten(msgspec.to_builtins(Settings())).items():
        default = "(unset)" if value is None else json.dumps(value)
        pixels = f"  (pixels: {json.dumps(PIXEL_DEFAULTS[name])})" if name in PIXEL_DEFAULTS else ""
        rows.append(f"{name:<26}{default}{pixels}")
    return "\n".join(rows)
