"""A Gymnasium environment as a `Source`, by its id or from a function that builds it."""

import contextlib
import dataclasses
import functools
import importlib
import pickle
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

import cloudpickle
import gymnasium
from gymnasium.envs.registration import load_env_creator

from playlearn.adapters.contract import Needs, Source
from playlearn.adapters.gym.copy import Env, GymCopy, describe_fault, old_api
from playlearn.adapters.gym.spaces import Actions, Observations, Spaces
from playlearn.core.controls import Controls
from playlearn.core.errors import PlaylearnError, UserError, unknown
from playlearn.core.game import Features

FUNCTION = "function:"
"""How the name of a game begins if a function built it."""

Maker = Callable[..., Any]
_LARGEST_FRAME = 84


class GymSource(Source):
    """`maker` takes `options` as keywords and, if `registered`, a render mode."""

    controls_can_be_wrong = False

    def __init__(
        self, name: str, maker: Maker, registered: bool, options: Mapping[str, Any] | None = None
    ) -> None:
        self._name, self._maker, self._registered = name, maker, registered
        self._options = dict(options or {})

    @property
    def name(self) -> str:
        return self._name

    @property
    def title(self) -> str:
        return re.sub(r"[^\w.-]+", "-", self._name.rpartition(":")[2]).strip("-.") or "game"

    @functools.cached_property
    def _facts(self) -> tuple[Spaces, float, bool]:
        """From one step in a copy of its own, which also brings mistakes to light early."""
        env = self.make()
        spaces = Spaces(Observations.of(env.observation_space), Actions.of(env.action_space))
        copy = GymCopy(env, spaces)
        copy.reset(0)
        copy.step(spaces.actions.controls.zeros().tolist())
        if not self._registered:
            with contextlib.closing(self.make()) as other:
                if other.unwrapped is env.unwrapped:
                    raise UserError(
                        "The function returned the same environment twice. Several copies play "
                        "at once, so it must build a new one at each call."
                    )
        modes = env.metadata.get("render_modes", ()) if self._registered else [env.render_mode]
        return spaces, float(env.metadata.get("render_fps") or 30), "rgb_array" in modes

    @property
    def spaces(self) -> Spaces:
        return self._facts[0]

    @property
    def decisions_per_second(self) -> float:
        return self._facts[1]

    @property
    def has_screen(self) -> bool:
        return self.spaces.observations.is_screen or self._facts[2]

    @property
    def controls(self) -> Controls:
        return self.spaces.actions.controls

    @property
    def actions(self) -> tuple[str, ...]:
        named = self.controls.kind == "discrete"
        return tuple(map(str, range(self.controls.count))) if named else ()

    @property
    def features(self) -> Features:
        return self.spaces.observations.features

    @property
    def usual_obs(self) -> Literal["auto", "pixels", "features"]:
        if not self.spaces.observations.is_screen:
            return "features"
        return "auto" if self.actions else "pixels"

    @property
    def rules(self) -> dict[str, object]:
        return self.spaces.to_rules()

    @property
    def preset(self) -> dict[str, object]:
        # Nothing is known of the game, so the sizes of rewards count and no action is forced.
        preset: dict[str, object] = {"reward.scale": "spread", "unstall": False}
        if self.spaces.observations.is_screen:
            height, width = self.spaces.observations.parts[0].shape[:2]
            preset["vision.size"] = [min(width, _LARGEST_FRAME), min(height, _LARGEST_FRAME)]
        try:
            cloudpickle.dumps(self._maker)
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError):
            preset["workers"] = 0
        return preset

    @property
    def options(self) -> dict[str, Any]:
        return self._options

    def configured(self, options: Mapping[str, Any]) -> Self:
        return type(self)(self._name, self._maker, self._registered, options)

    def make(self, render_mode: str | None = None) -> Env:
        mode = {"render_mode": render_mode} if render_mode and self._registered else {}
        try:
            env = self._maker(**self._options | mode)
        except PlaylearnError:
            raise
        except Exception as error:
            if "inherit from the gymnasium.Env" in str(error) or "old Gym" in str(error):
                raise old_api("it is not a gymnasium.Env") from None
            raise UserError(f"Building {self._name} raised {describe_fault(error)}.") from error
        if isinstance(env, gymnasium.vector.VectorEnv) or not hasattr(env, "step"):
            raise UserError(f"The function must return one gymnasium.Env, not {env!r}.")
        if not isinstance(env, gymnasium.Env):
            raise old_api("it is not a gymnasium.Env")
        return env

    def with_own_actions(self, env: Env) -> Env:
        """`env`, which takes this game's `controls`, taking the environment's actions instead."""
        with contextlib.closing(self.make()) as original:
            space = original.action_space
        return gymnasium.wrappers.TransformAction(env, self.spaces.actions.from_game, space)

    def open(self, needs: Needs) -> GymCopy:
        rendered = needs.screen and not self.spaces.observations.is_screen
        return GymCopy(self.make("rgb_array" if rendered else None), self.spaces)

    def __getstate__(self) -> dict[str, Any]:
        # Plain pickle cannot carry a lambda, or a class from the user's script, to a worker.
        return vars(self) | {"_maker": functools.partial(_call, cloudpickle.dumps(self._maker))}


def _call(pickled: bytes, **options: Any) -> Any:
    return pickle.loads(pickled)(**options)


def from_function(function: Maker) -> GymSource:
    return GymSource(FUNCTION + getattr(function, "__name__", "game"), function, registered=False)


def find_gym(name: str) -> GymSource:
    """`name` is an id, after "module:" if importing that module registers it."""
    module, _, wanted = name.strip().rpartition(":")
    if module or wanted.upper().startswith("ALE/"):
        _import(module or "ale_py")
    ids = {known.lower(): known for known in gymnasium.registry}
    known = wanted if wanted in gymnasium.registry else ids.get(wanted.lower())
    if known is None:
        raise unknown("Gymnasium environment", wanted, gymnasium.registry)
    spec = gymnasium.spec(known)
    if isinstance(spec.entry_point, str) and spec.entry_point.startswith("__main__:"):
        creator: Any = load_env_creator(spec.entry_point)
        spec = dataclasses.replace(spec, entry_point=creator)
    maker = functools.partial(gymnasium.make, spec, disable_env_checker=True)
    return GymSource(":".join(filter(None, ("gym", module, known))), maker, registered=True)


def _import(module: str) -> None:
    # An installed command, unlike `python`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f"Cannot import {module}: {error}. Install it, run this in its folder, or put that "
            "folder on PYTHONPATH."
        ) from None
    except Exception as error:
        raise UserError(f"Importing {module} raised {describe_fault(error)}.") from error
