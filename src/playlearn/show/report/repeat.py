"""The command that repeats a run, worked out from its config without starting its game."""

import contextlib
import json
import shlex
from typing import Any

import msgspec

from playlearn.adapters.gym.source import FUNCTION
from playlearn.adapters.presets import preset_for
from playlearn.adapters.registry import BUILT_IN, find_game
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError
from playlearn.core.settings import flatten
from playlearn.core.wishes import parse_value
from playlearn.runs.config import OWN_LOOP, Config, Settings
from playlearn.runs.layers import layer_settings

_FLAGS = "algo", "obs", "steps", "seconds", "target", "seed", "offline"
# These cannot change what is learnt.
_INCIDENTAL = "workers", "local_copies", "checkpoint_seconds", "log_games", "report", "tensorboard"
# What Gymnasium games and scripts preset in code, which only opening them would show.
_PRESET_IN_CODE = "reward.scale", "reward.death_penalty", "unstall", "vision.size"


def settings_of(config: Config) -> dict[str, Any]:
    """Those that decide what is learnt, and the game's options, by dotted name."""
    unused = {*AGENTS, *_INCIDENTAL, "game"} - {config.algo}
    sections = _plain(config).items()
    values = flatten({name: value for name, value in sections if name not in unused})
    return values | {f"game.{name}": value for name, value in _options(config).items()}


def departures(config: Config, pictured: bool = False) -> dict[str, Any]:
    """The flags, and the settings that `train` would not arrive at from those alone."""
    preset = preset_for(config.game.name)
    if config.game.name in BUILT_IN:
        with contextlib.suppress(UserError):
            preset = find_game(config.game.name, _options(config)).preset
    stated = _FLAGS + (() if preset or config.obs == "features" else _PRESET_IN_CODE)
    # As in planning, naming the observation sets this part of a preset aside.
    preset.pop("vision.from_picture", None)
    layers = preset, {"algo": config.algo}
    settings = layer_settings(config.obs, config.game.controls, *layers, pictured=pictured)
    usual = flatten(_plain(settings))
    return {
        name: value
        for name, value in settings_of(config).items()
        if name in stated or name not in usual or value != usual[name]
    }


def repeat_command(config: Config, pictured: bool) -> str | None:
    """None for a run from the user's own loop."""
    if config.game.name == OWN_LOOP:
        return None
    changes = departures(config, pictured)
    flags = {name: value for name in _FLAGS if (value := changes.pop(name)) is not None}
    if config.game.name.startswith(FUNCTION):
        named = ", ".join(f"{name}={value!r}" for name, value in flags.items())
        return f"playlearn.train(make_env, {named}, set={changes!r})"
    words = ["playlearn", "train", config.game.name]
    for name, value in flags.items():
        words += f"--{name}", str(value)
    for name, value in changes.items():
        words += "--set", f"{name}={_as_text(value)}"
    return shlex.join(words)


def _as_text(value: object) -> str:
    """The form with the least quoting that `--set` reads back as `value`."""
    forms = [str(value)] * isinstance(value, str) + [json.dumps(value, default=repr, skipkeys=True)]
    return next((text for text in forms if parse_value(text) == value), repr(value))


def _plain(settings: Settings) -> dict[str, Any]:
    """With lists for tuples, as a user would write them."""
    return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, Any])


def _options(config: Config) -> dict[str, Any]:
    return {name: parse_value(text) for name, text in config.game.options.items()}
