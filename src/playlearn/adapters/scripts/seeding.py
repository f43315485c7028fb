"""Makes every source of randomness in the game follow the episode's seed."""

import os
import random
from collections.abc import Callable
from typing import Any

import numpy.random

from playlearn.adapters.scripts.patching import replace_in_game


class Entropy:
    """Stands in for the operating system's randomness, which unseeded generators draw on."""

    def __init__(self, in_game: Callable[[], bool]) -> None:
        self._stream = random.Random(0)
        real_seed, seed_global = random.Random.seed, random.seed

        def chosen(seed: Any) -> Any:
            return self._stream.getrandbits(64) if seed is None and in_game() else seed

        def seed_private(generator: random.Random, a: Any = None, version: int = 2) -> None:
            real_seed(generator, chosen(a), version)

        random.Random.seed = seed_private  # type: ignore[method-assign, assignment]
        random.seed = lambda a=None, version=2: seed_global(chosen(a), version)
        replace_in_game(os, "urandom", self._stream.randbytes, in_game)
        # SystemRandom reads this alias, and NumPy seeds new generators through SystemRandom.
        replace_in_game(random, "_urandom", self._stream.randbytes, in_game)

    def reset(self, seed: int) -> None:
        self._stream.seed(f"entropy {seed}")
        random.seed(seed)
        numpy.random.seed(seed % 2**32)
