"""One copy of a game as a `gymnasium.Env`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from playlearn.adapters.arena import Arena
from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Array


def _action_space(controls: Controls) -> gymnasium.Space[Any]:
    if controls.dials:
        return spaces.Box(-1, 1, controls.shape)
    if controls.shape:
        return spaces.MultiDiscrete(list(controls.choices))
    return spaces.Discrete(controls.count)


class GameEnv(gymnasium.Env[Array, Any]):
    """Raw rewards, and observations that are the caller's to keep."""

    def __init__(self, game: Arena, decisions_per_second: float, render_mode: str | None) -> None:
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": decisions_per_second}
        self.render_mode = render_mode
        self._game = game
        shape, dtype, self._controls, *_ = game.spec
        bounds = (0, 255) if dtype == "uint8" else (-(2**24), 2**24)
        self.observation_space = spaces.Box(*bounds, shape, np.dtype(dtype).type)
        self.action_space = _action_space(self._controls)
        self._playing = False
        self._next_start: Array | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        obs, self._next_start = self._next_start, None
        # The batch has already restarted an episode that ended.
        if obs is None or seed is not None:
            obs = self._game.reset(np.random.SeedSequence(int(self.np_random.integers(2**63))))[0]
        self._playing = True
        return obs.copy(), {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise UserError("Call reset() before the first step, and after an episode has ended.")
        given, controls = np.asarray(action), self._controls
        if (
            given.shape != controls.shape
            or given.dtype.kind not in "iuf"[: 2 + bool(controls.dials)]
        ):
            raise UserError(f"{action!r} is not an action of this game: {self.action_space}.")
        step = self._game.step(given[None])
        obs, info = step.obs[0], {}
        terminated, truncated = step.terminated.item(), step.truncated.item()
        if terminated or truncated:
            obs, self._next_start, self._playing = step.final_obs[0], obs, False
            info = {} if step.won is None else {"is_success": step.won.item()}
        return obs.copy(), step.reward.item(), terminated, truncated, info

    def render(self) -> Any:
        return self._game.screen().copy() if self.render_mode else None

    def close(self) -> None:
        self._game.close()
