"""Learns each offered shot's chance of leading to a win, and takes the likeliest."""

from typing import Annotated

import numpy as np
import torch
from msgspec import Meta
from torch import Tensor, nn

from playlearn.agents.contract import Agent, Situation
from playlearn.agents.optimiser import Method, Optimiser, between
from playlearn.agents.parts import Part
from playlearn.agents.replay import Replay, Sample
from playlearn.agents.replaying import Blend, Follower, ReplaySettings
from playlearn.core.game import Array, Spec, Step
from playlearn.core.settings import NonNegative, Positive, Share, Size
from playlearn.nets.heads import Scorer
from playlearn.nets.runtime import dropping, seeded
from playlearn.nets.settings import NetSettings


class AimSettings(ReplaySettings, frozen=True):
    discount: Share = 0.97
    n_step: Annotated[int, Meta(ge=1, le=100)] = 1
    replay: Annotated[int, Meta(ge=100, le=10**12)] = 1_000_000
    average_blend: Blend = 0.003
    warmup: Annotated[int, Meta(ge=100, le=10**12)] = 500
    batch: Size = 512
    steps_per_update: Annotated[float, Meta(ge=0.01, le=1e6)] = 32.0
    optimiser: Method = "soap"
    weight_decay: NonNegative = 0.2

    offers: Size = 48
    offers_in_play: Size = 768
    temperature_start: Positive = 1.0
    temperature_end: Positive = 0.4


class Aim(Agent):
    """An observation is a row for each offer. Only the row that was taken is kept.

    The target is SARSA's, from the averaged network, and must lie between 0 and 1.
    """

    plays = ("continuous",)

    @staticmethod
    def network(spec: Spec, net: NetSettings, settings: AimSettings) -> Scorer:
        return Scorer(spec, net)

    def __init__(self, settings: AimSettings, situation: Situation) -> None:
        super().__init__(settings, situation)
        spec, copies, net, _, hardware, rng = situation
        self._settings, self._dropout = settings, net.dropout
        one_row = spec._replace(shape=(1, spec.shape[1]))
        self.replay = Replay(one_row, copies, settings.replay, setting="aim.replay")
        with seeded(rng):
            self.online = self.network(spec, net, settings).to(hardware.device).eval()
        self._average = Follower(self.online)
        self._optimiser = Optimiser(self.online, settings, hardware.precision)
        # The last step's reward, terminal and ended, which wait for the next row to be taken.
        self._waiting = np.zeros((3, copies), np.float32)
        self._begun = np.zeros(1, bool)

    def begin(self, obs: Array) -> None:
        self._begun[0] = False

    def act(self, obs: Array, progress: float) -> Array:
        settings = self._settings
        with torch.inference_mode():
            odds = self.online.forward(self._tensor(obs), self._bfloat16).numpy(force=True)
        temperature = between(settings.temperature_start, settings.temperature_end, progress)
        choices: Array = (odds + temperature * self._rng.gumbel(size=odds.shape)).argmax(1)
        taken = obs[np.arange(len(obs)), choices, None]
        if self._begun[0]:
            reward, terminal, ended = self._waiting
            self.replay.add(choices, reward, terminal > 0, taken, ended > 0, taken)
        else:
            self.replay.begin(taken)
        self._begun[0] = True
        return choices

    def _remember(
        self, actions: Array, reward: Array, terminal: Array, ended: Array, step: Step
    ) -> None:
        # No row is taken from the last observation of a game, so a cut-off counts as an end.
        self._waiting[:] = reward, terminal | ended, ended

    def update(self, progress: float) -> None:
        settings = self._settings
        while self.updates < settings.updates_due(self._env_steps - self._waiting.shape[1]):
            sample = self.replay.sample(settings.batch, settings.n_step, self.discount, self._rng)
            self._note(loss=self._optimiser.step(self._loss(sample), progress))
            self.updates += 1
            self._average.follow(self._optimiser.weights, settings.average_share(self.updates))

    def _loss(self, sample: Sample) -> Tensor:
        targets, going_on = sample.reward.copy(), sample.discount > 0
        if going_on.any():
            rows = self._tensor(sample.next_obs[going_on])
            later = self._average.network.forward(rows, self._bfloat16).sigmoid()
            targets[going_on] += sample.discount[going_on] * later.numpy(force=True)[:, 0]
        with dropping(self.online, self._dropout, self._rng):
            odds = self.online.forward(self._tensor(sample.obs), self._bfloat16)[:, 0]
        return nn.functional.binary_cross_entropy_with_logits(
            odds, self._tensor(targets.clip(0, 1))
        )

    def _values(self, inputs: Tensor) -> Tensor:
        return self.online.forward(inputs).amax(1).sigmoid()

    def _player(self) -> Scorer:
        self._optimiser.require_finite()
        return self._average.network

    def _parts(self) -> dict[str, Part]:
        return {
            "optimiser": self._optimiser,
            "average": self._average.weights,
            "waiting": self._waiting,
            "begun": self._begun,
        }
