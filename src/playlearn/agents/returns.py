"""Learning targets, as pure functions."""

import torch
from torch import Tensor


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
