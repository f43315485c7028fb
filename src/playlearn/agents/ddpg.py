"""DDPG (Lillicrap et al. 2016), with the changes of TD3 (Fujimoto et al. 2018) as settings."""

from typing import Annotated, Literal

import msgspec
import numpy as np
import torch
from msgspec import Meta
from torch import Tensor, nn

from playlearn.agents.contract import Agent, Situation
from playlearn.agents.exploration import Noise
from playlearn.agents.optimiser import Method, Optimiser
from playlearn.agents.parts import Part
from playlearn.agents.replay import Replay, Sample
from playlearn.agents.replaying import UPDATES_PER_NORMALISING, Blend, Follower, ReplaySettings
from playlearn.core.game import Array, Spec, Step
from playlearn.core.settings import NonNegative, Positive, Share, Size, Whole
from playlearn.nets.heads import Critic, Steering
from playlearn.nets.runtime import dropping, seeded
from playlearn.nets.settings import NetSettings


class DDPGSettings(ReplaySettings, frozen=True):
    discount: Share = 0.993
    n_step: Annotated[int, Meta(ge=1, le=100)] = 5
    target_blend: Blend = 0.1
    average_blend: Blend = 0.05
    batch: Size = 128
    optimiser: Method = "soap"
    warmup: Whole = 1_000
    rate: Positive = 3e-3
    actor_rate: Positive = 3e-3
    saturation_cost: NonNegative = 1e-3

    shared_encoder: bool = False

    twin: bool = False
    delay: Size = 1
    smoothing: NonNegative = 0.0
    smoothing_limit: NonNegative = 0.5

    noise: Literal["gaussian", "ou"] = "gaussian"
    noise_spread: NonNegative = 0.3
    noise_pull: Blend = 0.15


class TD3Settings(DDPGSettings, frozen=True):
    twin: bool = True
    delay: Size = 2
    smoothing: NonNegative = 0.1


