"""The duel as a Gymnasium environment. A point for each return, until the opponent misses."""

import random
from typing import Any

import gymnasium
import numpy as np
from rules import FRAMES_PER_DECISION, MOVES, PADDLE, PERSON, Rally


class Practice(gymnasium.Env[np.ndarray, int]):
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (6,))
    action_space = gymnasium.spaces.Discrete(len(MOVES))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.rng = random.Random(seed)
        self.rally = Rally(self.rng)
        return self.rally.features(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        rally, before = self.rally, self.rally.returns
        for _ in range(FRAMES_PER_DECISION):
            # The partner never misses, and hits with any part of its paddle.
            rally.paddles[PERSON] = rally.y + rally.dy + PADDLE * self.rng.uniform(-0.5, 0.5)
            rally.step(0, MOVES[action])
            if rally.winner is not None:
                break
        return rally.features(), float(rally.returns - before), rally.winner is not None, False, {}


gymnasium.register("Duel-v0", Practice, max_episode_steps=2000)
