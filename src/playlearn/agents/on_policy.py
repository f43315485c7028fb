"""What REINFORCE and PPO share: a random policy, an optional critic, and the steps just played."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

import torch
from msgspec import Meta
from torch import Tensor, nn

from playlearn.agents.contract import Agent, Situation
from playlearn.agents.optimiser import Method, Optimiser, OptimiserSettings, between
from playlearn.agents.parts import Part
from playlearn.agents.returns import standardised
from playlearn.agents.rollout import Lessons, Rollout, horizon
from playlearn.core.game import Array, Spec, Step
from playlearn.core.settings import NonNegative, Positive, Share
from playlearn.nets.encoders import linear
from playlearn.nets.heads import Chances, Critic, chances
from playlearn.nets.runtime import dropping, seeded, using_threads
from playlearn.nets.settings import NetSettings

_VALUES_AT_ONCE = 2048


class OnPolicySettings(OptimiserSettings, frozen=True):
    optimiser: Method = "soap"
    discount: Share = 0.99
    steps: Annotated[int, Meta(ge=1, le=10**7)] = 1024
    critic: Literal["separate", "shared", "none"] = "separate"
    value_weight: NonNegative = 0.5
    entropy_weight: NonNegative = 0.01
    sharpening: NonNegative = 0.0
    spread: Positive = 0.6
    play: Literal["best", "sampled"] = "best"


class OnPolicy(Agent):
    plays = ("discrete", "multi-discrete", "continuous")
    learns_in_bursts = True
    section: ClassVar[str]

    @staticmethod
    def network(spec: Spec, net: NetSettings, settings: OnPolicySettings) -> Chances:
        return chances(spec, net, settings.spread)

    def __init__(
        self, settings: OnPolicySettings, situation: Situation, trace: float, whole_returns: bool
    ) -> None:
        super().__init__(settings, situation)
        spec, copies, net, _, hardware, rng = situation
        self._shared, self._trace, self._dropout = settings, trace, net.dropout
        self._entropy_weight = settings.entropy_weight
        self._clips = spec.controls.dials > 0
        self._critic: nn.Module | None = None
        with seeded(rng):
            self.policy = self.network(spec, net, settings)
            if settings.critic == "separate":
                self._critic = Critic(spec, net)
            elif settings.critic == "shared":
                self._critic = linear(self.policy.encoder.width, 1, net)
        self._networks = nn.ModuleList(filter(None, (self.policy, self._critic)))
        self._networks.to(hardware.device).eval()
        self._optimiser = Optimiser(self._networks, settings, hardware.precision)
        steps = -(-settings.steps // copies)
        wait = horizon(self.discount) if whole_returns else 0
        self._rollout = Rollout(spec, copies, steps, wait, f"{self.section}.steps")
        self.replay = self._rollout.replay

    def begin(self, obs: Array) -> None:
        self._rollout.begin(obs)

    def act(self, obs: Array, progress: float) -> Array:
        with torch.inference_mode():
            outputs = self.policy.outputs(self._inputs(obs)).numpy(force=True)
        self._sampled, self._log_chance = self.policy.sample(outputs, self._rng)
        return self._sampled.clip(-1, 1) if self._clips else self._sampled

    def _remember(
        self, actions: Array, reward: Array, terminal: Array, ended: Array, step: Step
    ) -> None:
        self._rollout.add(self._sampled, self._log_chance, reward, terminal, ended, step)

    def update(self, progress: float) -> None:
        if not self._rollout.due:
            return
        with using_threads(self._hardware.threads):
            value_of = self._critic_values if self._critic else None
            lessons = self._rollout.take(value_of, self._unit.size, self.discount, self._trace)
            if not len(lessons.obs):
                return
            self._normaliser.learn(self._tensor(lessons.obs))
            if self._critic:
                self._note(value=self._unit.size * float(lessons.value.mean()))
            # Play takes the likeliest action, so training ends with a policy that nearly does too.
            bonus, cost = self._shared.entropy_weight, self._shared.sharpening
            self._entropy_weight = between(bonus, -cost, progress**2)
            advantage = self._tensor(standardised(lessons.advantage))
            returns = self._tensor(lessons.advantage + lessons.value)
            with dropping(self._networks, self._dropout, self._rng):
                self._learn(lessons, advantage, returns, progress)

    @abstractmethod
    def _learn(self, lessons: Lessons, advantage: Tensor, returns: Tensor, progress: float) -> None:
        """Improve the networks, through `_assess` and `_descend`."""

    def _assess(self, inputs: Tensor, action: Tensor, returns: Tensor) -> tuple[Tensor, Tensor]:
        """The log of each action's chance, and the critic's loss less the entropy's bonus."""
        settings = self._shared
        features = self.policy.encode(inputs, self._bfloat16)
        log_chance, entropy = self.policy.judge(self.policy.read(features), action)
        self._note(entropy=entropy.item())
        loss = -self._entropy_weight * (entropy if self._entropy_weight else entropy.detach())
        if (values := self._values(inputs, features)) is not None:
            assert values.shape == returns.shape == log_chance.shape
            loss = loss.add(nn.functional.mse_loss(values, returns), alpha=settings.value_weight)
        return log_chance, loss

    def _descend(self, loss: Tensor, progress: float) -> None:
        self._note(loss=self._optimiser.step(loss, progress))
        self.updates += 1

    def _values(self, inputs: Tensor, features: Tensor | None = None) -> Tensor | None:
        if isinstance(self._critic, nn.Linear):
            if features is None:
                features = self.policy.encode(inputs, self._bfloat16)
            return self._critic.forward(features).squeeze(1)
        return self._critic and self._critic.forward(inputs, self._bfloat16)  # type: ignore[return-value]

    def _critic_values(self, obs: Array) -> Array:
        with torch.inference_mode():
            pieces = map(self._values, self._inputs(obs).split(_VALUES_AT_ONCE))
            return torch.cat([piece for piece in pieces if piece is not None]).numpy(force=True)

    def _player(self) -> Chances:
        self._optimiser.require_finite()
        return self.policy

    def _parts(self) -> dict[str, Part]:
        return {"optimiser": self._optimiser, "rollout": self._rollout}
