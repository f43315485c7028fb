"""A scene as an agent sees it: one list of objects for each category, in one padded table.

The table is float32 [MAX_OBJECTS, COLUMNS]. The birds come first, in firing order. The other lists
follow in the order of `Category`, each from left to right, and the rows after them are zero.
Lengths are in units of `SCALE`, from the sling's pivot, with y up. Angles are in half turns.
"""

import math

import numpy as np
from numpy.typing import NDArray

from playlearn.core.tables import ANGLE, COLUMNS, Aiming, Course, X
from playlearn.games.slingshot.aim import LATEST_TAP, Pull
from playlearn.games.slingshot.kinds import BIRDS, GRAVITY, MATERIALS, Category, Form
from playlearn.games.slingshot.scene import GROUND_Y, MAX_OBJECTS, Piece, Scene

SHAPE = MAX_OBJECTS, COLUMNS
SCALE = 20.0
"""World units, about as far as a bird flies."""

# A server shows a waiting bird's picture, not its body, so birds get a standard size and place.
_BIRD_SIZE = 0.5
_BIRD_RADIUS = 0.19
# How many angles are offered at each power, from a little downward to nearly straight up.
_FANS = {1.0: 600, 0.9: 150, 0.8: 150, 0.65: 100}
_ANGLES = -0.1, 1.48


def observe(scene: Scene) -> NDArray[np.float32]:
    pivot_x, pivot_y = scene.pivot
    rows: list[tuple[float, ...]] = [
        (1, bird.category, -place * _BIRD_SIZE, 0, _BIRD_SIZE, _BIRD_SIZE, 0, 1, 0, 0)
        for place, bird in enumerate(scene.birds)
    ]
    rows += sorted(
        (
            *(1, piece.kind.category, piece.x - pivot_x, piece.y - pivot_y),
            *_size_and_angle(piece),
            piece.kind.form is Form.ROUND,
            piece.kind.form in (Form.WEDGE, Form.PEAK),
            piece.kind.hollow,
        )
        for piece in scene.pieces
    )
    rows.append((1, Category.GROUND, 0, GROUND_Y - pivot_y, 0, 0, 0, 0, 0, 0))
    table = np.zeros(SHAPE, np.float32)
    table[: len(rows)] = rows
    table[: len(rows), X:ANGLE] /= SCALE
    return table


def aiming_guide() -> Aiming:
    """The arcs of a fan of pulls, in the table's units."""
    pulls = [
        Pull.at(angle, power)
        for power, count in _FANS.items()
        for angle in np.linspace(*_ANGLES, count).tolist()
    ]
    courses = tuple(
        Course(
            tuple(pull.action().tolist()),
            *(value / SCALE for value in (*pull.position((0, 0), 0), *pull.velocity(0))),
        )
        for pull in pulls
    )
    birds = tuple(map(int, BIRDS))
    return Aiming(
        courses,
        GRAVITY / SCALE,
        _BIRD_RADIUS / SCALE,
        near=1 / SCALE,
        missiles=birds,
        targets=(int(Category.PIG),),
        loose=tuple(map(int, (*MATERIALS, Category.TNT))),
        fixed=(int(Category.PLATFORM), int(Category.GROUND)),
        timed=birds[1:],
        longest_timer=LATEST_TAP,
    )


def _size_and_angle(piece: Piece) -> tuple[float, float, float]:
    """The one description of an outline: a box turned least, and a ball not at all."""
    kind, half_turns = piece.kind, piece.angle / math.pi
    if kind.form is Form.ROUND:
        return kind.width, kind.height, 0.0
    if kind.form is not Form.BOX:
        return kind.width, kind.height, math.remainder(half_turns, 2)
    quarters = round(2 * half_turns)
    width, height = (kind.height, kind.width) if quarters % 2 else (kind.width, kind.height)
    return width, height, half_turns - quarters / 2
