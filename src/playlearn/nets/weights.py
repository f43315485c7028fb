"""A network's weights as plain arrays."""

import torch
from torch import nn

from playlearn.core.game import Array


def weights_of(network: nn.Module) -> dict[str, Array]:
    return {name: value.numpy(force=True).copy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, weights: dict[str, Array]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
