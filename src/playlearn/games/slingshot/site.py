"""A place on which to build a puzzle, in coordinates of its own."""

import math
import random
from typing import NamedTuple

from playlearn.games.slingshot.kinds import MATERIALS, Category, Kind, platform
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import GROUND_Y, Piece

# Two skins, less a little so that what is stacked starts in contact.
_GAP = 2 * PHYQ.skin - 0.002


class Span(NamedTuple):
    left: float
    right: float
    top: float


class Site:
    """(0, 0) is the left end of the puzzle's floor. `place` moves it into the world."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.between = rng.uniform
        self.thickness = rng.uniform(0.18, 0.64)
        """Of this puzzle's platforms."""
        self._pieces: list[Piece] = []

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def material(self) -> Category:
        return self.rng.choice(MATERIALS)

    def block(self, *names: str, material: Category | None = None) -> Kind:
        """One of these blocks."""
        return PHYQ.blocks[self.rng.choice(names), material or self.material()]

    def put(self, kind: Kind, x: float, floor: float, upright: bool = False) -> float:
        """Stand a thing on `floor`, and return the height of its top."""
        height = kind.width if upright else kind.height
        self._pieces.append(Piece(kind, x, floor + _GAP + height / 2, upright * math.pi / 2))
        return floor + _GAP + height

    def pig(self, x: float, floor: float = 0.0, medium: float = 0.0) -> float:
        """A small pig, or with the chance `medium` a medium one."""
        return self.put(PHYQ.pigs["BasicMedium" if self.chance(medium) else "BasicSmall"], x, floor)

    def shelf(self, left: float, right: float, top: float) -> None:
        self.slope(left, top, right, top)

    def roof(self, left: float, right: float, underside: float) -> float:
        """A shelf by its underside. Returns its top."""
        self.shelf(left, right, underside + self.thickness)
        return underside + self.thickness

    def wall(self, left: float, bottom: float, top: float) -> float:
        """Returns its right side."""
        self.slope(left, bottom, left, top)
        return left + self.thickness

    def slope(self, x: float, y: float, to_x: float, to_y: float) -> None:
        """A platform with one face along this line, and its bulk on the line's right hand."""
        angle, half = math.atan2(to_y - y, to_x - x), self.thickness / 2
        centre = (x + to_x) / 2 + half * math.sin(angle), (y + to_y) / 2 - half * math.cos(angle)
        kind = platform(math.hypot(to_x - x, to_y - y), self.thickness)
        self._pieces.append(Piece(kind, *centre, angle))

    def span(self) -> Span:
        xs, ys = zip(*(point for piece in self._pieces for point in piece.outline()), strict=True)
        return Span(min(xs), max(xs), max(ys))

    def place(self, left: float, height: float) -> list[Piece]:
        """The pieces with their left end at `left`, on a shelf if `height` is above the ground."""
        span = self.span()
        if height > 0:
            self.shelf(span.left - self.between(0, 0.4), span.right + self.between(0, 0.4), 0)
        right, up = left - span.left, GROUND_Y + height
        return [piece._replace(x=piece.x + right, y=piece.y + up) for piece in self._pieces]
