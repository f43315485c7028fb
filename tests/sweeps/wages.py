"""A game whose score is known from its options, whatever the agent does."""

import os
from pathlib import Path

import gymnasium
import numpy as np

LENGTH = 4
GAME = f"gym:{__name__}:Wages-v0"
QUICK = {"copies": 2, "net.hidden": [4], "eval.episodes": 1, "eval.final_episodes": 1}


class Wages(gymnasium.Env):
    """In its second game it raises while `trap` exists, and takes the process down with `mine`."""

    observation_space = gymnasium.spaces.Box(0, 1, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, pay=1.0, trap="", mine=""):
        self.pay, self.trap, self.mine, self.steps = pay, trap, mine, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        if self.steps > LENGTH and self.trap and Path(self.trap).exists():
            raise ValueError("trapped")
        if self.steps > LENGTH and self.mine and Path(self.mine).exists():
            Path(self.mine).unlink()
            os._exit(9)
        return np.zeros(1, np.float32), self.pay, self.steps % LENGTH == 0, False, {}


if "Wages-v0" not in gymnasium.registry:
    gymnasium.register("Wages-v0", f"{__name__}:Wages")
