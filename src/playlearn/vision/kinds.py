"""The kinds table: which objects are alike, and which slots each kind owns.

Objects are of one kind when they share a key and are roughly of a size. Size matters because
a ball and a paddle often share a colour. One thing may also take several sizes, as a paddle
does when half hidden, so a row can stand for another row.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.objects import HEIGHT, KIND, VX, VY, WIDTH

Kinds = NDArray[np.float32]

KEY, USUAL_WIDTH, USUAL_HEIGHT, STANDS_FOR, FIRST_SLOT, SLOT_COUNT, SEEN, SEEN_MOVING = range(8)
MAX_KINDS = 256
UNKNOWN = -1

_SIZE_RATIO = 3.0
# Added to sizes before they are compared, since one pixel against three means little.
_SIZE_SLACK = 2.0
# Sightings that a late kind needs for a slot. Flickers and collisions stay below them.
_MOVING_SIGHTINGS = 100
_STILL_SIGHTINGS = 1000


def no_kinds() -> Kinds:
    return np.zeros((MAX_KINDS, SEEN_MOVING + 1), np.float32)


def fits(kinds: Kinds, own_slots: int) -> bool:
    """Whether every row and slot that `kinds` points to exists."""
    return bool(
        kinds.shape == no_kinds().shape
        and kinds.min() >= 0
        and kinds[:, STANDS_FOR].max() < MAX_KINDS
        and (kinds[:, FIRST_SLOT] + kinds[:, SLOT_COUNT]).max() <= own_slots
    )


@njit(cache=True, inline="always")
def _ratio(size: float, usual: float) -> float:
    return (max(size, usual) + _SIZE_SLACK) / (min(size, usual) + _SIZE_SLACK)


@njit(cache=True)
def find_kind(kinds: Kinds, thing: NDArray[np.float32], add: bool) -> int:
    """The row of `kinds` that fits one object best. Failing that, a new row or UNKNOWN."""
    best, best_ratio = UNKNOWN, _SIZE_RATIO
    for row in range(len(kinds)):
        if kinds[row, KEY] == thing[KIND]:
            ratio = max(
                _ratio(thing[WIDTH], kinds[row, USUAL_WIDTH]),
                _ratio(thing[HEIGHT], kinds[row, USUAL_HEIGHT]),
            )
            if ratio < best_ratio:
                best, best_ratio = int(kinds[row, STANDS_FOR]), ratio
        elif kinds[row, KEY] == 0:
            if best == UNKNOWN and add:
                kinds[row, KEY], kinds[row, STANDS_FOR] = thing[KIND], row
                kinds[row, USUAL_WIDTH], kinds[row, USUAL_HEIGHT] = thing[WIDTH], thing[HEIGHT]
                return row
            break
    return best


@njit(cache=True)
def note_sighting(
    kinds: Kinds, row: int, thing: NDArray[np.float32], own_slots: int, spare_slots: int
) -> None:
    """Count a sighting of a kind that has no slot, and give it spare ones once it has earned them.

    Still kinds are mostly score digits and scenery, so half the spares wait for moving ones.
    """
    kinds[row, SEEN] += 1
    kinds[row, SEEN_MOVING] += thing[VX] != 0 or thing[VY] != 0
    seen, moving = kinds[row, SEEN], kinds[row, SEEN_MOVING]
    mobile = moving >= _MOVING_SIGHTINGS and 4 * moving >= seen
    if not mobile and seen != _STILL_SIGHTINGS:
        return
    taken = int(kinds[:, SLOT_COUNT].sum())
    free = own_slots - taken
    if mobile or 2 * (free - 1) >= spare_slots:
        kinds[row, FIRST_SLOT] = taken
        kinds[row, SLOT_COUNT] = min(free, 2 if mobile else 1)
