"""The one agent contract, and how a game's raw outcomes become what an agent learns from."""

from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from playlearn.agents.replay import Replay
from playlearn.core.game import Array, Stateful, Step
from playlearn.core.settings import NonNegative, Section


class RewardSettings(Section, frozen=True):
    scale: Literal["sign", "raw"] = "sign"
    life_penalty: NonNegative = 1.0
    death_penalty: NonNegative = 0.0

    def feedback(self, step: Step) -> tuple[Array, NDArray[np.bool_]]:
        """The reward to learn from, and where the future's value counts as zero.

        A time limit is not an end in this sense, but a lost life is.
        """
        reward = np.sign(step.reward) if self.scale == "sign" else step.reward
        penalty = self.life_penalty * step.life_lost + self.death_penalty * step.terminated
        return reward - penalty, step.terminated | step.life_lost


class Agent(Stateful, Protocol):
    """`progress` is the share of the budget spent, from 0 to 1. Schedules follow it."""

    replay: Replay
    updates: int

    def begin(self, obs: Array) -> None:
        """Every copy starts an episode."""

    def act(self, obs: Array, progress: float) -> NDArray[np.int64]: ...

    def observe(self, actions: NDArray[np.int64], step: Step) -> None:
        """Take in an encoded step, whose `final_obs` is what every copy reached."""

    def update(self, progress: float) -> None:
        """Learn from what has been observed. The games may be stepping meanwhile."""

    def policy_weights(self) -> dict[str, Array]:
        """A copy of the weights to play with."""

    def drain_statistics(self) -> dict[str, float]:
        """Means since the last call, for the log."""
