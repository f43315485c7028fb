"""Features in any units, brought to a mean of 0 and a deviation of 1."""

import math

import torch
from torch import Tensor, nn

from playlearn.core.game import Spec
from playlearn.core.tables import COLUMNS, PRESENT, X
from playlearn.nets.settings import NetSettings

_LIMIT = 5.0


class Normaliser(nn.Module):
    """Its statistics are buffers, so they are saved with the policy and frozen in play.

    Bytes pass through unchanged, and a picture among floats is only scaled. A table's columns
    are normalised over the objects that are present.
    """

    count: Tensor
    mean: Tensor
    variance: Tensor
    scale: Tensor

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__()
        self._floats, self._tabular = spec.dtype == "float32", spec.categories > 0
        size = COLUMNS if self._tabular else math.prod(spec.shape) * self._floats
        numbers = max(0, size - math.prod(spec.picture or (0,)))
        self._learnt = slice(X if self._tabular else 0, numbers)
        self._learns = settings.normalise and self._floats
        self.register_buffer("count", torch.zeros(1, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", self.mean[self._learnt].double())
        self.register_buffer("scale", torch.ones(size))
        self.scale[numbers:] = 1 / 255

    def forward(self, obs: Tensor) -> Tensor:
        if not self._floats:
            return obs
        rows = obs.view(obs.shape[0], -1, COLUMNS) if self._tabular else obs
        scaled = (rows - self.mean).mul_(self.scale)
        if self._learns:
            (scaled[..., X:] if self._tabular else scaled).clamp_(-_LIMIT, _LIMIT)
        return scaled

    def learn(self, obs: Tensor) -> None:
        """Add a batch to all that came before."""
        if not self._learns:
            return
        rows = obs.reshape(-1, len(self.mean))
        rows = (rows[rows[:, PRESENT] > 0] if self._tabular else rows)[:, self._learnt].double()
        if not len(rows):
            return
        self.count += len(rows)
        mean = self.mean[self._learnt]
        share, offsets = len(rows) / self.count.item(), rows - mean
        shift = share * offsets.mean(0)
        self.variance.lerp_(offsets.square().mean(0), share).sub_(shift.square()).clamp_(min=0)
        mean += shift
        self.scale[self._learnt] = (self.variance + 1e-8 + 1e-12 * mean.square()).rsqrt()
