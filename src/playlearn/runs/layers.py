"""Settings in layers: defaults, the game's preset, a recipe, then the user's changes.

A layer's names may start with a condition such as "with ppo pixels", whose words are algorithms,
observations and kinds of controls. Those values count only where every word is true of the run.
"""

import functools
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any, get_args

from playlearn.agents.registry import AGENTS
from playlearn.core.controls import ControlKind, Controls
from playlearn.core.errors import UserError, unknown
from playlearn.core.settings import change, flatten
from playlearn.nets.registry import find_reader
from playlearn.runs.config import Settings

_CONDITION = "with "
_FACTS = (*AGENTS, "objects", "pixels", "features", *get_args(ControlKind))

Layer = Mapping[str, Any]


@functools.cache
def defaults() -> Layer:
    text = resources.files(__package__).joinpath("defaults.toml").read_text("utf-8")
    return flatten(tomllib.loads(text))


def layer_settings(
    obs: str, controls: Controls, *layers: Layer, pictured: bool = False
) -> Settings:
    """The defaults for this kind of game, then each layer of changes in turn.

    Features that are `pictured` count as pixels too.
    """
    facts = {obs, controls.kind, *["pixels"] * pictured}
    algo = str(_merged(facts, layers).get("algo", Settings().algo)).strip().lower()
    if algo not in AGENTS:
        raise unknown("algorithm", algo, AGENTS)
    if controls.kind not in AGENTS[algo].plays:
        *others, last = (
            name for name, agent in AGENTS.items() if controls.kind in agent.plays and name != "aim"
        )
        raise UserError(
            f"This game has {controls.kind} actions, which {algo} cannot play. "
            f"Use --algo {', '.join(others)} or {last}."
        )
    settings = change(Settings(), _merged(facts | {algo}, layers) | {"algo": algo})
    find_reader(settings.net.encoder)
    if not (settings.steps or settings.seconds):
        raise UserError("A run needs a budget: steps or seconds.")
    return settings


def _merged(facts: set[str], layers: tuple[Layer, ...]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in (defaults(), *layers):
        values = dict(_applicable(layer, facts))
        # One kind of budget takes the place of an earlier one of the other kind.
        if values.get("seconds") or values.get("steps"):
            merged |= {"seconds": None, "steps": None}
        merged |= values
    return merged


def _applicable(layer: Layer, facts: set[str]) -> list[tuple[str, Any]]:
    """Those with more conditions come later, and so win."""
    found = []
    for key, value in layer.items():
        condition, _, name = key.partition(".") if key.startswith(_CONDITION) else ("", "", key)
        words = condition.split()[1:]
        for word in words:
            if word not in _FACTS:
                raise unknown("condition", word, _FACTS)
        if facts.issuperset(words):
            found.append((len(words), name, value))
    return [(name, value) for _, name, value in sorted(found, key=lambda each: each[0])]
