"""A policy at the controls of some copies of a game."""

import numpy as np

from playlearn.core.game import Array, Step
from playlearn.runs.policy import Policy
from playlearn.runs.stalls import StallGuard
from playlearn.vision.senses import Senses


class Pilot:
    """Each method takes in what the copies show and returns the game's own action for each."""

    def __init__(self, policy: Policy, copies: int, seed: int = 0) -> None:
        config, controls = policy.config, policy.config.controls
        self._policy, self._for_game = policy, config.for_game()
        self.senses = Senses(policy.sight, controls, copies)
        self._choices = controls.zeros(copies)
        self._rng = np.random.default_rng(seed)
        guarded = config.unstall and controls.kind == "discrete"
        self._guard = StallGuard(controls.count, copies) if guarded else None

    def start(self, seen: Array) -> Array:
        self.senses.start(seen)
        return self._choose(np.ones(len(seen), bool))

    def follow(self, seen: Array) -> Array:
        """Within an episode."""
        self.senses.follow(seen, self._choices)
        return self._choose(np.zeros(len(seen), bool))

    def advance(self, step: Step) -> Array:
        self.senses.advance(step, self._choices)
        return self._choose(step.ended)

    def _choose(self, starting: Array) -> Array:
        self._choices = self._policy.choose(self.senses.obs, self._rng)
        if self._guard:
            self._guard.forget(starting)
            self._choices = self._guard.vet(self.senses.scene, self._choices)
        return self._for_game(self.senses.meaning(self._choices))
