"""A trained policy: weights with everything needed to use them, and no game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch

from playlearn.agents.contract import Strategy
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError
from playlearn.core.game import Array, State
from playlearn.core.settings import flatten
from playlearn.nets.attention import AttentionLSTM
from playlearn.nets.normaliser import Normaliser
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
        spec = self.sight.spec(config.controls)
        with seeded(np.random.default_rng(0)):
            network = AGENTS[config.algo].network(spec, config.net, config.agent_settings)
        self.strategy = Strategy(Normaliser(spec, config.net), network).eval()
        load_weights(self.strategy, self.weights)
        self.plays_by_chance = getattr(config.agent_settings, "play", "") == "sampled"

    def choose(self, obs: Array, rng: np.random.Generator) -> Array:
        """The agent's action for each encoded observation: its best, unless it plays by chance."""
        with torch.inference_mode():
            if self.plays_by_chance:
                return self.strategy.sample(torch.from_numpy(obs), rng)
            return self.strategy.forward(torch.from_numpy(obs)).numpy()

    def attention(self, obs: Array) -> Array:
        reader = getattr(self.strategy.network.encoder, "attention", None)
        if not isinstance(reader, AttentionLSTM):
            raise UserError("Only a player trained with net.encoder=attention has attention.")
        with torch.inference_mode():
            tables = self.strategy.normaliser.forward(torch.from_numpy(obs)).flatten(1)
            return reader.attend(tables)[1].numpy()

    def to_state(self) -> State:
        return {
            "config": msgspec.json.encode(self.config).decode(),
            "sight": self.sight.to_state(),
            "weights": self.weights,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        config = msgspec.json.decode(state["config"], type=Config)
        sight = Sight.from_state(config.vision, state["sight"])
        return cls(config, sight, flatten(state["weights"]))

    def save(self, path: Path) -> None:
        save_state(path, "policy", self.to_state())

    @classmethod
    def load(cls, path: Path) -> Self:
        with loading(path, "policy") as state:
            return cls.from_state(state)
