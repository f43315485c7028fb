"""Object lists as tables with a category for each kind, for an encoder that reads lists."""

import numpy as np
from numba import njit

from playlearn.core import objects, tables
from playlearn.core.game import Array
from playlearn.vision.kinds import UNKNOWN, Kinds, find_kind
from playlearn.vision.slots import Layout
from playlearn.vision.tracking import count_objects

CATEGORIES = 16
"""The commonest kinds have their own. The last is for all the others."""


@njit(cache=True)
def tabulate(lists: Array, copies: Array, kinds: Kinds, layout: Layout, out: Array) -> None:
    """Write `lists[copies]` into the zeroed tables of `out`, or as many objects as fit.

    After the size come the velocity and the offset from the avatar.
    """
    scale = max(layout.width, layout.height)
    for table, copy in zip(out, copies):  # noqa: B905
        things = lists[copy, : min(count_objects(lists[copy]), len(table))]
        avatar = -1
        for index, thing in enumerate(things):
            kind, row = find_kind(kinds, thing, False), table[index]
            if kind == layout.avatar_kind != UNKNOWN and (avatar < 0 or layout.avatar_rank < 0):
                avatar = index
            row[tables.PRESENT] = 1
            row[tables.CATEGORY] = CATEGORIES if kind == UNKNOWN else min(kind + 1, CATEGORIES)
            for offset in range(objects.COLUMNS - objects.X):
                row[tables.X + offset] = thing[objects.X + offset] / scale
        for row in table[: len(things) * (avatar >= 0)]:
            row[-2:] = row[tables.X : tables.Y + 1] - table[avatar, tables.X : tables.Y + 1]


def no_tables(copies: int, rows: int) -> Array:
    return np.zeros((copies, rows, tables.COLUMNS), np.float32)
