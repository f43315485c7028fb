"""Networks: an encoder with a head that gives values or actions."""

import math
from abc import ABC, abstractmethod

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn

from playlearn.core.controls import Controls
from playlearn.core.game import Array, Spec
from playlearn.nets.encoders import Encoder, as_function, linear
from playlearn.nets.settings import NetSettings

_IMPOSSIBLE = -1e9
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Headed(nn.Module):
    """The head starts small, so that the first values and preferences are close to zero."""

    def __init__(self, spec: Spec, settings: NetSettings, outputs: int, extra: int = 0) -> None:
        super().__init__()
        self.encoder = Encoder(spec, settings, extra)
        self.head = linear(self.encoder.width, outputs, settings)
        with torch.no_grad():
            if settings.init == "uniform":
                self.head.weight.mul_(0.1)
            if settings.bias != "none":
                self.head.bias.zero_()
        self.encode, self.read = self.encoder.forward, as_function(self.head)

    def outputs(self, obs: Tensor, bfloat16: bool = False, extra: Tensor | None = None) -> Tensor:
        return self.read(self.encode(obs, bfloat16, extra))


class Playing(Headed, ABC):
    """A network that can be a policy."""

    @abstractmethod
    def best(self, obs: Tensor) -> Tensor:
        """The action that it thinks best for each observation."""

    def ratings(self, obs: Tensor) -> Tensor:
        """[batch, choices, options], whose highest are `best`. Dials have none."""
        raise TypeError(f"{type(self).__name__} makes no choices.")


class QNetwork(Playing):
    """Observations [batch, ...] to action values [batch, actions].

    With `dueling` (Wang et al. 2016) the head gives a state value and centred advantages.
    """

    def __init__(self, spec: Spec, settings: NetSettings, dueling: bool) -> None:
        actions = spec.controls.count
        super().__init__(spec, settings, actions + dueling)
        self._dueling = dueling

    def forward(self, obs: Tensor, bfloat16: bool = False) -> Tensor:
        outputs = self.outputs(obs, bfloat16)
        if not self._dueling:
            return outputs
        advantages = outputs[:, :-1]
        return advantages + (outputs[:, -1:] - advantages.mean(1, keepdim=True))

    def best(self, obs: Tensor) -> Tensor:
        outputs = self.outputs(obs)
        return (outputs[:, :-1] if self._dueling else outputs).argmax(1)

    def ratings(self, obs: Tensor) -> Tensor:
        return self.forward(obs)[:, None]


class Scorer(Playing):
    """Rows [batch, offers, features] to a score for each, by the same weights."""

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__(spec._replace(shape=(1, spec.shape[1])), settings, 1)

    def forward(self, obs: Tensor, bfloat16: bool = False) -> Tensor:
        return self.outputs(obs.flatten(0, 1), bfloat16).view(obs.shape[:2])

    def best(self, obs: Tensor) -> Tensor:
        return self.forward(obs).argmax(1)

    def ratings(self, obs: Tensor) -> Tensor:
        return self.forward(obs)[:, None]


class Steering(Playing):
    """Observations to dials from -1 to 1."""

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__(spec, settings, spec.controls.dials)

    def best(self, obs: Tensor) -> Tensor:
        return self.outputs(obs).tanh()


class Critic(Headed):
    """Observations, and actions if it takes `dials`, to values [batch]."""

    def __init__(self, spec: Spec, settings: NetSettings, dials: int = 0) -> None:
        super().__init__(spec, settings, 1, dials)

    def forward(self, obs: Tensor, bfloat16: bool = False, action: Tensor | None = None) -> Tensor:
        return self.outputs(obs, bfloat16, action).squeeze(1)


