"""Encoders turn a batch of observations into `width` features each."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from playlearn.core.errors import UserError
from playlearn.core.game import Spec
from playlearn.nets.settings import NetSettings
from playlearn.nets.sparse import SparseLinear

_MOST_WEIGHTS = 50_000_000


class Encoder(nn.Module):
    """Convolutions over the frames or picture, if any, then fully connected layers.

    Bytes are scaled here, and floats by a `Normaliser` beforehand. `extra` more inputs, such as a
    critic's action, join at the first fully connected layer.
    """

    def __init__(self, spec: Spec, settings: NetSettings, extra: int = 0) -> None:
        super().__init__()
        self.width = settings.hidden[-1]
        self._scale = None if spec.dtype == "float32" else 1 / np.iinfo(spec.dtype).max
        picture = spec.shape if len(spec.shape) == 3 else spec.picture
        self._picture = picture if settings.convolutions else None
        layers, outputs = _convolutions(self._picture, settings) if self._picture else ([], 0)
        self._numbers = math.prod(spec.shape) - math.prod(self._picture or (0,))
        self._sparse = settings.sparse
        if settings.sparse and (layers or extra or not self._scale):
            raise UserError(
                "net.sparse is for frames or objects with net.convolutions=[], and not for a "
                "critic of actions."
            )
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        inputs = self._numbers + outputs + extra
        self.dense = nn.Sequential(*_dense(inputs, settings, self._scale, first=not layers))

    def forward(self, obs: Tensor, bfloat16: bool = False, extra: Tensor | None = None) -> Tensor:
        """Always float32: the heads need more precision than bfloat16 has."""
        if not bfloat16:
            return self._encode(obs, torch.float32, extra)
        with torch.autocast(obs.device.type, torch.bfloat16):
            return self._encode(obs, torch.bfloat16, extra).float()

    def _encode(self, obs: Tensor, dtype: torch.dtype, extra: Tensor | None) -> Tensor:
        rows = obs.flatten(1)
        if self._picture:
            picture = rows[:, self._numbers :].unflatten(1, self._picture)
            picture = self._scaled(picture.contiguous(memory_format=torch.channels_last), dtype)
            seen = self.convolutions(picture).permute(0, 2, 3, 1).flatten(1)
            rows = torch.cat([rows[:, : self._numbers], seen], 1) if self._numbers else seen
        elif not self._sparse:
            rows = self._scaled(rows, dtype)
        if extra is not None:
            rows = torch.cat([rows, extra], 1)
        # Calling each layer's `forward` skips hooks, which cost as much as a small layer does.
        for layer in self.dense:
            rows = layer.forward(rows)
        return rows

    def _scaled(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        return values.to(dtype).mul_(self._scale) if self._scale else values


def linear(inputs: int, outputs: int, settings: NetSettings, first: bool = False) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, _has_bias(settings, first))
    _initialise(layer.weight, settings)
    return layer


def _has_bias(settings: NetSettings, first: bool) -> bool:
    return settings.bias == "all" or (settings.bias == "not first" and not first)


def _initialise(weight: Tensor, settings: NetSettings) -> None:
    if settings.init == "normal":
        nn.init.normal_(weight, std=weight[0].numel() ** -0.5)


def _activation(settings: NetSettings) -> nn.Module:
    return nn.LeakyReLU(settings.leak, inplace=True) if settings.leak else nn.ReLU(inplace=True)


def _convolutions(shape: tuple[int, ...], settings: NetSettings) -> tuple[list[nn.Module], int]:
    channels, height, width = shape
    layers: list[nn.Module] = []
    for number, (filters, kernel, stride) in enumerate(settings.convolutions, 1):
        if kernel > min(height, width):
            raise UserError(
                f"Layer {number} of net.convolutions has a {kernel} x {kernel} kernel but only "
                f"{width} x {height} values to read. Use fewer layers or a larger vision.size."
            )
        layer = nn.Conv2d(channels, filters, kernel, stride, bias=_has_bias(settings, number == 1))
        _initialise(layer.weight, settings)
        layers += [layer, _activation(settings)]
        channels = filters
        height, width = (height - kernel) // stride + 1, (width - kernel) // stride + 1
        if settings.max_pool:
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
            height, width = (height + 1) // 2, (width + 1) // 2
    return layers, channels * height * width


def _dense(inputs: int, settings: NetSettings, scale: float | None, first: bool) -> list[nn.Module]:
    layers: list[nn.Module] = []
    sizes = list(pairwise((inputs, *settings.hidden)))
    if (weights := sum(map(math.prod, sizes))) > _MOST_WEIGHTS:
        raise UserError(
            f"This network would have {weights:,} weights, and the limit is {_MOST_WEIGHTS:,}. "
            "Use a smaller net.hidden or vision.size."
        )
    for inputs, units in sizes:
        layer = linear(inputs, units, settings, first and not layers)
        layers.append(SparseLinear(layer, scale or 1) if settings.sparse and not layers else layer)
        if settings.layer_norm:
            layers.append(nn.LayerNorm(units))
        layers.append(_activation(settings))
        if settings.dropout:
            layers.append(nn.Dropout(settings.dropout))
    return layers
