"""Keeps a greedy player from waiting for ever in a game that is waiting for it."""

import numpy as np
from numpy.typing import NDArray

from playlearn.core.game import Array

STILL_DECISIONS = 60


class StallGuard:
    """When a copy's scene has not changed for a long time, tries its other actions in turn.

    In training, exploration presses the key that serves a ball, so a policy may never learn to.
    """

    def __init__(self, actions: int, copies: int) -> None:
        self._actions = actions
        self._last: Array | None = None
        self._still = np.zeros(copies, np.int64)
        self._tries = np.zeros(copies, np.int64)

    def forget(self, ended: NDArray[np.bool_]) -> None:
        # The first scene of a game is never a repeat.
        self._still[ended], self._tries[ended] = -1, 0

    def vet(self, scene: Array, choices: NDArray[np.int64]) -> NDArray[np.int64]:
        same = self._last is not None and (scene == self._last).reshape(len(scene), -1).all(axis=1)
        self._last = scene
        self._still = (self._still + 1) * same
        stalled = self._still >= STILL_DECISIONS
        if not stalled.any():
            return choices
        self._tries += stalled
        return np.where(stalled, self._tries % self._actions, choices)
