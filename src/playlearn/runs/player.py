"""A trained policy playing one game, observation by observation."""

import numpy as np
from numpy.typing import ArrayLike

from playlearn.core.errors import UserError
from playlearn.core.game import Array
from playlearn.core.objects import COLUMNS, MAX_OBJECTS
from playlearn.runs.policy import Policy
from playlearn.runs.stalls import StallGuard
from playlearn.vision.senses import Senses
from playlearn.vision.sight import Sight


class Eye:
    """Checks one game's own observations and reduces them as the training workers did."""

    def __init__(self, sight: Sight) -> None:
        self._sight, self._view = sight, sight.view
        if self._view:
            self._seen = np.zeros((1, *self._view.shape), self._view.dtype)

    def see(self, observation: ArrayLike, starting: bool) -> Array:
        """A batch of one object list or small frame."""
        given = np.asarray(observation)
        if self._sight.layout and given.shape == (MAX_OBJECTS, COLUMNS):
            return np.array(given[None], np.float32)
        if self._view and given.shape == self._sight.screen_shape and given.dtype == np.uint8:
            self._view.see(np.ascontiguousarray(given), self._seen[0], starting)
            return self._seen
        wanted = (
            f"an RGB screen, uint8 {list(self._sight.screen_shape)}"
            if self._view
            else f"an object list from playlearn.make, {[MAX_OBJECTS, COLUMNS]}"
        )
        raise UserError(f"This player takes {wanted}, not {given.dtype} {list(given.shape)}.")


class Player:
    """Call `reset` at each new game and `act` at each decision."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._eye = Eye(policy.sight)
        self._senses = Senses(policy.sight, len(policy.action_numbers), copies=1)
        self.reset()

    def reset(self) -> None:
        self._last_choice: Array | None = None
        self._guard = StallGuard(len(self.policy.action_numbers), copies=1)

    def act(self, observation: ArrayLike) -> int:
        """The game's own action for the game's own observation."""
        seen = self._eye.see(observation, starting=self._last_choice is None)
        if self._last_choice is None:
            obs = self._senses.start(seen)
        else:
            obs = self._senses.follow(seen, self._last_choice)
        self._last_choice = self._guard.vet(self._senses.scene, self.policy.choose(obs))
        return int(self.policy.action_numbers[self._last_choice[0]])
