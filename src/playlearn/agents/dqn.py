"""DQN (Mnih et al. 2015), with its usual extensions as settings."""

from typing import Annotated, Literal

import torch
from msgspec import Meta
from torch import Tensor, nn

from playlearn.agents.contract import Agent, Situation
from playlearn.agents.exploration import Explorer
from playlearn.agents.optimiser import Optimiser, between
from playlearn.agents.parts import Part
from playlearn.agents.replay import Replay, Sample
from playlearn.agents.replaying import UPDATES_PER_NORMALISING, Follower, ReplaySettings
from playlearn.agents.returns import q_targets
from playlearn.core.game import Array, Spec, Step
from playlearn.core.settings import Count, NonNegative, Positive, Share, Size
from playlearn.nets.heads import QNetwork
from playlearn.nets.runtime import dropping, seeded
from playlearn.nets.settings import NetSettings

_LOSSES = {"huber": nn.functional.smooth_l1_loss, "squared": nn.functional.mse_loss}


class DQNSettings(ReplaySettings, frozen=True):
    weight_decay: NonNegative = 0.1
    loss: Literal["huber", "squared"] = "huber"
    double: bool = False
    dueling: bool = True
    advantage: Annotated[float, Meta(ge=0, lt=1)] = 0.8
    advantage_limit: Positive = 10.0
    target_interval: Count = 1
    priority: Share = 0.0
    priority_correction: Share = 0.4

    epsilon_start: Share = 1.0
    epsilon_end: Share = 0.01
    epsilon_delay: Share = 0.0
    epsilon_share: Share = 0.04
    longest_hold: Size = 50

    def epsilon(self, progress: float) -> float:
        elapsed = max(0.0, progress - self.epsilon_delay)
        fallen = min(1.0, elapsed / self.epsilon_share) if self.epsilon_share else 1.0
        return between(self.epsilon_start, self.epsilon_end, fallen)


class DQN(Agent):
    plays = ("discrete",)

    @staticmethod
    def network(spec: Spec, net: NetSettings, settings: DQNSettings) -> QNetwork:
        return QNetwork(spec, net, settings.dueling)

    def __init__(self, settings: DQNSettings, situation: Situation) -> None:
        super().__init__(settings, situation)
        spec, copies, net, _, hardware, rng = situation
        self._settings, self._dropout = settings, net.dropout
        self.replay = Replay(spec, copies, settings.replay, settings.priority, "dqn.replay")
        with seeded(rng):
            self.online = self.network(spec, net, settings).to(hardware.device).eval()
        self.target, self._average = Follower(self.online), Follower(self.online)
        self._optimiser = Optimiser(self.online, settings, hardware.precision)
        self._explorer = Explorer(spec.controls.count, copies, settings.longest_hold, rng)

    def act(self, obs: Array, progress: float) -> Array:
        epsilon = self._settings.epsilon(progress)
        self._note(epsilon=epsilon)
        with torch.inference_mode():
            greedy = self.online.best(self._inputs(obs)).numpy(force=True)
        return self._explorer.explore(greedy, epsilon)

    def _remember(
        self, actions: Array, reward: Array, terminal: Array, ended: Array, step: Step
    ) -> None:
        self.replay.add(actions, reward, terminal, step.final_obs, ended, step.obs)
        self._explorer.release(ended)

    def update(self, progress: float) -> None:
        settings, weights = self._settings, self._optimiser.weights
        while self.updates < settings.updates_due(self._env_steps):
            sample = self.replay.sample(settings.batch, settings.n_step, self.discount, self._rng)
            if self.updates % UPDATES_PER_NORMALISING == 0:
                self._normaliser.learn(self._tensor(sample.obs))
            self._note(loss=self._optimiser.step(self._loss(sample, progress), progress))
            self.updates += 1
            if self.updates % settings.target_interval == 0:
                self.target.follow(weights, settings.target_blend)
            self._average.follow(weights, settings.average_share(self.updates))

    def _loss(self, sample: Sample, progress: float) -> Tensor:
        settings, bfloat16, unit = self._settings, self._bfloat16, self._unit.size
        reward, discount = self._tensor(sample.reward / unit), self._tensor(sample.discount)
        with dropping(self.online, self._dropout, self._rng):
            values = self.online.forward(self._inputs(sample.obs), bfloat16)
        taken = values.gather(1, self._tensor(sample.action[:, None])).squeeze(1)
        with torch.no_grad():
            next_inputs = self._inputs(sample.next_obs)
            next_values = self.target.network.forward(next_inputs, bfloat16)
            next_choices = self.online(next_inputs, bfloat16) if settings.double else next_values
            # Advantage learning (Bellemare et al. 2016) widens the gaps between actions.
            shortfall = (values.amax(1) - taken).clamp(max=settings.advantage_limit)
            shortfall *= settings.advantage
            targets = q_targets(reward, discount, next_values, next_choices, shortfall)
        losses = _LOSSES[settings.loss](taken, targets, reduction="none")
        predicted = taken.numpy(force=True)
        self._note(value=unit * float(predicted.mean()))
        if settings.priority and losses.isfinite().all():
            correction = between(settings.priority_correction, 1, progress)
            losses = losses * self._tensor(self.replay.weights(sample.row, correction))
            self.replay.reprioritise(sample.row, predicted - targets.numpy(force=True))
        loss: Tensor = losses.mean()
        return loss

    def _values(self, inputs: Tensor) -> Tensor:
        return self.online.forward(inputs).amax(1)

    def _player(self) -> QNetwork:
        self._optimiser.require_finite()
        return self._average.network

    def _parts(self) -> dict[str, Part]:
        return {
            "optimiser": self._optimiser,
            "target": self.target.weights,
            "average": self._average.weights,
            "explorer": self._explorer,
        }
