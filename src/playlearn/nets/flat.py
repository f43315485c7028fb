"""A network's parameters as one vector, so that a step over all of them is one operation."""

from collections.abc import Iterable

from torch import Tensor, nn


def views_like(flat: Tensor, parameters: Iterable[Tensor]) -> list[Tensor]:
    """Consecutive pieces of `flat` with the shapes and memory layouts of `parameters`."""
    views, offset = [], 0
    for parameter in parameters:
        views.append(flat.as_strided(parameter.shape, parameter.stride(), offset))
        offset += parameter.numel()
    return views


def flatten_parameters(network: nn.Module) -> Tensor:
    """Move the parameters into one vector and return it. They remain views of that vector."""
    parameters = list(network.parameters())
    flat = parameters[0].detach().new_empty(sum(parameter.numel() for parameter in parameters))
    for parameter, view in zip(parameters, views_like(flat, parameters), strict=True):
        parameter.data = view.copy_(parameter.data)
    return flat
