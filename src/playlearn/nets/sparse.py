"""A first layer for inputs that are nearly all zero, such as the change between two frames."""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn

from playlearn.core.game import Array

_BLOCK = 64

Lit = tuple[int, Array, Array, Array]
"""The number of rows, then the row, column and value of every input that is not zero."""


class SparseLinear(nn.Module):
    """`dense` for rows of bytes times `scale`. It adds up the weights of the lit inputs.

    That takes Numba, so on a GPU and in an exported graph it is a plain product.
    """

    def __init__(self, dense: nn.Linear, scale: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(dense.weight.detach().T.contiguous())
        self.bias, self._scale = dense.bias, scale

    def forward(self, rows: Tensor) -> Tensor:
        if rows.is_cpu and not torch.compiler.is_exporting():
            sums: Tensor = _Product.apply(self.weight, _lit(rows.numpy(), self._scale))
        else:
            sums = (self._scale * rows.float()) @ self.weight
        return sums if self.bias is None else sums + self.bias


class _Product(torch.autograd.Function):
    """PyTorch's own sparse products take over ten times as long to go backward."""

    @staticmethod
    def forward(context: Any, weight: Tensor, lit: Lit) -> Tensor:
        context.lit, context.shape = lit, weight.shape
        count, rows, columns, values = lit
        return torch.from_numpy(_scatter(count, rows, weight.detach().numpy(), columns, values))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        _, rows, columns, values = context.lit
        amounts = gradient.contiguous().numpy()
        return torch.from_numpy(_scatter(context.shape[0], columns, amounts, rows, values)), None


@njit(cache=True)
def _scatter(count: int, targets: Array, matrix: Array, sources: Array, values: Array) -> Array:
    """`count` rows, with `values` times the `sources` rows of `matrix` added at `targets`."""
    sums = np.zeros((count, matrix.shape[1]), np.float32)
    for entry, value in enumerate(values):
        target, source = sums[targets[entry]], matrix[sources[entry]]
        for unit in range(len(source)):
            target[unit] += value * source[unit]
    return sums


@njit(cache=True)
def _lit(inputs: Array, scale: float) -> Lit:
    count, width = inputs.shape
    rows, columns = np.empty(64 * count + width, np.int64), np.empty(64 * count + width, np.int64)
    found = 0
    for row in range(count):
        if found + width > len(columns):
            rows, columns = np.concatenate((rows, rows)), np.concatenate((columns, columns))
        before, found = found, _scan(inputs[row], columns, found)
        rows[before:found] = row
    values = np.empty(found, np.float32)
    for entry in range(found):
        values[entry] = scale * inputs[rows[entry], columns[entry]]
    return count, rows[:found], columns[:found], values


@njit(cache=True)
def _scan(row: Array, columns: Array, found: int) -> int:
    for block in range(0, len(row), _BLOCK):
        if block + _BLOCK <= len(row):
            # This loop becomes one vector instruction.
            any_lit = np.uint8(0)
            for column in range(np.uint64(block), np.uint64(block + _BLOCK)):
                any_lit = np.uint8(any_lit | row[column])
            if not any_lit:
                continue
        for column in range(block, min(block + _BLOCK, len(row))):
            if row[column]:
                columns[found] = column
                found += 1
    return found
