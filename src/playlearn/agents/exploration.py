"""How agents that learn from replay try other actions than their best."""

import numpy as np
from numpy.typing import NDArray

from playlearn.core.game import State


class Explorer:
    """Random actions held for a while (Dabney et al. 2021), which reach further than dithering.

    A hold lasts n steps with a chance that falls as 1 / n**2, up to `longest_hold`.
    """

    def __init__(
        self, actions: int, copies: int, longest_hold: int, rng: np.random.Generator
    ) -> None:
        self._actions, self._rng = actions, rng
        lengths = np.arange(1, longest_hold + 1)
        chances = lengths**-2.0 / np.sum(lengths**-2.0)
        self._cumulative = np.cumsum(chances)
        self._mean_hold = float(chances @ lengths)
        self._held = np.zeros(copies, np.int64)
        self._steps_left = np.zeros(copies, np.int64)

    def explore(self, greedy: NDArray[np.int64], epsilon: float) -> NDArray[np.int64]:
        """`greedy` with random actions in its place for `epsilon` of all steps."""
        start_chance = epsilon / (epsilon + (1 - epsilon) * self._mean_hold)
        starting = (self._rng.random(len(greedy)) < start_chance) & (self._steps_left == 0)
        if count := np.count_nonzero(starting):
            self._held[starting] = self._rng.integers(self._actions, size=count)
            self._steps_left[starting] = 1 + self._cumulative.searchsorted(self._rng.random(count))
        holding = self._steps_left > 0
        self._steps_left -= holding
        return np.where(holding, self._held, greedy)

    def release(self, ended: NDArray[np.bool_]) -> None:
        self._steps_left[ended] = 0

    def state_dict(self) -> State:
        return {"held": self._held, "steps_left": self._steps_left}

    def load_state_dict(self, state: State) -> None:
        self._held, self._steps_left = state["held"], state["steps_left"]


class Noise:
    """Ornstein-Uhlenbeck noise, which is pulled back to zero at `pull`. A pull of 1 is Gaussian."""

    def __init__(self, copies: int, dials: int, pull: float, rng: np.random.Generator) -> None:
        self._level, self._pull, self._rng = np.zeros((copies, dials), np.float32), pull, rng

    def draw(self, spread: float) -> NDArray[np.float32]:
        self._level *= 1 - self._pull
        self._level += spread * self._rng.standard_normal(self._level.shape, np.float32)
        return self._level

    def release(self, ended: NDArray[np.bool_]) -> None:
        self._level[ended] = 0

    def state_dict(self) -> State:
        return {"level": self._level}

    def load_state_dict(self, state: State) -> None:
        self._level = state["level"]
