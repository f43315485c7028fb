"""A player as one graph, from what it sees to the game's own action."""

import contextlib
import logging
import warnings
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from playlearn.adapters.gym.spaces import Spaces
from playlearn.core.errors import UserError
from playlearn.core.game import Array
from playlearn.runs.export.description import ACTION, INPUT, RATINGS, input_shape
from playlearn.runs.policy import Policy

_OPSET = 18


class Graph(nn.Module):
    """Gives the action and, where that is made of choices, the ratings of their options."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        config, spec = policy.config, policy.sight.spec(policy.config.controls)
        self.strategy, self.controls = policy.strategy, spec.controls
        self._shape, self._dtype = input_shape(policy), spec.dtype
        self._numbers = torch.tensor(config.action_numbers) if config.actions else None
        spaces = Spaces.from_rules(config.game.rules)
        self._space = spaces.actions if spaces else None

    def as_input(self, obs: Array) -> Array:
        return obs.reshape(len(obs), -1) if len(self._shape) == 1 else obs

    def require_fitting(self, samples: Array) -> None:
        shape = self.as_input(samples).shape[1:]
        sides = zip(self._shape, shape, strict=False)
        if (samples.dtype.name, len(shape)) != (self._dtype, len(self._shape)) or any(
            wanted != found for wanted, found in sides if isinstance(wanted, int)
        ):
            raise UserError(
                "Export is checked on a run's observations, and those beside this policy are "
                "another run's. Export it from its own run folder."
            )

    def forward(self, observation: Tensor) -> tuple[Tensor, ...]:
        obs = observation[:, None] if observation.ndim == 2 else observation
        if self.controls.dials:
            return (self.for_game(self.strategy.forward(obs)),)
        ratings = self.ratings(obs)
        return self.for_game(ratings.argmax(-1)), ratings

    def ratings(self, obs: Tensor) -> Tensor:
        ratings = self.strategy.network.ratings(self.strategy.normaliser.forward(obs))
        return ratings if self.controls.shape else ratings[:, 0]

    def for_game(self, action: Tensor) -> Tensor:
        if self._numbers is not None:
            action = self._numbers[action]
        if (space := self._space) is None:
            return action
        low = torch.tensor(space.low, dtype=action.dtype).view(action.shape[1:])
        if space.high:
            high = torch.tensor(space.high)
            action = high.minimum(low + (high - low) * (action + 1) / 2)
        else:
            action = action + low
        return action.view(-1, *space.shape)

    def convert(self, samples: Array, metadata: dict[str, str]) -> bytes:
        # An axis whose example has length 1 would be fixed at that.
        example = torch.from_numpy(self.as_input(samples[[0, -1]]))
        axes = enumerate(("batch", *self._shape))
        with _silence(), torch.no_grad():
            program = torch.onnx.export(
                self.eval(),
                (example,),
                input_names=[INPUT],
                output_names=[ACTION] if self.controls.dials else [ACTION, RATINGS],
                dynamic_shapes=[{axis: name for axis, name in axes if isinstance(name, str)}],
                opset_version=_OPSET,
                verbose=False,
            )
        assert program
        model = program.model
        # The exporter's notes hold paths on this machine, and the file is made to be shipped.
        model.graph.metadata_props.clear()
        for node in model.graph.all_nodes():
            node.metadata_props.clear()
        model.metadata_props.update(metadata)
        return bytes(program.model_proto.SerializeToString())


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """The exporter remarks on its own internals, and the result is checked anyway."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
