"""Settings that suit one game, kept as data."""

import tomllib
from importlib import resources

from playlearn.core.settings import flatten


def preset_for(name: str) -> dict[str, object]:
    presets = resources.files(__package__).joinpath("presets.toml").read_text("utf-8")
    return flatten(tomllib.loads(presets).get(name, {}))
