"""DQN (Mnih et al. 2015), with its usual extensions as settings."""

import copy
import math
from typing import Annotated, Literal

import numpy as np
import psutil
import torch
from msgspec import Meta
from numpy.typing import NDArray
from torch import Tensor

from playlearn.agents.contract import RewardSettings
from playlearn.agents.exploration import Explorer
from playlearn.agents.optimiser import Optimiser
from playlearn.agents.replay import Replay, Sample, replay_bytes
from playlearn.agents.returns import q_targets
from playlearn.core.errors import RunError, UserError
from playlearn.core.game import Array, Spec, State, Step
from playlearn.core.settings import Count, NonNegative, Positive, Section, Share, Size, Whole
from playlearn.nets.encoders import Encoder
from playlearn.nets.flat import flatten_parameters
from playlearn.nets.heads import QNetwork
from playlearn.nets.runtime import seeded
from playlearn.nets.settings import NetSettings, Precision
from playlearn.nets.weights import weights_of

Steps = Annotated[int, Meta(ge=1, le=100)]
Blend = Annotated[float, Meta(gt=0, le=1)]


class DQNSettings(Section, frozen=True):
    discount: Share = 0.98
    n_step: Steps = 4
    double: bool = False
    dueling: bool = True
    advantage: Annotated[float, Meta(ge=0, lt=1)] = 0.8
    advantage_limit: Positive = 10.0
    target_blend: Blend = 0.2
    target_interval: Count = 1
    average_blend: Blend = 0.005

    replay: Annotated[int, Meta(ge=100, le=10**12)] = 500_000
    priority: Share = 0.0
    priority_correction: Share = 0.4
    warmup: Whole = 2_000
    batch: Size = 256
    steps_per_update: Annotated[float, Meta(ge=0.01, le=1e6)] = 16.0

    optimiser: Literal["soap", "adam"] = "adam"
    rate: Positive = 2e-3
    final_rate_share: Share = 0.05
    weight_decay: NonNegative = 0.1

    epsilon_start: Share = 1.0
    epsilon_end: Share = 0.01
    epsilon_share: Share = 0.04
    longest_hold: Size = 50


