"""An agent joined to its senses."""

from dataclasses import replace
from typing import Self

import numpy as np

from playlearn.agents.contract import Situation
from playlearn.agents.registry import AGENTS
from playlearn.core.game import Array, State, Step
from playlearn.nets.devices import at_hand
from playlearn.nets.settings import Hardware
from playlearn.runs.config import Config
from playlearn.runs.policy import Policy
from playlearn.runs.seeds import Purpose, stream
from playlearn.vision.senses import Senses
from playlearn.vision.sight import Sight


class Pupil:
    """The training loop and `Learner` both drive one."""

    def __init__(self, config: Config, sight: Sight) -> None:
        self.config, self.sight = config, sight
        controls, copies = config.controls, config.copies or 1
        self.senses = Senses(sight, controls, copies, learn=True)
        situation = Situation(
            sight.spec(controls),
            copies,
            config.net,
            config.reward,
            Hardware(config.precision or "float32", config.threads or 1, at_hand(config.device)),
            np.random.default_rng(stream(config.seed, Purpose.AGENT)),
        )
        self.agent = AGENTS[config.algo](config.agent_settings, situation)
        self._choices, self._for_game = controls.zeros(copies), config.for_game()

    def begin(self, seen: Array) -> None:
        self.agent.begin(self.senses.start(seen))

    def act(self, progress: float) -> Array:
        """The game's own action for each copy."""
        self._choices = self.agent.act(self.senses.obs, progress)
        return self._for_game(self.senses.meaning(self._choices))

    def observe(self, step: Step) -> Step:
        """Returns the step as the agent saw it."""
        seen = self.senses.advance(step, self._choices)
        self.agent.observe(self._choices, seen)
        return seen

    def policy(self) -> Policy:
        sight = self.sight.frozen()
        if sight.aiming:
            sight = replace(sight, offers=self.config.aim.offers_in_play)
        return Policy(self.config, sight, self.agent.policy_weights())

    def state_dict(self) -> State:
        return {
            "sight": self.sight.to_state(),
            "agent": self.agent.state_dict(),
            "senses": self.senses.state_dict(),
        }

    @classmethod
    def from_state(cls, config: Config, state: State) -> Self:
        pupil = cls(config, Sight.from_state(config.vision, state["sight"]))
        pupil.agent.load_state_dict(state["agent"])
        pupil.senses.load_state_dict(state["senses"])
        return pupil
