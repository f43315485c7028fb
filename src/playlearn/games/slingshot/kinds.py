"""What a thing in the game can be. Lengths are world units and y points up."""

import functools
import math
from enum import Enum, IntEnum
from typing import NamedTuple

Point = tuple[float, float]

GRAVITY = 9.81 * 0.48
"""What a launched bird feels."""

# Pigs and balls are polygons, as in Science Birds, so they sit still and can be stacked.
_PIG_CORNERS, _BALL_CORNERS = 12, 32


class Category(IntEnum):
    """The lists of an observation. No category is 0, which marks padding."""

    RED_BIRD = 1
    YELLOW_BIRD = 2
    BLUE_BIRD = 3
    BLACK_BIRD = 4
    WHITE_BIRD = 5
    PIG = 6
    TNT = 7
    WOOD = 8
    ICE = 9
    STONE = 10
    PLATFORM = 11
    GROUND = 12


BIRDS = tuple(category for category in Category if category < Category.PIG)
MATERIALS = (Category.WOOD, Category.ICE, Category.STONE)


class Form(Enum):
    BOX = "box"
    ROUND = "round"
    WEDGE = "triangle with its right angle at the bottom left"
    PEAK = "triangle with its apex at the top centre"


class Blast(NamedTuple):
    radius: float
    power: float
    damage: float


class Kind(NamedTuple):
    """A thing's shape and physics. The defaults are those of the ground."""

    category: Category
    form: Form
    width: float
    height: float
    hollow: bool = False
    mass: float = math.inf
    life: float = math.inf
    defence: float = 0.0
    friction: float = 0.4
    bounce: float = 0.0
    gravity: float = GRAVITY
    linear_damping: float = 0.0
    angular_damping: float = 2.0
    points: int = 0
    blast: Blast | None = None
    """Goes off when the thing is destroyed."""
    damage_factors: tuple[float, ...] = ()
    """A bird's, against each of `MATERIALS`."""


def platform(width: float, height: float) -> Kind:
    return Kind(Category.PLATFORM, Form.BOX, width, height)


@functools.lru_cache(maxsize=256)
def corners(form: Form, width: float, height: float) -> tuple[Point, ...]:
    """The outline about the centre of its bounding box, anticlockwise."""
    x, y = width / 2, height / 2
    if form is Form.BOX:
        return (-x, -y), (x, -y), (x, y), (-x, y)
    if form is not Form.ROUND:
        return (-x, -y), (x, -y), (-x if form is Form.WEDGE else 0.0, y)
    # Half a step round, so that it has a flat side to sit on.
    count = _BALL_CORNERS if width == height else _PIG_CORNERS
    half_step = math.pi / count
    x, y = x / math.cos(half_step), y / math.cos(half_step)
    turns = (half_step * (2 * corner + 1) for corner in range(count))
    return tuple((x * math.cos(turn), y * math.sin(turn)) for turn in turns)
