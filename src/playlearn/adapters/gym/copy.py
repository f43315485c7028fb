"""One running Gymnasium environment, with its faults turned into plain messages."""

import re
import traceback
import weakref
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from playlearn.adapters.contract import Copy, Outcome
from playlearn.adapters.gym.spaces import Spaces
from playlearn.core.errors import PlaylearnError, RunError, UserError
from playlearn.core.game import Array

STEP_LIMIT = 100_000
"""For an environment with no time limit of its own, in which evaluation might never end."""

Env = gymnasium.Env[Any, Any]


def old_api(symptom: str) -> UserError:
    return UserError(
        f"This environment uses the old Gym API: {symptom}. Subclass gymnasium.Env, return "
        "(obs, info) from reset(seed=None, options=None), and return (obs, reward, terminated, "
        "truncated, info) from step."
    )


def describe_fault(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"


class GymCopy(Copy):
    def __init__(self, env: Env, spaces: Spaces) -> None:
        weakref.finalize(self, env.close)
        self._env, self._observations, self._actions = env, spaces.observations, spaces.actions
        self._limit = (env.spec and env.spec.max_episode_steps) or STEP_LIMIT
        self._seed = self._steps = 0

    def reset(self, seed: int) -> None:
        self._seed, self._steps = seed, 0
        try:
            answer = self._env.reset(seed=seed)
        except Exception as error:
            if re.search(r"reset\(\) got an unexpected keyword", str(error)):
                raise old_api("reset takes no seed or options") from None
            raise self._failure(error) from error
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise old_api("reset returns no info")
        self._obs = answer[0]

    def step(self, action: Any) -> Outcome:
        self._steps += 1
        try:
            answer = self._env.step(self._actions.to_game(action))
            if len(answer) == 4:
                raise old_api("step returns four values")
            self._obs, reward, terminated, truncated, _ = answer
        except PlaylearnError:
            raise
        except Exception as error:
            # Gymnasium's time limit unpacks the old four values before they can be counted.
            if "(expected 5, got 4)" in str(error):
                raise old_api("step returns four values") from None
            raise self._failure(error) from error
        try:
            points = float(reward.item() if isinstance(reward, np.ndarray) else reward)
            return Outcome(points, bool(terminated), bool(truncated) or self._steps >= self._limit)
        except (TypeError, ValueError):
            raise RunError(
                f"At {self._place}, the reward was {reward!r} and the flags were {terminated!r} "
                f"and {truncated!r}. They must be one number and two booleans."
            ) from None

    def features(self) -> Array:
        try:
            return self._observations.to_features(self._obs)
        except (ValueError, TypeError, LookupError) as error:
            raise self._misfit(error) from None

    def screen(self) -> NDArray[np.uint8]:
        if self._observations.is_screen:
            try:
                return self._observations.to_screen(self._obs)
            except (ValueError, TypeError) as error:
                raise self._misfit(error) from None
        try:
            return np.array(self._env.render(), np.uint8, order="C")
        except Exception as error:
            raise self._failure(error) from error

    @property
    def _place(self) -> str:
        return f"step {self._steps:,} of the episode with seed {self._seed}"

    def _failure(self, error: Exception) -> RunError:
        return RunError(f"At {self._place}, the environment raised {describe_fault(error)}.")

    def _misfit(self, error: Exception) -> RunError:
        return RunError(f"At {self._place}, the observation did not fit its space: {error}.")
