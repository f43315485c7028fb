"""Importing this registers the built-in games with Gymnasium, such as playlearn/Asteroids-v0."""

from typing import Any

import gymnasium

from playlearn.games import ARCADES


def create(
    game: str, obs: str | None = None, render_mode: str | None = None, **options: Any
) -> gymnasium.Env[Any, Any]:
    from playlearn.api import make

    return make(game, obs=obs, set={"game": options}, render_mode=render_mode)


for _name in ARCADES:
    gymnasium.register(
        f"playlearn/{_name.title()}-v0", "playlearn.envs:create", kwargs={"game": _name}
    )
