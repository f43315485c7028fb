"""Gymnasium environments with every kind of space, and some that misbehave."""

import time

import gymnasium
import numpy as np
from gymnasium import spaces


def bright_half(side, shape, top):
    picture = np.zeros(shape)
    (picture[..., :12] if shape[0] < 20 else picture[:, :12])[:] = top * side
    return picture


# By name: the space, and what it shows for side 0 or 1.
OBSERVATIONS = {
    "vector": (spaces.Box(-np.inf, np.inf, (2,), np.float64), lambda s: [900.0 + s, -0.001 * s]),
    "discrete": (spaces.Discrete(3, start=5), lambda s: 5 + 2 * s),
    "screen": (
        spaces.Box(0, 255, (24, 28, 3), np.uint8),
        lambda s: bright_half(s, (24, 28, 3), 255),
    ),
    "grey": (spaces.Box(0, 255, (24, 28), np.uint8), lambda s: bright_half(s, (24, 28), 255)),
    "stack": (spaces.Box(0, 1, (2, 24, 28)), lambda s: bright_half(s, (2, 24, 28), 1)),
    "dict": (
        spaces.Dict(
            view=spaces.Box(0, 255, (24, 28, 1), np.uint8),
            more=spaces.Tuple([spaces.MultiBinary(2), spaces.MultiDiscrete([2, 3])]),
        ),
        lambda s: {
            "view": np.zeros((24, 28, 1), np.uint8),
            "more": (np.int8([0, s]), np.array([1, 2])),
        },
    ),
}
# By name: the space, and the right action for each side.
ACTIONS = {
    "discrete": (spaces.Discrete(3, start=-1), [1, -1]),
    "multi-discrete": (spaces.MultiDiscrete([[3, 2]], start=[[1, 0]]), [[[3, 0]], [[1, 1]]]),
    "multi-binary": (spaces.MultiBinary(3), [[1, 0, 1], [0, 0, 0]]),
    "box": (spaces.Box(np.float32([0, -30]), np.float32([1, 10])), [[0.8, -20], [0.2, 0]]),
}


class Match(gymnasium.Env):
    """Five times, the observation says which action is right. A perfect game scores 0."""

    def __init__(self, sees="vector", plays="discrete", fault="", after=0):
        self.observation_space, self._show = OBSERVATIONS[sees]
        self.action_space, self._right = ACTIONS[plays]
        self.fault, self.after, self.lifetime = fault, after, 0

    def _observe(self):
        self.side = int(self.np_random.integers(2))
        shown = self._show(self.side)
        box = isinstance(self.observation_space, spaces.Box)
        return np.array(shown, self.observation_space.dtype) if box else shown

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._observe() if self.fault == "bare reset" else (self._observe(), {})

    def step(self, action):
        assert self.action_space.contains(action), action
        miss = np.subtract(action, self._right[self.side])
        box = isinstance(self.action_space, spaces.Box)
        reward = -np.mean(np.abs(miss) / [1, 40] if box else miss != 0)
        self.steps, self.lifetime, obs = self.steps + 1, self.lifetime + 1, self._observe()
        fault = self.fault if self.lifetime > self.after else ""
        if fault == "slow":
            time.sleep(0.0003)
        if fault == "raises":
            raise KeyError("no such tile")
        if fault == "four values":
            return obs, reward, False, {}
        obs = {"nan obs": np.array([0, np.nan]), "short obs": np.zeros(1)}.get(fault, obs)
        return obs, np.inf if fault == "infinite reward" else reward, self.steps == 5, False, {}


gymnasium.register("Match-v0", Match, max_episode_steps=50)


def play(player, env, games=10):
    """The mean score of a loaded player, through its public interface."""
    total = 0
    for seed in range(games):
        obs, _ = env.reset(seed=seed)
        player.reset()
        over = False
        while not over:
            obs, reward, terminated, truncated, _ = env.step(player.act(obs))
            total, over = total + reward, terminated or truncated
    return total / games
