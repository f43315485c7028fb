"""What a new kind of encoder provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

from torch import Tensor, nn

from playlearn.core.game import Spec
from playlearn.nets.settings import NetSettings


class Reader(nn.Module, ABC):
    """The layers before the fully connected ones, in place of the convolutions."""

    reads_tables: ClassVar[bool] = False
    """Whether objects must come as a table (`core.tables`), and not in slots."""
    width: int

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, rows: Tensor) -> Tensor:
        """Flattened, scaled observations, float32 [batch, values], to [batch, width]."""
