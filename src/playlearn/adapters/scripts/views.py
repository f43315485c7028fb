"""What the agent gets to see: the cropped screen, and the object list from a frame's marks."""

from collections import defaultdict

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame.transform import scale

from playlearn.adapters.scripts.recorder import Mark
from playlearn.core.errors import UserError
from playlearn.core.objects import COLUMNS, KIND, MAX_OBJECTS, VX, VY, Box, no_objects

# Anything this wide, or covering this much of the screen, is scenery.
_SCENERY_WIDTH = 0.9
_SCENERY_AREA = 0.4
# A move of more than this share of the screen in one decision is a jump, not a velocity.
_REACH = 0.3

# A kind and the id of an owner, and where each such pair was drawn.
Identity = tuple[int, int]
Places = dict[Identity, tuple[float, float] | None]


class Viewport:
    """The screen size of the first episode, and the part of it that the agent sees."""

    def __init__(self, size: tuple[int, int], crop: Box | None) -> None:
        self.size = size
        self.area = pygame.Rect(crop or (0, 0, *size))
        if not pygame.Rect(0, 0, *size).contains(self.area):
            raise UserError(
                f"`crop` = {list(self.area)} reaches outside the game's {size[0]} x {size[1]} "
                "screen. It is [left, top, width, height]."
            )
        self._pixels = np.zeros((self.area.height, self.area.width, 3), np.uint8)
        # Blitting into a surface over the array converts to RGB with no further copy.
        self._target = pygame.image.frombuffer(self._pixels.data, self.area.size, "RGB")

    def capture(self, screen: pygame.Surface) -> NDArray[np.uint8]:
        if screen.get_size() != self.size:
            screen = scale(screen, self.size)
        self._target.blit(screen, (0, 0), self.area)
        return self._pixels


class ObjectLister:
    def __init__(self) -> None:
        # Numba is slow to import, and copies that show only pixels have no use for it.
        from playlearn.vision.tracking import fill_velocities

        self._fill_velocities = fill_velocities
        self.objects, self._previous = no_objects(), no_objects()
        # Compile before the game's modules can hide any that Numba imports.
        fill_velocities(self.objects, self._previous, 1.0)
        self.reset()

    def reset(self) -> None:
        self.objects[:] = 0
        self._places: Places = {}
        # Keeping the last marks keeps their owners' ids from being given to new objects.
        self._marks: list[Mark] = []

    def update(self, marks: list[Mark], screen_size: tuple[int, int], viewport: Viewport) -> None:
        """List the objects of a new decision, with velocities since the last one."""
        full_width, full_height = viewport.size
        if screen_size != viewport.size:
            across, down = full_width / screen_size[0], full_height / screen_size[1]
            marks = [
                (k, o, x * across, y * down, w * across, h * down) for k, o, x, y, w, h in marks
            ]
        left, top, view_width, view_height = viewport.area
        widest, largest = _SCENERY_WIDTH * full_width, _SCENERY_AREA * full_width * full_height
        rows: list[tuple[float, ...]] = []
        identities: list[Identity | None] = []
        places: Places = {}
        for kind, owner, x, y, width, height in marks:
            x, y = x - left, y - top
            in_view = -width < x < view_width and -height < y < view_height
            if not in_view or not 0 < width < widest or width * min(height, full_height) > largest:
                continue
            x, y = x + width / 2, y + height / 2
            rows.append((kind % 2**24 + 1, x, y, width, height, 0, 0))
            identity = None if owner is None else (kind, id(owner))
            identities.append(identity)
            if identity:
                # An owner that draws many things at one place identifies none of them.
                places[identity] = None if identity in places else (x, y)

        if len(rows) > MAX_OBJECTS:
            kept = _thinned([row[KIND] for row in rows])
            rows, identities = [rows[i] for i in kept], [identities[i] for i in kept]
        self.objects, self._previous = self._previous, self.objects
        self.objects[len(rows) :] = 0
        self.objects[: len(rows)] = np.array(rows, np.float32).reshape(-1, COLUMNS)
        self._set_velocities(identities, places, _REACH * min(viewport.size))
        self._places, self._marks = places, marks

    def _set_velocities(
        self, identities: list[Identity | None], places: Places, reach: float
    ) -> None:
        self._fill_velocities(self.objects, self._previous, reach)
        rows, velocities = [], []
        for row, identity in enumerate(identities):
            if identity and (now := places[identity]) and (before := self._places.get(identity)):
                vx, vy = now[0] - before[0], now[1] - before[1]
                rows.append(row)
                velocities.append((vx, vy) if abs(vx) <= reach >= abs(vy) else (0.0, 0.0))
        if rows:
            self.objects[rows, VX : VY + 1] = velocities


def _thinned(kinds: list[float]) -> list[int]:
    """The rows to keep of a list that is too long. Only the most numerous kinds lose any."""
    by_kind = defaultdict(list)
    for row, kind in enumerate(kinds):
        by_kind[kind].append(row)
    kept: list[int] = []
    for index, rows in enumerate(sorted(by_kind.values(), key=len)):
        share = (MAX_OBJECTS - len(kept)) // (len(by_kind) - index)
        if len(rows) > share:
            # Evenly spaced, from the first to the last.
            rows = [rows[i * (len(rows) - 1) // max(share - 1, 1)] for i in range(share)]
        kept += rows
    return sorted(kept)
