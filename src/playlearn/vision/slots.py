"""Objects to slots: a flat row of bytes in which each kind always has the same place.

A row is the avatar's features, then each slot's, nearest object first within a kind. The last
slots are shared by the objects that found no place of their own.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.core.objects import HEIGHT, VX, VY, WIDTH, X, Y
from playlearn.vision.kinds import FIRST_SLOT, SLOT_COUNT, UNKNOWN, Kinds, find_kind, note_sighting
from playlearn.vision.scaling import byte, squash
from playlearn.vision.tracking import count_objects

AVATAR_FEATURES = 11
SLOT_FEATURES = 12

Thing = NDArray[np.float32]


class Layout(NamedTuple):
    """The fixed part of the encoding, chosen by a survey of the game."""

    left: float
    top: float
    width: float
    height: float
    near: float
    """The distance, in pixels, within which offsets are resolved most finely."""
    speed: float
    """A usual speed in pixels per decision."""
    avatar_kind: int
    avatar_rank: int
    """Which object of that kind is the avatar: 0 is the first in the list and -1 the last."""
    own_slots: int
    spare_slots: int
    """How many of `own_slots` the survey left free."""
    shared_slots: int

    @property
    def features(self) -> int:
        return AVATAR_FEATURES + SLOT_FEATURES * (self.own_slots + self.shared_slots)


@njit(cache=True, inline="always")
def _rebound(place: float, start: float, length: float) -> float:
    """`place`, reflected at the edges of the view until it lies between them."""
    return start + length - abs((place - start) % (2 * length) - length)


@njit(cache=True)
def _write_avatar(avatar: Thing, present: bool, layout: Layout, out: NDArray[np.int8]) -> None:
    x, y = avatar[X] - layout.left, avatar[Y] - layout.top
    out[0] = 127 * present
    out[1], out[2] = byte(2 * x / layout.width - 1), byte(2 * y / layout.height - 1)
    for edge, gap in enumerate((x, y, layout.width - x, layout.height - y)):
        out[3 + edge] = 127 - squash(max(gap, 0.0), layout.near)
    out[7], out[8] = squash(avatar[VX], layout.speed), squash(avatar[VY], layout.speed)
    out[9], out[10] = squash(avatar[WIDTH], layout.near), squash(avatar[HEIGHT], layout.near)


@njit(cache=True)
def _write_slot(thing: Thing, avatar: Thing, layout: Layout, out: NDArray[np.int8]) -> None:
    dx, dy, vx, vy = thing[X] - avatar[X], thing[Y] - avatar[Y], thing[VX], thing[VY]
    out[0] = 127
    out[1], out[2] = byte(dx / layout.width), byte(dy / layout.height)
    # Edges and not the centre, which for a wall or a pipe is far from where it matters.
    half_width, half_height = thing[WIDTH] / 2, thing[HEIGHT] / 2
    out[3], out[4] = squash(dx - half_width, layout.near), squash(dx + half_width, layout.near)
    out[5], out[6] = squash(dy - half_height, layout.near), squash(dy + half_height, layout.near)
    out[7], out[8] = squash(vx, layout.speed), squash(vy, layout.speed)
    # By how much it will miss if it holds its course: a quotient, which networks learn slowly.
    # An object that leaves the view never arrives, so only a rebound is worth predicting.
    if dx * vx < 0:
        y = _rebound(thing[Y] - vy * dx / vx, layout.top, layout.height)
        out[9] = squash(y - avatar[Y], layout.near)
    if dy * vy < 0:
        x = _rebound(thing[X] - vx * dy / vy, layout.left, layout.width)
        out[10] = squash(x - avatar[X], layout.near)
    closing = -(dx * vx + dy * vy)
    if closing > 0:
        out[11] = 127 - squash((dx * dx + dy * dy) / closing, 4.0)


@njit(cache=True)
def _fill_one(
    objects: NDArray[np.float32],
    avatar: Thing,
    kinds: Kinds,
    layout: Layout,
    learn: bool,
    out: NDArray[np.int8],
) -> None:
    count = count_objects(objects)
    rows = np.empty(count, np.int64)
    avatar_index = -1
    for index in range(count):
        rows[index] = find_kind(kinds, objects[index], learn)
        is_candidate = rows[index] == layout.avatar_kind != UNKNOWN
        if is_candidate and (avatar_index < 0 or layout.avatar_rank < 0):
            avatar_index = index
    # An avatar that blinks or is hidden stays where it was last seen.
    avatar[VX] = avatar[VY] = 0
    if avatar_index >= 0:
        for column in range(len(avatar)):
            avatar[column] = objects[avatar_index, column]
    _write_avatar(avatar, avatar_index >= 0, layout, out)

    # A slot keeps the lowest-ranked objects offered to its group, in order.
    slots = layout.own_slots + layout.shared_slots
    holders, ranks = np.full(slots, -1), np.full(slots, np.inf)
    for index in range(count):
        if index == avatar_index:
            continue
        thing, row = objects[index], rows[index]
        if learn and row != UNKNOWN and kinds[row, SLOT_COUNT] == 0:
            note_sighting(kinds, row, thing, layout.own_slots, layout.spare_slots)
        holder, rank = index, np.hypot(thing[X] - avatar[X], thing[Y] - avatar[Y]) + 0.0
        if row != UNKNOWN:
            first = int(kinds[row, FIRST_SLOT])
            holder, rank = _offer(holders, ranks, first, int(kinds[row, SLOT_COUNT]), holder, rank)
        if holder >= 0:
            if objects[holder, VX] == 0 and objects[holder, VY] == 0:
                rank += layout.width + layout.height  # Moving objects get shared slots first.
            _offer(holders, ranks, layout.own_slots, layout.shared_slots, holder, rank)
    for slot in range(slots):
        if holders[slot] >= 0:
            start = AVATAR_FEATURES + slot * SLOT_FEATURES
            _write_slot(objects[holders[slot]], avatar, layout, out[start:])


@njit(cache=True)
def _offer(
    holders: NDArray[np.int64],
    ranks: NDArray[np.float64],
    first: int,
    count: int,
    holder: int,
    rank: float,
) -> tuple[int, float]:
    """Insert an object into a sorted group of slots. Returns the one left without, or -1."""
    for slot in range(first, first + count):
        if rank < ranks[slot]:
            holders[slot], holder = holder, holders[slot]
            ranks[slot], rank = rank, ranks[slot]
    return holder, rank


@njit(cache=True)
def fill_slots(
    objects: NDArray[np.float32],
    copies: NDArray[np.int64],
    avatars: NDArray[np.float32],
    kinds: Kinds,
    layout: Layout,
    learn: bool,
    out: NDArray[np.int8],
) -> None:
    """Encode `objects[copies]` into the zeroed rows of `out`, one row for each of `copies`.

    `avatars` remembers each copy's avatar. With `learn`, new kinds are added to `kinds`.
    """
    for row, copy in enumerate(copies):
        _fill_one(objects[copy], avatars[copy], kinds, layout, learn, out[row])
