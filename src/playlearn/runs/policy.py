"""A trained policy: weights with everything needed to use them, and no game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from playlearn.agents.registry import AGENTS
from playlearn.core.game import Array, State
from playlearn.nets.runtime import seeded
from playlearn.nets.weights import load_weights
from playlearn.runs.config import Config
from playlearn.runs.storage import loading, save_state
from playlearn.vision.sight import Sight


@dataclass
class Policy:
    config: Config
    sight: Sight
    weights: dict[str, Array]

    def __post_init__(self) -> None:
        config = self.config
        self.action_numbers = np.array(config.action_numbers)
        spec = self.sight.spec(len(self.action_numbers))
        settings = getattr(config, config.algo)
        with seeded(np.random.default_rng(0)):
            self._network = AGENTS[config.algo].network(spec, config.net, settings).eval()
        load_weights(self._network, self.weights)

    def choose(self, obs: Array) -> NDArray[np.int64]:
        """The best action for each encoded observation, as an index into `action_numbers`."""
        with torch.inference_mode():
            best: NDArray[np.int64] = self._network(torch.from_numpy(obs)).numpy().argmax(1)
        return best

    def to_state(self) -> State:
        return {
            "config": msgspec.json.encode(self.config).decode(),
            "sight": self.sight.to_state(),
            "weights": self.weights,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        config = msgspec.json.decode(state["config"], type=Config)
        return cls(config, Sight.from_state(config.vision, state["sight"]), state["weights"])

    def save(self, path: Path) -> None:
        save_state(path, "policy", self.to_state())

    @classmethod
    def load(cls, path: Path) -> Self:
        with loading(path, "policy") as state:
            return cls.from_state(state)
