"""What a short spell of random play shows: the kinds, their slots and the avatar."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from playlearn.core.game import Array
from playlearn.core.objects import HEIGHT, KIND, VX, VY, WIDTH, Box
from playlearn.vision.kinds import (
    FIRST_SLOT,
    KEY,
    SLOT_COUNT,
    STANDS_FOR,
    UNKNOWN,
    Kinds,
    find_kind,
    no_kinds,
)
from playlearn.vision.settings import VisionSettings
from playlearn.vision.slots import Layout

# Shares of the surveyed frames.
_RARE = 0.02
_AVATAR_PRESENCE = 0.3
_TOGETHER = 0.15
# The share of an object's motion that the actions must explain for it to be the avatar.
_LEAST_CONTROL = 0.06
_LEAST_STARTS = 15
_MOBILE_SHARE = 0.1
_MOST_MOVING = 60


class Findings(NamedTuple):
    """`obstacle` says why these objects would serve an agent badly, or is empty."""

    layout: Layout
    kinds: Kinds
    obstacle: str


def survey(objects: Array, actions: Array, box: Box, settings: VisionSettings) -> Findings:
    """Plan the slots from object lists [frames, objects, columns] and the action before each."""
    frame, place = np.nonzero(objects[:, :, KIND])
    things = objects[frame, place]
    kinds, kind = _classify(things)
    _merge_exclusive(kinds, kind, frame)
    speed = np.abs(things[:, [VX, VY]]).max(axis=1)
    avatar_kind, avatar_rank = _find_avatar(things, frame, kind, actions)

    wishes = []
    for row in np.unique(kind[kind != UNKNOWN]):
        members = kind == row
        at_once = np.bincount(frame[members], minlength=len(objects)) - (row == avatar_kind)
        mobile = np.mean(speed[members] > 0) > _MOBILE_SHARE
        for depth in range(
            settings.slots_per_kind if mobile else (settings.slots_per_kind + 1) // 2
        ):
            use = np.mean(at_once > depth)
            if use > _RARE:
                wishes.append((use * (1 if mobile else 0.2) / (1 + depth), row))
    for _, row in sorted(wishes, reverse=True)[: settings.slots]:
        kinds[row, SLOT_COUNT] += 1
    kinds[:, FIRST_SLOT] = np.cumsum(kinds[:, SLOT_COUNT]) - kinds[:, SLOT_COUNT]

    moving = speed[speed > 0]
    left, top, width, height = map(float, box)
    layout = Layout(
        left,
        top,
        width,
        height,
        near=0.06 * max(box[2:]),
        speed=float(np.median(moving)) if len(moving) else 1.0,
        avatar_kind=avatar_kind,
        avatar_rank=avatar_rank,
        own_slots=int(kinds[:, SLOT_COUNT].sum()) + settings.spare_slots,
        spare_slots=settings.spare_slots,
        shared_slots=settings.shared_slots,
    )
    obstacle = ""
    if not len(moving):
        obstacle = "no object moves"
    elif len(moving) > _MOST_MOVING * len(objects):
        obstacle = f"about {len(moving) // len(objects)} objects move at once"
    elif avatar_kind == UNKNOWN:
        obstacle = "no object follows the controls"
    return Findings(layout, kinds, obstacle)


def _classify(things: Array) -> tuple[Kinds, Array]:
    """The kinds table and each object's row in it. The commonest shapes found the kinds."""
    _, example, shape, times = np.unique(
        things[:, [KIND, WIDTH, HEIGHT]],
        axis=0,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    kinds = no_kinds()
    # Half of the table stays free for the kinds that come later.
    surveyed = kinds[: len(kinds) // 2]
    for index in example[np.argsort(-times, kind="stable")]:
        find_kind(surveyed, things[index], True)
    rows = np.array([find_kind(kinds, things[index], False) for index in example], np.int64)
    return kinds, rows[shape.reshape(-1)]


def _merge_exclusive(kinds: Kinds, kind: Array, frame: Array) -> None:
    """Sizes of one key that are hardly ever on screen together are one thing: join them."""
    frames = {row: set(frame[kind == row].tolist()) for row in np.unique(kind[kind != UNKNOWN])}
    for common, rare in combinations(sorted(frames, key=lambda row: -len(frames[row])), 2):
        alike = kinds[common, KEY] == kinds[rare, KEY]
        unmerged = kinds[common, STANDS_FOR] == common and kinds[rare, STANDS_FOR] == rare
        if (
            alike
            and unmerged
            and len(frames[common] & frames[rare]) < _TOGETHER * len(frames[rare])
        ):
            kinds[rare, STANDS_FOR] = kind[kind == rare] = common


def _find_avatar(things: Array, frame: Array, kind: Array, actions: Array) -> tuple[int, int]:
    """The kind and rank of the object whose motion the actions explain best."""
    best, best_score = (UNKNOWN, 0), 0.0
    for row in np.unique(kind[kind != UNKNOWN]):
        members = np.flatnonzero(kind == row)
        frames, first, at_once = np.unique(frame[members], return_index=True, return_counts=True)
        presence = len(frames) / len(actions)
        if presence < _AVATAR_PRESENCE:
            continue
        for rank, chosen in ((0, first), (-1, first + at_once - 1)):
            velocity = things[members[chosen]][:, [VX, VY]]
            control = max(_control(np.sign(axis), actions[frames]) for axis in velocity.T)
            # Bullets and scrolling scenery follow the controls too, but come in numbers.
            score = control * presence / np.mean(at_once) ** 0.25
            if control > _LEAST_CONTROL and score > best_score:
                best, best_score = (int(row), rank), score
    return best


def _control(direction: Array, actions: Array) -> float:
    """How well the actions explain motion along one axis, or else setting off from rest.

    In mid-jump the controls do nothing, so a jumper is given away only by its take-offs.
    """
    from_rest = np.flatnonzero(direction[:-1] == 0) + 1
    enough = np.count_nonzero(direction[from_rest]) >= _LEAST_STARTS
    starts = _explained(direction[from_rest], actions[from_rest]) / 2 if enough else 0.0
    return max(_explained(direction, actions), starts)


def _explained(values: Array, groups: Array) -> float:
    """The share of the variance of `values` that lies between `groups`, less what chance gives."""
    if values.var() == 0:
        return 0.0
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / np.maximum(sizes, 1)
    unexplained = np.var(values - means[groups]) / values.var()
    return float(1 - unexplained * len(values) / max(1, len(values) - np.count_nonzero(sizes)))
