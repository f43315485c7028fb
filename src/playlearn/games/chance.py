"""A random generator (SplitMix64) whose whole state is the `rng` field of a copy's record.

Numba's own generator belongs to the thread, so no snapshot could hold it.
"""

from typing import Any

import numpy as np
from numba import njit

Record = Any
"""One row of a game's `state`. Its fields are attributes in compiled code, and keys anywhere."""


@njit(cache=True, nogil=True)
def uniform(game: Record) -> float:
    """A number in [0, 1)."""
    game.rng += np.uint64(0x9E3779B97F4A7C15)
    bits = game.rng
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) * 2.0**-53


@njit(cache=True, nogil=True)
def between(game: Record, low: int, high: int) -> int:
    """A whole number from `low` to `high`, both included."""
    return low + int(uniform(game) * (high - low + 1))
