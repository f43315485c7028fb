"""Running copies of a game, however they are stepped."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from playlearn.adapters.crashes import Crash
from playlearn.core.game import Array, Game, Stateful, Step


def _warn(crash: Crash) -> None:
    logging.getLogger("playlearn").warning("The game crashed:\n%s", crash.traceback.rstrip())


class Arena(Game, Stateful, ABC):
    """The one game contract, with what it takes to show, save and close the copies."""

    on_crash: Callable[[Crash], None] = staticmethod(_warn)

    @abstractmethod
    def start(self, seeds: list[int]) -> Array:
        """Begin the episodes with these very seeds."""

    @abstractmethod
    def screen(self) -> Array:
        """The first copy as a person would see it."""

    def step(self, actions: Array) -> Step:
        self.send(actions)
        return self.receive()

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
