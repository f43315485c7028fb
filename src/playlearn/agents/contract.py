"""The one agent contract."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from playlearn.agents.parts import Part, restore, state_of
from playlearn.agents.replay import Replay
from playlearn.agents.rewards import RewardSettings, RewardUnit
from playlearn.core.controls import ControlKind
from playlearn.core.game import Array, Spec, State, Step
from playlearn.nets.devices import sender
from playlearn.nets.heads import Chances, Playing
from playlearn.nets.normaliser import Normaliser
from playlearn.nets.settings import Hardware, NetSettings
from playlearn.nets.weights import weights_of


class Situation(NamedTuple):
    """What every agent is built with, beside its own settings."""

    spec: Spec
    copies: int
    net: NetSettings
    rewards: RewardSettings
    hardware: Hardware
    rng: np.random.Generator


class Strategy(nn.Module):
    """All of an agent that play needs: encoded observations to the best actions."""

    def __init__(self, normaliser: Normaliser, network: Playing) -> None:
        super().__init__()
        self.normaliser, self.network = normaliser, network

    def forward(self, obs: Tensor) -> Tensor:
        return self.network.best(self.normaliser.forward(obs))

    def sample(self, obs: Tensor, rng: np.random.Generator) -> Array:
        assert isinstance(self.network, Chances)
        outputs = self.network.outputs(self.normaliser.forward(obs))
        actions, _ = self.network.sample(outputs.numpy(), rng)
        return actions.clip(-1, 1) if actions.dtype.kind == "f" else actions


class Agent(ABC):
    """`progress` is the share of the budget spent, from 0 to 1. Schedules follow it."""

    plays: ClassVar[tuple[ControlKind, ...]]
    learns_in_bursts: ClassVar[bool] = False
    """Whether the games must wait for its updates, so that each may as well use every core."""

    replay: Replay

    def __init__(self, settings: Any, situation: Situation) -> None:
        self.discount: float = settings.discount
        self._rng, self._rewards, self._hardware = (
            situation.rng,
            situation.rewards,
            situation.hardware,
        )
        self._bfloat16 = situation.hardware.precision == "bfloat16"
        self._tensor = sender(situation.hardware.device)
        self._normaliser = Normaliser(situation.spec, situation.net).to(situation.hardware.device)
        self._unit = RewardUnit(situation.rewards, self.discount, situation.copies)
        self.updates = self._env_steps = 0
        self._sums: dict[str, list[float]] = {}

    @staticmethod
    @abstractmethod
    def network(spec: Spec, net: NetSettings, settings: Any) -> Playing:
        """A new network of the kind that plays."""

    def begin(self, obs: Array) -> None:
        """Every copy starts an episode."""
        self.replay.begin(obs)

    @abstractmethod
    def act(self, obs: Array, progress: float) -> Array: ...

    def observe(self, actions: Array, step: Step) -> None:
        """Take in an encoded step, whose `final_obs` is what every copy reached."""
        reward, terminal = self.last_feedback = self._rewards.feedback(step)
        ended = step.ended
        self._unit.add(reward, ended)
        self._remember(actions, reward, terminal, ended, step)
        self._env_steps += len(actions)

    @abstractmethod
    def _remember(
        self, actions: Array, reward: Array, terminal: Array, ended: Array, step: Step
    ) -> None: ...

    @abstractmethod
    def update(self, progress: float) -> None:
        """Learn from what has been observed. The games may be stepping meanwhile."""

    def adopt_transitions(self, other: "Agent") -> None:
        """Learn from what `other` has kept, which must have the form that this agent keeps."""
        self.replay = other.replay
        self._unit.load_state_dict(other._unit.state_dict())

    def rehearse(self, steps: int) -> None:
        """Allow the updates that this many new steps would."""
        self._env_steps += steps

    def values(self, obs: Array) -> Array | None:
        """The discounted return that it expects from each observation, if it has a view."""
        with torch.inference_mode():
            values = self._values(self._inputs(obs))
        return None if values is None else self._unit.size * values.numpy(force=True)

    @abstractmethod
    def _values(self, inputs: Tensor) -> Tensor | None: ...

    def _inputs(self, obs: Array) -> Tensor:
        return self._normaliser.forward(self._tensor(obs))

    def policy_weights(self) -> dict[str, Array]:
        """A copy of the weights of its `Strategy`."""
        return weights_of(Strategy(self._normaliser, self._player()))

    @abstractmethod
    def _player(self) -> Playing:
        """The network to play with, checked to be finite."""

    def _note(self, **statistics: float) -> None:
        for name, value in statistics.items():
            sums = self._sums.setdefault(name, [0.0, 0])
            sums[0] += value
            sums[1] += 1

    def drain_statistics(self) -> dict[str, float]:
        """Means since the last call, for the log."""
        sums, self._sums = self._sums, {}
        return {name: total / count for name, (total, count) in sums.items()}

    @abstractmethod
    def _parts(self) -> Mapping[str, Part]:
        """Whatever else changes in training."""

    def _all_parts(self) -> dict[str, Part]:
        shared: dict[str, Part] = {"replay": self.replay, "normaliser": self._normaliser}
        return shared | {"unit": self._unit, "rng": self._rng, **self._parts()}

    def state_dict(self) -> State:
        counters = [self.updates, self._env_steps, self._sums]
        return state_of(self._all_parts()) | {"counters": counters}

    def load_state_dict(self, state: State) -> None:
        restore(self._all_parts(), state)
        self.updates, self._env_steps, self._sums = state["counters"]
