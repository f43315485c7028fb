"""Learning targets, as pure functions."""

import numpy as np
import torch
from numba import njit
from torch import Tensor

from playlearn.core.game import Array


def q_targets(
    reward: Tensor,
    discount: Tensor,
    next_values: Tensor,
    next_choices: Tensor,
    shortfall: Tensor,
) -> Tensor:
    """reward + discount * next_values[argmax next_choices] - shortfall, for each sample.

    `next_values` and `next_choices` are [batch, actions] and the rest are [batch]. They are the
    same in plain DQN. In double DQN (van Hasselt et al. 2016) the online network chooses.
    """
    assert reward.shape == discount.shape == shortfall.shape == next_values.shape[:1]
    best = next_values.gather(1, next_choices.argmax(1, keepdim=True)).squeeze(1)
    return torch.addcmul(reward - shortfall, discount, best)


@njit(cache=True)
def advantages(
    reward: Array,
    terminal: Array,
    ended: Array,
    value: Array,
    next_value: Array,
    discount: float,
    trace: float,
) -> Array:
    """Generalised advantage estimates (Schulman et al. 2016). All arrays are [steps, copies].

    `next_value` is that of what each step reached. Only `terminal` zeroes it, but an episode that
    `ended` in any way cuts the trace. With no values and a trace of 1, these are plain returns.
    """
    steps, copies = reward.shape
    estimates = np.zeros((steps + 1, copies), np.float32)
    for step in range(steps - 1, -1, -1):
        for copy in range(copies):
            estimate = reward[step, copy] - value[step, copy]
            if not terminal[step, copy]:
                estimate += discount * next_value[step, copy]
                if not ended[step, copy]:
                    estimate += discount * trace * estimates[step + 1, copy]
            estimates[step, copy] = estimate
    return estimates[:-1]


def standardised(values: Array) -> Array:
    """Mean 0 and deviation 1. Values that are all alike, or only one, give zeros."""
    centred: Array = values - values.mean()
    return centred / (centred.std() + 1e-6 * np.abs(values).max() + 1e-12)  # type: ignore[no-any-return]


def clipped_objective(ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """PPO's objective for each sample. `ratio` is the action's chance now over its chance then."""
    assert ratio.shape == advantage.shape
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
