"""How a game's raw outcomes become what an agent learns from."""

import math
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.game import Array, State, Step
from playlearn.core.settings import NonNegative, Section


class RewardSettings(Section, frozen=True):
    scale: Literal["sign", "raw", "spread", "win"] = "sign"
    life_penalty: NonNegative = 1.0
    death_penalty: NonNegative = 0.0
    ends_return: bool = False

    def feedback(self, step: Step) -> tuple[Array, NDArray[np.bool_]]:
        """The reward to learn from, and where the future's value counts as zero.

        A time limit is not an end in this sense, but a lost life is.
        """
        reward = np.sign(step.reward) if self.scale == "sign" else step.reward
        if self.scale == "win":
            reward = 1.0 * (step.ended & (False if step.won is None else step.won))
        penalty = self.life_penalty * step.life_lost + self.death_penalty * step.terminated
        terminal = step.terminated | step.life_lost
        return reward - penalty, terminal | (reward != 0) if self.ends_return else terminal


class RewardUnit:
    """What a value of 1 in the networks stands for: the usual size of a discounted return.

    Rewards are stored as they came and divided when they are used, so old and new ones agree.
    """

    def __init__(self, settings: RewardSettings, discount: float, copies: int) -> None:
        self._learns, self._discount = settings.scale == "spread", discount
        self._returns, self._sums = np.zeros(copies), np.zeros(2)

    def add(self, reward: Array, ended: NDArray[np.bool_]) -> None:
        if self._learns:
            _accumulate(reward, ended, self._discount, self._returns, self._sums)

    @property
    def size(self) -> float:
        count, squares = self._sums.tolist()
        return math.sqrt(squares / count) if squares else 1.0

    def state_dict(self) -> State:
        return {"returns": self._returns, "sums": self._sums}

    def load_state_dict(self, state: State) -> None:
        self._returns, self._sums = state["returns"], state["sums"]


@njit(cache=True)
def _accumulate(reward: Array, ended: Array, discount: float, returns: Array, sums: Array) -> None:
    for copy in range(len(reward)):
        so_far = discount * returns[copy] + reward[copy]
        returns[copy] = 0 if ended[copy] else so_far
        # Leaving out zeros keeps a rare reward from becoming huge.
        sums[0] += abs(so_far) > 1e-3 * math.sqrt(sums[1] / max(1, sums[0]))
        sums[1] += so_far**2
