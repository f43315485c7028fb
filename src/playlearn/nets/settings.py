"""The shape of a network."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from playlearn.core.settings import Section, Share, Size

Precision = Literal["float32", "bfloat16"]


class Hardware(NamedTuple):
    precision: Precision = "float32"
    threads: int = 1


class NetSettings(Section, frozen=True):
    hidden: Annotated[tuple[Size, ...], Meta(min_length=1, max_length=16)] = (128, 128)
    layer_norm: bool = True
    leak: Share = 0.0
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    bias: Literal["all", "none", "not first"] = "all"
    init: Literal["uniform", "normal"] = "uniform"
    sparse: bool = False

    # Features only.
    normalise: bool = True

    # Pixels only. Each convolution is filters, kernel size and stride.
    convolutions: Annotated[tuple[tuple[Size, Size, Size], ...], Meta(max_length=16)] = (
        (16, 8, 4),
        (32, 4, 2),
    )
    max_pool: bool = False
