"""Encoders turn a batch of observations into `width` features each."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from playlearn.core.errors import UserError
from playlearn.core.game import Spec
from playlearn.nets.registry import find_reader
from playlearn.nets.settings import NetSettings
from playlearn.nets.sparse import SparseLinear

_MOST_WEIGHTS = 50_000_000


class Encoder(nn.Module):
    """Convolutions over a picture or the `Reader` that is asked for, if any, then dense layers.

    Bytes are scaled here, and floats by a `Normaliser` beforehand. `extra` more inputs, such as a
    critic's action, join at the first fully connected layer.
    """

    def __init__(self, spec: Spec, settings: NetSettings, extra: int = 0) -> None:
        super().__init__()
        self.width = settings.hidden[-1]
        self._scale = None if spec.dtype == "float32" else 1 / np.iinfo(spec.dtype).max
        self._picture = _convolved(spec, settings)
        layers, outputs = _convolutions(self._picture, settings) if self._picture else ([], 0)
        self._numbers = math.prod(spec.shape) - math.prod(self._picture or (0,))
        self._sparse = settings.sparse
        kind = find_reader(settings.encoder)
        if settings.sparse and (layers or kind or extra or not self._scale):
            raise UserError(
                "net.sparse is for frames or objects with net.convolutions=[], and not for a "
                "critic of actions."
            )
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.seen_width = self._numbers + outputs
        self._read: Callable[[Tensor], Tensor] | None = None
        # An agent that is offered shots sees no table, whatever the settings say.
        if kind and (spec.categories or not kind.reads_tables):
            self.add_module(settings.encoder, reader := kind(spec, settings))
            self.seen_width, self._read = reader.width, reader.forward
        inputs = self.seen_width + extra
        self.dense = nn.Sequential(*_dense(inputs, settings, self._scale, first=not layers))
        self._operations = [as_function(layer) for layer in self.dense]

    def forward(self, obs: Tensor, bfloat16: bool = False, extra: Tensor | None = None) -> Tensor:
        """Always float32: the heads need more precision than bfloat16 has."""
        if not bfloat16:
            return self.think(self.see(obs), extra)
        with torch.autocast(obs.device.type, torch.bfloat16):
            return self.think(self.see(obs, torch.bfloat16), extra).float()

    def see(self, obs: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """What the fully connected layers read: `seen_width` values."""
        rows = obs.flatten(1)
        if self._read:
            with torch.autocast(obs.device.type, enabled=False):
                return self._read(self._scaled(rows, torch.float32))
        if not self._picture:
            return rows if self._sparse else self._scaled(rows, dtype)
        picture = rows[:, self._numbers :].unflatten(1, self._picture)
        picture = self._scaled(picture.contiguous(memory_format=torch.channels_last), dtype)
        seen: Tensor = self.convolutions(picture).permute(0, 2, 3, 1).flatten(1)
        return torch.cat([rows[:, : self._numbers], seen], 1) if self._numbers else seen

    def think(self, seen: Tensor, extra: Tensor | None = None) -> Tensor:
        rows = seen if extra is None else torch.cat([seen, extra], 1)
        for operation in self._operations:
            rows = operation(rows)
        return rows

    def _scaled(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        return values.to(dtype).mul_(self._scale) if self._scale else values


def as_function(layer: nn.Module) -> Callable[[Tensor], Tensor]:
    """`layer` without a module's hooks and look-ups, which take longer than a small layer does."""
    if isinstance(layer, nn.Linear):
        return partial(nn.functional.linear, weight=layer.weight, bias=layer.bias)
    if isinstance(layer, nn.LayerNorm):
        shape = layer.normalized_shape
        return partial(
            torch.layer_norm, normalized_shape=shape, weight=layer.weight, bias=layer.bias
        )
    return torch.relu_ if isinstance(layer, nn.ReLU) else layer


def linear(inputs: int, outputs: int, settings: NetSettings, first: bool = False) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, _has_bias(settings, first))
    _initialise(layer, settings)
    return layer


def _has_bias(settings: NetSettings, first: bool) -> bool:
    return settings.bias == "all" or (settings.bias == "not first" and not first)


def _initialise(layer: nn.Linear | nn.Conv2d, settings: NetSettings) -> None:
    if settings.init == "normal":
        nn.init.normal_(layer.weight, std=layer.weight[0].numel() ** -0.5)
    elif settings.init == "wide":
        nn.init.trunc_normal_(layer.weight, 0.01, 0.1, -0.19, 0.21)
        if layer.bias is not None:
            nn.init.constant_(layer.bias, -0.001)


def _activation(settings: NetSettings) -> nn.Module:
    return nn.LeakyReLU(settings.leak, inplace=True) if settings.leak else nn.ReLU(inplace=True)


def _convolved(spec: Spec, settings: NetSettings) -> tuple[int, ...] | None:
    picture = spec.shape if len(spec.shape) == 3 else spec.picture
    return picture if settings.convolutions and not find_reader(settings.encoder) else None


def convolution_work(spec: Spec, settings: NetSettings) -> int:
    """The multiplications that the convolutions take for one observation."""
    picture = _convolved(spec, settings)
    return sum(work for *_, work in _stages(picture, settings)) if picture else 0


def _stages(shape: tuple[int, ...], settings: NetSettings) -> Iterator[tuple[int, int, int]]:
    """Each convolution's channels in, values out and multiplications."""
    channels, height, width = shape
    for number, (filters, kernel, stride) in enumerate(settings.convolutions, 1):
        if kernel > min(height, width):
            raise UserError(
                f"Layer {number} of net.convolutions has a {kernel} x {kernel} kernel but only "
                f"{width} x {height} values to read. Use fewer layers or a larger vision.size."
            )
        height, width = (height - kernel) // stride + 1, (width - kernel) // stride + 1
        work = filters * height * width * channels * kernel**2
        if settings.max_pool:
            height, width = (height + 1) // 2, (width + 1) // 2
        yield channels, filters * height * width, work
        channels = filters


def _convolutions(shape: tuple[int, ...], settings: NetSettings) -> tuple[list[nn.Module], int]:
    layers: list[nn.Module] = []
    stages = list(_stages(shape, settings))
    for (channels, _, _), sizes in zip(stages, settings.convolutions, strict=True):
        layer = nn.Conv2d(channels, *sizes, bias=_has_bias(settings, not layers))
        _initialise(layer, settings)
        layers += [layer, _activation(settings)]
        if settings.max_pool:
            layers.append(nn.MaxPool2d(2, ceil_mode=True))
    return layers, stages[-1][1]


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
