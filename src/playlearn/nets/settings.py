"""The shape of a network."""

from typing import Annotated, Literal

from msgspec import Meta

from playlearn.core.settings import Section, Share, Size

Precision = Literal["float32", "bfloat16"]


class NetSettings(Section, frozen=True):
    hidden: Annotated[tuple[Size, ...], Meta(min_length=1, max_length=16)] = (128, 128)
    layer_norm: bool = True
    leak: Share = 0.0
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0

    # Pixels only. Each convolution is filters, kernel size and stride.
    convolutions: Annotated[tuple[tuple[Size, Size, Size], ...], Meta(max_length=16)] = (
        (16, 8, 4),
        (32, 4, 2),
    )
    max_pool: bool = False
