"""Heads read an encoder's features."""

import torch
from torch import Tensor, nn

from playlearn.nets.encoders import Encoder


class QNetwork(nn.Module):
    """Observations [batch, ...] to action values [batch, actions].

    With `dueling` (Wang et al. 2016) the head gives a state value and centred advantages.
    """

    def __init__(self, encoder: Encoder, actions: int, dueling: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.width, actions + dueling)
        with torch.no_grad():
            self.head.weight.mul_(0.1)
            self.head.bias.zero_()
        mix = torch.cat([torch.eye(actions) - 1 / actions, torch.ones(1, actions)])
        self.mix: Tensor | None
        self.register_buffer("mix", mix if dueling else None, persistent=False)

    def forward(self, obs: Tensor, bfloat16: bool = False) -> Tensor:
        if bfloat16:
            with torch.autocast(obs.device.type, torch.bfloat16):
                features = self.encoder(obs)
        else:
            features = self.encoder(obs)
        # Gaps between actions are smaller than bfloat16 can resolve, so the head is float32.
        outputs: Tensor = self.head(features.float())
        return outputs if self.mix is None else outputs @ self.mix
