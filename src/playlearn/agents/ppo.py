"""PPO (Schulman et al. 2017) with the clipped objective."""

from torch import Tensor

from playlearn.agents.contract import Situation
from playlearn.agents.on_policy import OnPolicy, OnPolicySettings
from playlearn.agents.returns import clipped_objective
from playlearn.agents.rollout import Lessons
from playlearn.core.settings import Count, Positive, Share, Size


class PPOSettings(OnPolicySettings, frozen=True):
    trace: Share = 0.95
    clip: Positive = 0.2
    epochs: Size = 3
    batch: Count = 256


class PPO(OnPolicy):
    """With no critic, advantages are whole returns."""

    section = "ppo"

    def __init__(self, settings: PPOSettings, situation: Situation) -> None:
        alone = settings.critic == "none"
        super().__init__(settings, situation, 1.0 if alone else settings.trace, whole_returns=alone)
        self._settings = settings

    def _learn(self, lessons: Lessons, advantage: Tensor, returns: Tensor, progress: float) -> None:
        settings, action = self._settings, self._tensor(lessons.action)
        log_chance_then = self._tensor(lessons.log_chance)
        columns = self._inputs(lessons.obs), action, returns, advantage, log_chance_then
        batches = max(1, round(len(action) / settings.batch))
        for _ in range(settings.epochs):
            for rows in self._tensor(self._rng.permutation(len(action))).tensor_split(batches):
                self._descend(
                    self._loss(*(part.index_select(0, rows) for part in columns)), progress
                )

    def _loss(
        self,
        inputs: Tensor,
        action: Tensor,
        returns: Tensor,
        advantage: Tensor,
        log_chance_then: Tensor,
    ) -> Tensor:
        log_chance, others = self._assess(inputs, action, returns)
        ratio = (log_chance - log_chance_then).clamp(max=10).exp()
        return others - clipped_objective(ratio, advantage, self._settings.clip).mean()
