"""What `playlearn list` prints."""

import json
import textwrap
from collections import defaultdict

import msgspec

from playlearn.adapters.atari import atari_games
from playlearn.adapters.registry import BUILT_IN, SHORT_NAMES
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError
from playlearn.core.settings import flatten
from playlearn.runs.config import Settings
from playlearn.runs.layers import defaults
from playlearn.runs.recipes import recipe_summaries


def games_and_algorithms() -> str:
    try:
        atari = "an Atari game, where NAME is one of: " + ", ".join(atari_games())
    except UserError as missing_extra:
        atari = str(missing_extra)
    games = dict.fromkeys(BUILT_IN, "built in")
    games |= {short: f"short for {name}" for short, name in SHORT_NAMES.items()} | {
        "gym:ID": "a Gymnasium environment, such as gym:CartPole-v1 or gym:my_module:MyGame-v0",
        "path/to/game.toml": "a PyGame script; `playlearn inspect main.py` writes this file",
        "aibirds://HOST:PORT": "an AIBirds or Science Birds server, played as slingshot is",
        "atari:NAME": atari,
    }
    algorithms = {name: ", ".join(agent.plays) + " actions" for name, agent in AGENTS.items()}
    algorithms["aim"] = "games of shots, such as slingshot"
    tables = {"Games": games, "Algorithms": algorithms, "Recipes": recipe_summaries()}
    return "\n\n".join("\n".join([title, *_rows(rows)]) for title, rows in tables.items())


def _rows(table: dict[str, str]) -> list[str]:
    return [
        textwrap.fill(text, 96, initial_indent=f"  {name:<20}", subsequent_indent=" " * 22)
        for name, text in table.items()
    ]


def settings_and_defaults() -> str:
    values, exceptions = flatten(msgspec.to_builtins(Settings())), defaultdict[str, str](str)
    for key, value in defaults().items():
        if key in values:
            values[key] = value
        else:
            condition, _, name = key.partition(".")
            exceptions[name] += f"  ({condition}: {json.dumps(value)})"
    return "\n".join(
        f"{name:<28}{'(unset)' if value is None else json.dumps(value)}{exceptions[name]}"
        for name, value in values.items()
    )
