"""Saving and restoring the things that an agent is made of."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from playlearn.core.game import Array, State, Stateful
from playlearn.core.settings import flatten
from playlearn.nets.weights import load_weights, weights_of

Part = Tensor | Array | nn.Module | np.random.Generator | Stateful


def state_of(parts: Mapping[str, Part]) -> State:
    state: State = {}
    for name, part in parts.items():
        if isinstance(part, Tensor):
            state[name] = part.float().numpy(force=True)
        elif isinstance(part, np.ndarray):
            state[name] = part
        elif isinstance(part, nn.Module):
            state[name] = weights_of(part)
        elif isinstance(part, np.random.Generator):
            state[name] = part.bit_generator.state
        else:
            state[name] = part.state_dict()
    return state


def restore(parts: Mapping[str, Part], state: State) -> None:
    """Each part changes in place."""
    for name, part in parts.items():
        if isinstance(part, Tensor):
            part.copy_(torch.from_numpy(state[name]).reshape(part.shape))
        elif isinstance(part, np.ndarray):
            part[...] = state[name].reshape(part.shape)
        elif isinstance(part, nn.Module):
            load_weights(part, flatten(state[name]))
        elif isinstance(part, np.random.Generator):
            part.bit_generator.state = state[name]
        else:
            part.load_state_dict(state[name])