class DDPG(Agent):
    plays = ("continuous",)

    @staticmethod
    def network(spec: Spec, net: NetSettings, settings: DDPGSettings) -> Steering:
        return Steering(spec, net)

    def __init__(self, settings: DDPGSettings, situation: Situation) -> None:
        super().__init__(settings, situation)
        spec, copies, net, _, hardware, rng = situation
        self._settings, self._controls, self._dropout = settings, spec.controls, net.dropout
        section = "td3" if isinstance(settings, TD3Settings) else "ddpg"
        self.replay = Replay(spec, copies, settings.replay, setting=f"{section}.replay")
        dials = spec.controls.dials
        with seeded(rng):
            self.actor = self.network(spec, net, settings).to(hardware.device).eval()
            if settings.shared_encoder:
                spec = Spec((1, self.actor.encoder.seen_width), "float32", spec.controls)
            critics = [Critic(spec, net, dials) for _ in range(1 + settings.twin)]
        self.critics = nn.ModuleList(critics).to(hardware.device).eval()
        self._target_actor, self._average = Follower(self.actor), Follower(self.actor)
        self._target_critics = Follower(self.critics)
        actor_settings = msgspec.structs.replace(settings, rate=settings.actor_rate)
        self._actor_optimiser = Optimiser(self.actor, actor_settings, hardware.precision)
        self._critic_optimiser = Optimiser(self.critics, settings, hardware.precision)
        self._noise = Noise(
            copies, dials, settings.noise_pull if settings.noise == "ou" else 1, rng
        )

    def act(self, obs: Array, progress: float) -> Array:
        if self._env_steps < self._settings.warmup:
            return self._controls.random(len(obs), self._rng)
        with torch.inference_mode():
            best: Array = self.actor.best(self._inputs(obs)).numpy(force=True)
        noisy: Array = best + self._noise.draw(self._settings.noise_spread)
        return noisy.clip(-1, 1)

    def _remember(
        self, actions: Array, reward: Array, terminal: Array, ended: Array, step: Step
    ) -> None:
        self.replay.add(actions, reward, terminal, step.final_obs, ended, step.obs)
        self._noise.release(ended)

    def update(self, progress: float) -> None:
        settings = self._settings
        actor_weights, critic_weights = (
            self._actor_optimiser.weights,
            self._critic_optimiser.weights,
        )
        while self.updates < settings.updates_due(self._env_steps):
            sample = self.replay.sample(settings.batch, settings.n_step, self.discount, self._rng)
            if self.updates % UPDATES_PER_NORMALISING == 0:
                self._normaliser.learn(self._tensor(sample.obs))
            seen = self._see(self.actor, self._inputs(sample.obs))
            judged = seen.detach().requires_grad_() if settings.shared_encoder else None
            loss = self._loss(seen if judged is None else judged, sample)
            self._note(loss=self._critic_optimiser.step(loss, progress, judged))
            self.updates += 1
            if self.updates % settings.delay == 0:
                loss = self._actor_loss(seen)
                if judged is not None and judged.grad is not None:
                    # The actor owns the encoder, and passes the critics' gradient on to it.
                    loss = loss + (seen * judged.grad).sum()
                self._actor_optimiser.step(loss, progress)
                self._target_actor.follow(actor_weights, settings.target_blend)
                self._target_critics.follow(critic_weights, settings.target_blend)
                self._average.follow(actor_weights, settings.average_share(self.updates))

    def _see(self, actor: Steering, inputs: Tensor) -> Tensor:
        """What the critics read, and `_steer` too."""
        return actor.encoder.see(inputs) if self._settings.shared_encoder else inputs

    def _steer(self, actor: Steering, seen: Tensor) -> Tensor:
        if self._settings.shared_encoder:
            return actor.read(actor.encoder.think(seen))
        return actor.outputs(seen, self._bfloat16)

    def targets(self, sample: Sample) -> Tensor:
        """The return so far, plus the lower of the target critics' values from there."""
        settings, actor = self._settings, self._target_actor.network
        inputs = self._see(actor, self._inputs(sample.next_obs))
        action = self._steer(actor, inputs).tanh()
        if settings.smoothing:
            noise = settings.smoothing * self._rng.standard_normal(action.shape, np.float32)
            action += self._tensor(noise.clip(-settings.smoothing_limit, settings.smoothing_limit))
            action.clamp_(-1, 1)
        critics = self._target_critics.network
        values = [critic.forward(inputs, self._bfloat16, action) for critic in critics]
        reward = self._tensor(sample.reward / self._unit.size)
        assert reward.shape == values[0].shape
        return reward.addcmul(self._tensor(sample.discount), values[0].minimum(values[-1]))

    def _loss(self, inputs: Tensor, sample: Sample) -> Tensor:
        targets, action = self.targets(sample), self._tensor(sample.action)
        with dropping(self.critics, self._dropout, self._rng):
            values = torch.stack([c.forward(inputs, self._bfloat16, action) for c in self.critics])
        self._note(value=self._unit.size * float(values.numpy(force=True).mean()))
        return nn.functional.mse_loss(values, targets.expand_as(values))

    def _actor_loss(self, inputs: Tensor) -> Tensor:
        outputs = self._steer(self.actor, inputs)
        values: Tensor = self.critics[0].forward(inputs.detach(), self._bfloat16, outputs.tanh())
        # Far out on the tanh there is no gradient left to bring a dial back.
        return self._settings.saturation_cost * outputs.square().mean() - values.mean()

    def _values(self, inputs: Tensor) -> Tensor:
        values: Tensor = self.critics[0].forward(
            self._see(self.actor, inputs), action=self.actor.best(inputs)
        )
        return values

    def _player(self) -> Steering:
        self._actor_optimiser.require_finite()
        self._critic_optimiser.require_finite()
        return self._average.network

    def _parts(self) -> dict[str, Part]:
        return {
            "actor": self._actor_optimiser,
            "critics": self._critic_optimiser,
            "target_actor": self._target_actor.weights,
            "target_critics": self._target_critics.weights,
            "average": self._average.weights,
            "noise": self._noise,
        }
