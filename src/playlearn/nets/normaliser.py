"""Features in any units, brought to a mean of 0 and a deviation of 1."""

import math

import torch
from torch import Tensor, nn

from playlearn.core.game import Spec
from playlearn.nets.settings import NetSettings

_LIMIT = 5.0


class Normaliser(nn.Module):
    """Its statistics are buffers, so they are saved with the policy and frozen in play.

    Bytes pass through unchanged, and a picture among floats is only scaled.
    """

    count: Tensor
    mean: Tensor
    variance: Tensor
    scale: Tensor

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__()
        size = math.prod(spec.shape) if spec.dtype == "float32" else 0
        self._numbers = max(0, size - math.prod(spec.picture or (0,)))
        self._learns = settings.normalise and size > 0
        self.register_buffer("count", torch.zeros(1, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", torch.zeros(self._numbers, dtype=torch.float64))
        self.register_buffer("scale", torch.ones(size))
        self.scale[self._numbers :] = 1 / 255

    def forward(self, obs: Tensor) -> Tensor:
        if not self._numbers:
            return obs
        scaled = (obs - self.mean).mul_(self.scale)
        return scaled.clamp_(-_LIMIT, _LIMIT) if self._learns else scaled

    def learn(self, obs: Tensor) -> None:
        """Add a batch to all that came before."""
        if not self._learns:
            return
        rows, mean = obs.flatten(1)[:, : self._numbers].double(), self.mean[: self._numbers]
        self.count += len(rows)
        share, offsets = len(rows) / self.count.item(), rows - mean
        shift = share * offsets.mean(0)
        self.variance.lerp_(offsets.square().mean(0), share).sub_(shift.square()).clamp_(min=0)
        mean += shift
        self.scale[: self._numbers] = (self.variance + 1e-8 + 1e-12 * mean.square()).rsqrt()
