"""A sum tree: draws rows in proportion to their priority, in logarithmic time."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Tree = NDArray[np.float64]
"""Node 1 is the root, node n has children 2n and 2n + 1, and the second half is the leaves."""


def empty_tree(capacity: int) -> Tree:
    return np.zeros(2 << (capacity - 1).bit_length())


@njit(cache=True)
def set_priorities(tree: Tree, rows: NDArray[np.int64], priorities: NDArray[np.float64]) -> None:
    for priority in priorities:
        if not 0 <= priority < np.inf:
            raise ValueError("A priority must be finite and not negative.")
    for index, row in enumerate(rows):
        node = len(tree) // 2 + row
        tree[node] = priorities[index]
        while node > 1:
            node //= 2
            # Summed afresh, so that rounding errors do not pile up.
            tree[node] = tree[2 * node] + tree[2 * node + 1]


@njit(cache=True)
def find_row(tree: Tree, share: float) -> int:
    """The row at which the running total of priorities passes `share` of the whole."""
    node, mass = 1, share * tree[1]
    while node < len(tree) // 2:
        node *= 2
        if mass >= tree[node] and tree[node + 1] > 0:
            mass -= tree[node]
            node += 1
    return node - len(tree) // 2
