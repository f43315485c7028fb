"""A level between shots. A scene never changes, so any number of shots can start from it."""

import math
from typing import NamedTuple

from playlearn.games.slingshot.kinds import Category, Kind, Point, corners
from playlearn.games.slingshot.rules import PHYQ, Rules

GROUND_Y = -3.5
MAX_OBJECTS = 320
"""Birds, pigs, blocks, TNT, platforms and the ground, together."""


class Piece(NamedTuple):
    """Placed by the centre of its unturned bounding box, and turned anticlockwise in radians."""

    kind: Kind
    x: float
    y: float
    angle: float = 0.0
    damage: float = 0.0

    def outline(self) -> list[Point]:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return [
            (self.x + x * cos - y * sin, self.y + x * sin + y * cos)
            for x, y in corners(self.kind.form, self.kind.width, self.kind.height)
        ]


class Scene(NamedTuple):
    pieces: tuple[Piece, ...]
    birds: tuple[Kind, ...]
    """Those left, in firing order."""
    pivot: Point = (-12.15, -1.7)
    """Where the sling holds a bird. Shots go to the right."""
    half_width: float = 17.5
    """Whatever goes further than this from x = 0 is destroyed."""
    rules: Rules = PHYQ
    score: int = 0

    @property
    def pigs(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind.category is Category.PIG]

    @property
    def won(self) -> bool:
        return not self.pigs

    @property
    def over(self) -> bool:
        return not self.birds or self.won
