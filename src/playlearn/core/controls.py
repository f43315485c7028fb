"""What a player can do at each decision."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playlearn.core.errors import UserError

ControlKind = Literal["discrete", "multi-discrete", "continuous"]


class Controls(NamedTuple):
    """Either `choices`, the size of each separate choice, or a number of `dials` from -1 to 1.

    An action is a whole number if there is just one choice, and otherwise a row.
    """

    choices: tuple[int, ...] = ()
    dials: int = 0

    @property
    def kind(self) -> ControlKind:
        if self.dials:
            return "continuous"
        return "discrete" if len(self.choices) == 1 else "multi-discrete"

    @property
    def count(self) -> int:  # type: ignore[override]
        """How many actions there are, where the kind is discrete."""
        (count,) = self.choices
        return count

    @property
    def shape(self) -> tuple[int, ...]:
        return () if len(self.choices) == 1 else (self.dials or len(self.choices),)

    @property
    def dtype(self) -> str:
        return "float32" if self.dials else "int64"

    def zeros(self, *rows: int) -> NDArray[Any]:
        return np.zeros((*rows, *self.shape), self.dtype)

    def random(self, copies: int, rng: np.random.Generator) -> NDArray[Any]:
        if self.dials:
            return rng.uniform(-1, 1, (copies, self.dials)).astype(np.float32)
        return rng.integers(self.choices, size=(copies, *self.shape))

    def check(self, actions: NDArray[Any]) -> None:
        """Games and compiled code trust the actions that pass."""
        if self.dials:
            if not np.abs(actions).max() <= 1:
                raise UserError(f"Actions must be from -1 to 1, not {actions.tolist()}.")
        elif (actions.astype(np.uint64) >= self.choices).any():
            highest = ", ".join(str(size - 1) for size in self.choices)
            raise UserError(f"Actions must be from 0 to {highest}, not {actions.tolist()}.")
