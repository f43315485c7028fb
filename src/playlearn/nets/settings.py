"""The shape of a network."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from playlearn.core.settings import Section, Share, Size

Precision = Literal["float32", "bfloat16"]
Device = Literal["cpu", "cuda"]


class Hardware(NamedTuple):
    precision: Precision = "float32"
    threads: int = 1
    device: Device = "cpu"


class NetSettings(Section, frozen=True):
    encoder: str = "auto"
    hidden: Annotated[tuple[Size, ...], Meta(min_length=1, max_length=16)] = (128, 128)
    layer_norm: bool = True
    leak: Share = 0.0
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    bias: Literal["all", "none", "not first"] = "all"
    init: Literal["uniform", "normal", "wide"] = "uniform"
    sparse: bool = False

    # Features only.
    normalise: bool = True

    # Attention only.
    embedding: Annotated[int, Meta(ge=1, le=1024)] = 24
    attention_width: Annotated[int, Meta(ge=1, le=1024)] = 48
    attention_steps: Annotated[int, Meta(ge=1, le=64)] = 3

    # Pixels only. Each convolution is filters, kernel size and stride.
    convolutions: Annotated[tuple[tuple[Size, Size, Size], ...], Meta(max_length=16)] = (
        (16, 8, 4),
        (32, 4, 2),
    )
    max_pool: bool = False