class Chances(Playing, ABC):
    """A random policy. Its methods read the head's `outputs`."""

    @abstractmethod
    def sample(self, outputs: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Actions, and the log of each one's chance."""

    @abstractmethod
    def judge(self, outputs: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        """The log of each action's chance, and the mean entropy."""


class Gaussian(Chances):
    """Dials with a mean that depends on the observation and a learnt spread that does not."""

    def __init__(self, spec: Spec, settings: NetSettings, spread: float) -> None:
        super().__init__(spec, settings, spec.controls.dials)
        self.log_spread = nn.Parameter(torch.full((spec.controls.dials,), math.log(spread)))

    def best(self, obs: Tensor) -> Tensor:
        return self.outputs(obs).clamp(-1, 1)

    def sample(self, outputs: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Not clipped, since the chance of a clipped action is not the density there."""
        log_spread = self.log_spread.numpy(force=True)
        noise = rng.standard_normal(outputs.shape, np.float32)
        log_chance = -(noise**2 / 2 + log_spread + _LOG_ROOT_TWO_PI).sum(1)
        return outputs + np.exp(log_spread) * noise, log_chance

    def judge(self, outputs: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        assert outputs.shape == action.shape
        dials = action.shape[1]
        log_width = self.log_spread.sum() + dials * _LOG_ROOT_TWO_PI
        distance = ((action - outputs) / self.log_spread.exp()).square().sum(1)
        return -0.5 * distance - log_width, log_width + dials / 2


class Categorical(Chances):
    """Separate choices. A choice of two has one output, whose sigmoid is the first's chance."""

    _picks: Tensor
    _offsets: Tensor

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        self._controls = spec.controls
        outputs, places, floors = _logit_places(spec.controls)
        super().__init__(spec, settings, outputs)
        self._places, self._floors = places, floors
        self.register_buffer("_picks", torch.tensor(places.ravel() + 1), persistent=False)
        self.register_buffer("_offsets", torch.tensor(floors), persistent=False)
        self._plain = floors.size == outputs
        self._binary = set(spec.controls.choices) == {2}

    def logits(self, outputs: Tensor) -> Tensor:
        """[batch, choices, options]. Choices with fewer options are padded with impossible ones."""
        if self._plain:
            return outputs.view(-1, *self._places.shape)
        picked = nn.functional.pad(outputs, (1, 0)).index_select(1, self._picks)
        return picked.view(-1, *self._places.shape) + self._offsets

    def best(self, obs: Tensor) -> Tensor:
        outputs = self.outputs(obs)
        best = (outputs < 0).long() if self._binary else self.logits(outputs).argmax(2)
        return best.view(-1, *self._controls.shape)

    def ratings(self, obs: Tensor) -> Tensor:
        return self.logits(self.outputs(obs))

    def sample(self, outputs: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        shares = rng.random((len(outputs), len(self._places)))
        drawn, log_chance = _draw(outputs, self._places, self._floors, shares)
        return drawn.reshape(-1, *self._controls.shape), log_chance

    def judge(self, outputs: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        # The batch goes last, since a softmax along a few neighbouring values is very slow.
        logs = self.logits(outputs).permute(1, 2, 0).contiguous().log_softmax(1)
        taken = logs.gather(1, action.reshape(len(outputs), -1).T[:, None])
        return taken.sum((0, 1)), (logs.exp() * logs).sum() / -len(outputs)


def _logit_places(controls: Controls) -> tuple[int, Array, Array]:
    """The number of outputs, which one is each logit, and the fixed logit where that is -1."""
    shape = len(controls.choices), max(controls.choices)
    places, floors = np.full(shape, -1), np.full(shape, _IMPOSSIBLE, np.float32)
    outputs = 0
    for choice, options in enumerate(controls.choices):
        free = 1 if options == 2 else options
        places[choice, :free], floors[choice, :options] = outputs + np.arange(free), 0
        outputs += free
    return outputs, places, floors


@njit(cache=True)
def _draw(outputs: Array, places: Array, floors: Array, shares: Array) -> tuple[Array, Array]:
    drawn, log_chance = np.zeros(shares.shape, np.int64), np.zeros(len(shares), np.float32)
    weights = np.empty(places.shape[1], np.float32)
    for row in range(len(outputs)):
        for choice in range(len(places)):
            highest, total = -np.inf, 0.0
            for option, place in enumerate(places[choice]):
                weights[option] = floors[choice, option] if place < 0 else outputs[row, place]
                highest = max(highest, weights[option])
            for option in range(len(weights)):
                weights[option] = math.exp(weights[option] - highest)
                total += weights[option]
            left = shares[row, choice] * total
            for option, weight in enumerate(weights):
                if weight > 0 and left >= 0:
                    drawn[row, choice] = option
                left -= weight
            log_chance[row] += math.log(weights[drawn[row, choice]] / total)
    return drawn, log_chance


def chances(spec: Spec, settings: NetSettings, spread: float) -> Chances:
    return Gaussian(spec, settings, spread) if spec.controls.dials else Categorical(spec, settings)