class DQN:
    @staticmethod
    def network(spec: Spec, net: NetSettings, settings: DQNSettings) -> QNetwork:
        return QNetwork(Encoder(spec, net), spec.actions, settings.dueling)

    def __init__(
        self,
        settings: DQNSettings,
        net: NetSettings,
        rewards: RewardSettings,
        spec: Spec,
        copies: int,
        precision: Precision,
        rng: np.random.Generator,
    ) -> None:
        _require_room(settings.replay, spec, copies)
        self._settings, self._rewards, self._rng = settings, rewards, rng
        self._bfloat16, self._dropout = precision == "bfloat16", net.dropout > 0
        with seeded(rng):
            self.online = self.network(spec, net, settings).eval()
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        # The policy is a running average of the weights, which plays more steadily than the last.
        self._average = copy.deepcopy(self.target)
        self._target_weights = flatten_parameters(self.target)
        self._average_weights = flatten_parameters(self._average)
        self._optimiser = Optimiser(
            self.online,
            settings.optimiser == "soap",
            settings.weight_decay,
            getattr(torch, precision),
        )
        self.replay = Replay(spec, copies, settings.replay, settings.priority)
        self._explorer = Explorer(spec.actions, copies, settings.longest_hold, rng)
        self.updates = 0
        self._env_steps = 0
        self._epsilon = settings.epsilon_start
        self._sums = np.zeros(3)

    def begin(self, obs: Array) -> None:
        self.replay.begin(obs)

    def act(self, obs: Array, progress: float) -> NDArray[np.int64]:
        settings = self._settings
        fallen = min(1.0, progress / settings.epsilon_share) if settings.epsilon_share else 1.0
        self._epsilon = _between(settings.epsilon_start, settings.epsilon_end, fallen)
        with torch.inference_mode():
            greedy = self.online(torch.from_numpy(obs)).numpy().argmax(1)
        return self._explorer.explore(greedy, self._epsilon)

    def observe(self, actions: NDArray[np.int64], step: Step) -> None:
        reward, terminal = self._rewards.feedback(step)
        ended = step.ended
        self.replay.add(actions, reward, terminal, step.final_obs, ended, step.obs)
        self._explorer.release(ended)
        self._env_steps += len(actions)

    def update(self, progress: float) -> None:
        settings = self._settings
        while self.updates < (self._env_steps - settings.warmup) // settings.steps_per_update:
            sample = self.replay.sample(
                settings.batch, settings.n_step, settings.discount, self._rng
            )
            loss = self._loss(sample, progress)
            self._optimiser.step(
                loss, settings.rate * _between(1, settings.final_rate_share, progress)
            )
            self.updates += 1
            weights = self._optimiser.weights
            if self.updates % settings.target_interval == 0:
                self._target_weights.lerp_(weights, settings.target_blend)
            # The second term forgets the random first weights quickly.
            self._average_weights.lerp_(
                weights, max(settings.average_blend, 8 / (7 + self.updates))
            )

    def _loss(self, sample: Sample, progress: float) -> Tensor:
        settings = self._settings
        obs, action, reward, discount, next_obs, _ = map(torch.from_numpy, sample)
        values = self._values_in_training(obs)
        taken = values.gather(1, action[:, None]).squeeze(1)
        with torch.no_grad():
            next_values = self.target(next_obs, self._bfloat16)
            next_choices = self.online(next_obs, self._bfloat16) if settings.double else next_values
            # Advantage learning (Bellemare et al. 2016) widens the gaps between actions.
            shortfall = settings.advantage * (values.amax(1) - taken).clamp(
                max=settings.advantage_limit
            )
            targets = q_targets(reward, discount, next_values, next_choices, shortfall)
        losses = torch.nn.functional.smooth_l1_loss(taken, targets, reduction="none")
        if settings.priority:
            correction = _between(settings.priority_correction, 1, progress)
            losses = losses * torch.from_numpy(self.replay.weights(sample.row, correction))
        loss = losses.mean()
        amount, predicted = loss.item(), taken.detach().numpy()
        if not math.isfinite(amount):
            raise RunError(
                f"The loss became {amount} at update {self.updates + 1:,}. A new run with a lower "
                "dqn.rate may avoid that."
            )
        if settings.priority:
            self.replay.reprioritise(sample.row, predicted - targets.numpy())
        self._sums += 1, amount, predicted.mean()
        return loss

    def _values_in_training(self, obs: Tensor) -> Tensor:
        if not self._dropout:
            return self.online.forward(obs, self._bfloat16)
        with seeded(self._rng):
            values = self.online.train().forward(obs, self._bfloat16)
        self.online.eval()
        return values

    def policy_weights(self) -> dict[str, Array]:
        if not self._optimiser.weights.isfinite().all():
            raise RunError(f"The weights stopped being finite at update {self.updates:,}.")
        return weights_of(self._average)

    def drain_statistics(self) -> dict[str, float]:
        count, loss, value = self._sums.tolist()
        self._sums[:] = 0
        means = {"loss": loss / count, "value": value / count} if count else {}
        return means | {"epsilon": self._epsilon}

    def _tensors(self) -> dict[str, Tensor]:
        own = {"target": self._target_weights, "average": self._average_weights}
        return self._optimiser.tensors() | own

    def state_dict(self) -> State:
        return {
            "tensors": {name: tensor.float().numpy() for name, tensor in self._tensors().items()},
            "replay": self.replay.state_dict(),
            "explorer": self._explorer.state_dict(),
            "rng": self._rng.bit_generator.state,
            "counters": [self.updates, self._env_steps],
            "sums": self._sums,
        }

    def load_state_dict(self, state: State) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.from_numpy(state["tensors"][name]).reshape(tensor.shape))
        self.replay.load_state_dict(state["replay"])
        self._explorer.load_state_dict(state["explorer"])
        self._rng.bit_generator.state = state["rng"]
        self.updates, self._env_steps = state["counters"]
        self._sums = state["sums"]


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _require_room(capacity: int, spec: Spec, copies: int) -> None:
    # Each copy's newest frames must outlast the others' writes, even if all episodes end at once.
    least = 4 * copies * (spec.shape[0] + 1)
    if capacity < least:
        raise UserError(f"dqn.replay must be at least {least} for {copies} copies of this game.")
    needed, free = replay_bytes(spec, capacity), psutil.virtual_memory().available
    if needed > 0.8 * free:
        fitting = int(0.5 * free / replay_bytes(spec, 1))
        raise UserError(
            f"A replay of {capacity:,} frames needs {needed / 2**30:.1f} GB of memory and "
            f"{free / 2**30:.1f} GB is free. "
            f"Free some, or train with --set dqn.replay={fitting} or less."
        )
