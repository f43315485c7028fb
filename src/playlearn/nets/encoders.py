"""Encoders turn a batch of observations, stored as bytes, into `width` features each."""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from playlearn.core.errors import UserError
from playlearn.core.game import Spec
from playlearn.nets.settings import NetSettings

_MOST_WEIGHTS = 50_000_000


class Encoder(nn.Module):
    """Convolutions if the observation is a stack of frames, then fully connected layers."""

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__()
        self.width = settings.hidden[-1]
        self._scale = 1 / np.iinfo(spec.dtype).max
        self._pictures = len(spec.shape) == 3
        layers, inputs = (
            _convolutions(spec.shape, settings) if self._pictures else ([], math.prod(spec.shape))
        )
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.dense = nn.Sequential(*_dense(inputs, settings))

    def forward(self, obs: Tensor) -> Tensor:
        device = obs.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else None
        if self._pictures:
            obs = obs.contiguous(memory_format=torch.channels_last)
        inputs = obs.to(dtype or torch.float32).mul_(self._scale)
        if self._pictures:
            inputs = self.convolutions(inputs).permute(0, 2, 3, 1)
        features: Tensor = self.dense(inputs.flatten(1))
        return features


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
        layers += [nn.Conv2d(channels, filters, kernel, stride), _activation(settings)]
        channels = filters
        height, width = (height - kernel) // stride + 1, (width - kernel) // stride + 1
        if settings.max_pool:
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
            height, width = (height + 1) // 2, (width + 1) // 2
    return layers, channels * height * width


def _dense(inputs: int, settings: NetSettings) -> list[nn.Module]:
    layers: list[nn.Module] = []
    weights = sum(map(math.prod, pairwise((inputs, *settings.hidden))))
    if weights > _MOST_WEIGHTS:
        raise UserError(
            f"This network would have {weights:,} weights, and the limit is {_MOST_WEIGHTS:,}. "
            "Use a smaller net.hidden or vision.size."
        )
    for units in settings.hidden:
        layers.append(nn.Linear(inputs, units))
        if settings.layer_norm:
            layers.append(nn.LayerNorm(units))
        layers.append(_activation(settings))
        if settings.dropout:
            layers.append(nn.Dropout(settings.dropout))
        inputs = units
    return layers
