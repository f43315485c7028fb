"""REINFORCE (Williams 1992): one step along the policy gradient for each batch of whole returns."""

from torch import Tensor

from playlearn.agents.contract import Situation
from playlearn.agents.on_policy import OnPolicy, OnPolicySettings
from playlearn.agents.rollout import Lessons
from playlearn.core.settings import Positive


class ReinforceSettings(OnPolicySettings, frozen=True):
    rate: Positive = 3e-3


class Reinforce(OnPolicy):
    """The critic, if any, is only a baseline, and stands in for what a time limit cuts off."""

    section = "reinforce"

    def __init__(self, settings: ReinforceSettings, situation: Situation) -> None:
        super().__init__(settings, situation, trace=1.0, whole_returns=True)

    def loss(self, inputs: Tensor, action: Tensor, advantage: Tensor, returns: Tensor) -> Tensor:
        log_chance, others = self._assess(inputs, action, returns)
        assert log_chance.shape == advantage.shape
        return others - (advantage * log_chance).mean()

    def _learn(self, lessons: Lessons, advantage: Tensor, returns: Tensor, progress: float) -> None:
        inputs, action = self._inputs(lessons.obs), self._tensor(lessons.action)
        self._descend(self.loss(inputs, action, advantage, returns), progress)
