"""What the agents that learn from replay share: its settings, and slow copies of a network."""

import copy
from typing import Annotated, Generic, TypeVar

from msgspec import Meta
from torch import Tensor, nn

from playlearn.agents.optimiser import OptimiserSettings
from playlearn.core.settings import Share, Size, Whole
from playlearn.nets.flat import flatten_parameters

Blend = Annotated[float, Meta(gt=0, le=1)]
UPDATES_PER_NORMALISING = 8

N = TypeVar("N", bound=nn.Module)


class ReplaySettings(OptimiserSettings, frozen=True):
    discount: Share = 0.98
    n_step: Annotated[int, Meta(ge=1, le=100)] = 4
    target_blend: Blend = 0.2
    average_blend: Blend = 0.005
    replay: Annotated[int, Meta(ge=100, le=10**12)] = 500_000
    warmup: Whole = 2_000
    batch: Size = 256
    steps_per_update: Annotated[float, Meta(ge=0.01, le=1e6)] = 16.0

    def updates_due(self, env_steps: int) -> float:
        return (env_steps - self.warmup) // self.steps_per_update

    def average_share(self, updates: int) -> float:
        """The policy is a running average of the weights, which plays more steadily than the last.

        The second term forgets the random first weights quickly.
        """
        return max(self.average_blend, 8 / (7 + updates))


class Follower(Generic[N]):
    """A copy of a network that shares nothing with it and moves only when told."""

    def __init__(self, leader: N) -> None:
        self.network: N = copy.deepcopy(leader).requires_grad_(False)
        self.weights = flatten_parameters(self.network)

    def follow(self, weights: Tensor, share: float) -> None:
        self.weights.lerp_(weights, share)
