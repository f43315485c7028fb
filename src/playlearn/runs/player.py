"""A trained policy playing one game, observation by observation."""

from typing import Any

import numpy as np

from playlearn.adapters.builtin import ArcadeSource
from playlearn.adapters.gym.spaces import Observations, Spaces
from playlearn.adapters.registry import BUILT_IN
from playlearn.core.errors import UserError
from playlearn.core.game import Array
from playlearn.core.objects import COLUMNS, MAX_OBJECTS
from playlearn.runs.pilot import Pilot
from playlearn.runs.policy import Policy
from playlearn.vision.sight import Sight


class Eye:
    """Checks one game's own observations and reduces them as the training workers did.

    `space` describes them if the game is a Gymnasium environment. Rows of features with one of
    `sizes` come from its other options, and are cut or padded as in evaluation.
    """

    def __init__(
        self, sight: Sight, space: Observations | None = None, sizes: tuple[int, ...] = ()
    ) -> None:
        self._sight, self._view, self._space, self._sizes = sight, sight.view, space, sizes
        if self._view:
            self._seen = np.zeros((1, *self._view.shape), self._view.dtype)

    def see(self, observation: Any, starting: bool) -> Array:
        """A batch of one row of features, object list or small frame."""
        sight, space = self._sight, self._space
        try:
            if features := sight.features:
                row = space.to_features(observation) if space else np.asarray(observation)
                if not np.isfinite(row).all():
                    raise ValueError("it has a value that is not finite")
                if row.shape != (features.size,):
                    if row.ndim != 1 or len(row) not in self._sizes:
                        raise ValueError(f"{features.size} numbers, not {list(row.shape)}")
                    row = np.append(row, np.zeros(features.size))[: features.size]
                return row[None].astype(features.dtype)
            given = np.asarray(observation)
            if space and space.is_screen and given.shape == space.parts[0].shape:
                given = space.to_screen(given)
        except (ValueError, TypeError, LookupError) as error:
            raise UserError(
                f"This player takes the observations of the game it was trained on ({error})."
            ) from None
        if sight.layout and given.shape == (MAX_OBJECTS, COLUMNS):
            return np.array(given[None], np.float32)
        if self._view and given.shape == sight.screen_shape and given.dtype == np.uint8:
            self._view.see(np.ascontiguousarray(given), self._seen[0], starting)
            return self._seen
        wanted = (
            f"an RGB screen, uint8 {list(sight.screen_shape)}"
            if self._view
            else f"an object list from playlearn.make, {[MAX_OBJECTS, COLUMNS]}"
        )
        raise UserError(f"This player takes {wanted}, not {given.dtype} {list(given.shape)}.")


class Player:
    """Call `reset` at each new game and `act` at each decision."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._spaces = Spaces.from_rules(policy.config.game.rules)
        game = BUILT_IN.get(policy.config.game.name)
        sizes = game.kind.feature_counts if isinstance(game, ArcadeSource) else ()
        self._eye = Eye(policy.sight, self._spaces.observations if self._spaces else None, sizes)
        self._pilot = Pilot(policy, copies=1)
        self.reset()

    def reset(self) -> None:
        self._starting = True

    def attention(self) -> Array:
        """The weight of each category at each step of the last decision: [steps, categories]."""
        return self.policy.attention(self._pilot.senses.obs)[0]  # type: ignore[no-any-return]

    def act(self, observation: Any) -> Any:
        """The game's own action for the game's own observation."""
        seen = self._eye.see(observation, self._starting)
        (action,) = self._pilot.start(seen) if self._starting else self._pilot.follow(seen)
        self._starting = False
        if self._spaces:
            return self._spaces.actions.to_game(action.tolist())
        return action if action.ndim else int(action)
