"""AdamW on one flat vector of parameters: plain, without momentum (RMSProp), or as SOAP.

SOAP (Vyas et al. 2024) runs Adam along the principal axes of each weight matrix's gradients,
which takes far fewer samples when inputs are as correlated as a game's. PyTorch's optimiser
classes are not used because they take over a second to import.
"""

import math
from typing import Literal

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from playlearn.agents.parts import restore, state_of
from playlearn.core.errors import RunError
from playlearn.core.game import State
from playlearn.core.settings import NonNegative, Positive, Section, Share, Whole
from playlearn.nets.flat import flatten_parameters, views_like
from playlearn.nets.settings import Precision

_LONGEST_SIDE = 768
_STEPS_PER_SAMPLE = 4
_STEPS_PER_ROTATION = 128
_SPREAD_BLEND = 0.02

Method = Literal["adam", "soap", "rmsprop"]


class OptimiserSettings(Section, frozen=True):
    optimiser: Method = "adam"
    rate: Positive = 2e-3
    final_rate_share: Share = 0.05
    settling: Whole = 0
    weight_decay: NonNegative = 0.0
    clip_gradient: Positive | None = None


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


class _Axes:
    """The principal axes of one matrix's gradients. A very long side keeps its own axes."""

    def __init__(self, matrix: Tensor, dtype: torch.dtype) -> None:
        sides = {side: size for side, size in enumerate(matrix.shape) if size <= _LONGEST_SIDE}
        self.spreads = {side: matrix.new_zeros(size, size) for side, size in sides.items()}
        self.bases = {
            side: torch.eye(size, dtype=dtype, device=matrix.device) for side, size in sides.items()
        }
        self._dtype = dtype

    def into(self, matrix: Tensor) -> Tensor:
        matrix = matrix.to(self._dtype)
        for side, basis in self.bases.items():
            matrix = matrix @ basis if side else basis.T @ matrix
        return matrix

    def out_of(self, matrix: Tensor) -> Tensor:
        matrix = matrix.to(self._dtype)
        for side, basis in self.bases.items():
            matrix = matrix @ basis.T if side else basis @ matrix
        return matrix

    def sample(self, gradient: Tensor) -> None:
        for side, spread in self.spreads.items():
            rows = gradient.T if side else gradient
            spread.addmm_(rows, rows.T, beta=1 - _SPREAD_BLEND, alpha=_SPREAD_BLEND)

    def turn(self, mean: Tensor, square: Tensor) -> None:
        """Move to the current axes, carrying Adam's two moments along."""
        for side, spread in self.spreads.items():
            if not spread.isfinite().all():
                raise RunError("The gradients stopped being finite. A lower rate may avoid that.")
            # Distinct tiny values on the diagonal keep inputs that are always zero apart.
            floor = torch.linspace(1e-9, 2e-9, len(spread), device=spread.device) * spread.trace()
            basis = torch.linalg.eigh((spread + floor.diag()).double()).eigenvectors.float()
            change = self.bases[side].float().T @ basis
            for moment, weights in ((mean, change), (square, change.square())):
                moment.copy_(moment @ weights if side else weights.T @ moment)
            self.bases[side].copy_(basis)


class Optimiser:
    """`weights` is the network's parameters as one vector. `precision` is the rotations'."""

    def __init__(
        self, network: nn.Module, settings: OptimiserSettings, precision: Precision = "float32"
    ) -> None:
        self.weights = flatten_parameters(network)
        self._parameters = list(network.parameters())
        self._settings = settings
        self._steps = self.weights.new_zeros(())
        vectors = [torch.zeros_like(self.weights) for _ in range(4)]
        self._gradient, self._change, self._mean, self._square = vectors
        self._gradients, self._changes, self._means, self._squares = (
            views_like(vector, self._parameters) for vector in vectors
        )
        self._axes = {
            index: _Axes(parameter, getattr(torch, precision))
            for index, parameter in enumerate(self._parameters)
            if settings.optimiser == "soap" and parameter.ndim == 2
        }

    def step(self, loss: Tensor, progress: float, also: Tensor | None = None) -> float:
        """Descend `loss` and return it. The rate falls as `progress` goes to 1.

        `also` is an input of the network, which is given its gradient as `grad`.
        """
        settings, amount = self._settings, loss.item()
        if not math.isfinite(amount):
            raise RunError(
                f"The loss became {amount} at update {int(self._steps) + 1:,}. A new run with a "
                "lower rate may avoid that."
            )
        rate = settings.rate * between(1, settings.final_rate_share, progress)
        if settings.settling:
            rate /= math.sqrt(1 + int(self._steps) / settings.settling)
        if also is None:
            gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        else:
            found = torch.autograd.grad(loss, [also, *self._parameters])
            also.grad, gradients = found[0], found[1:]
        if limit := settings.clip_gradient:
            gradients = tuple(gradient.clamp(-limit, limit) for gradient in gradients)
        steps, rotated = int(self._steps), list(gradients)
        # The axes move fastest at first.
        turning = steps % _STEPS_PER_ROTATION == 0 or steps.bit_count() == 1
        for index, axes in self._axes.items():
            if steps % _STEPS_PER_SAMPLE == 0:
                axes.sample(gradients[index])
                if turning:
                    axes.turn(self._means[index], self._squares[index])
            rotated[index] = axes.into(gradients[index])
        torch._foreach_copy_(self._gradients, rotated)
        adam(
            [self._change.zero_()],
            [self._gradient],
            [self._mean],
            [self._square],
            [],
            [self._steps],
            fused=True,
            amsgrad=False,
            beta1=0.0 if settings.optimiser == "rmsprop" else 0.9,
            beta2=0.99,
            lr=rate,
            weight_decay=0.0,
            eps=1e-7,
            maximize=False,
        )
        for index, axes in self._axes.items():
            self._changes[index].copy_(axes.out_of(self._changes[index]))
        decay = settings.weight_decay
        torch.add(self._change, self.weights, alpha=1 - rate * decay, out=self.weights)
        return amount

    def require_finite(self) -> None:
        if not self.weights.isfinite().all():
            raise RunError(f"The weights stopped being finite at update {int(self._steps):,}.")

    def state_dict(self) -> State:
        return state_of(self._tensors())

    def load_state_dict(self, state: State) -> None:
        restore(self._tensors(), state)

    def _tensors(self) -> dict[str, Tensor]:
        named = {
            "weights": self.weights,
            "mean": self._mean,
            "square": self._square,
            "steps": self._steps,
        }
        for index, axes in self._axes.items():
            for side in axes.bases:
                named[f"basis-{index}-{side}"] = axes.bases[side]
                named[f"spread-{index}-{side}"] = axes.spreads[side]
        return named
