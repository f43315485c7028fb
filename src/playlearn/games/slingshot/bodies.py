"""Pieces as Pymunk bodies that behave as they do in Box2D, the engine of Science Birds."""

import functools
import math

import pymunk

from playlearn.games.slingshot.kinds import BIRDS, GRAVITY, Form, Kind, Point, corners
from playlearn.games.slingshot.scene import Piece

_FAR = 1e6
_BIRDS_PASS_EACH_OTHER = pymunk.ShapeFilter(group=1)
_FIXED = pymunk.ShapeFilter(categories=1)

LOOSE_SHAPES = pymunk.ShapeFilter(mask=pymunk.ShapeFilter.ALL_MASKS() ^ _FIXED.categories)
"""For queries that pass over platforms and the ground."""


def fixed_shape(piece: Piece, anchor: pymunk.Body, skin: float) -> pymunk.Shape:
    shape = pymunk.Poly(anchor, piece.outline(), radius=skin)
    shape.filter = _FIXED
    return _with_friction(shape, piece.kind)


def moving_parts(
    piece: Piece, anchor: pymunk.Body, skin: float
) -> tuple[pymunk.Body, pymunk.Shape, list[pymunk.Constraint]]:
    """The constraints give the body its own damping and gravity.

    Pymunk has one of each for a whole space, and a callback for each body would run Python in
    every step.
    """
    kind = piece.kind
    centre, moment = _balance(kind.form, kind.width, kind.height, kind.mass)
    body = pymunk.Body(kind.mass, moment)
    if kind.form in (Form.WEDGE, Form.PEAK):
        body.center_of_gravity = centre
    body.angle = piece.angle
    body.position = piece.x, piece.y
    drags: list[pymunk.Constraint] = [
        pymunk.DampedRotarySpring(anchor, body, 0, 0, kind.angular_damping * moment)
    ]
    shape: pymunk.Shape
    if kind.category in BIRDS:
        shape = pymunk.Circle(body, kind.width / 2 + skin)
        shape.filter = _BIRDS_PASS_EACH_OTHER
    else:
        shape = pymunk.Poly(body, corners(kind.form, kind.width, kind.height), radius=skin)
    # A spring to a point far away pulls evenly, and damps along one axis.
    damping, weight = kind.linear_damping * kind.mass, (kind.gravity - GRAVITY) * kind.mass
    if damping or weight:
        drags.append(
            pymunk.DampedSpring(anchor, body, (0, -_FAR), centre, 0, weight / _FAR, damping)
        )
    if damping:
        drags.append(pymunk.DampedSpring(anchor, body, (-_FAR, 0), centre, 0, 0, damping))
    return body, _with_friction(shape, kind), drags


def _with_friction(shape: pymunk.Shape, kind: Kind) -> pymunk.Shape:
    # Pymunk multiplies two frictions where Box2D takes their geometric mean.
    shape.friction = math.sqrt(kind.friction)
    return shape


@functools.cache
def _balance(form: Form, width: float, height: float, mass: float) -> tuple[Point, float]:
    """The centre of gravity, and the moment about it."""
    outline = corners(form, width, height)
    x, y = (sum(values) / len(outline) for values in zip(*outline, strict=True))
    return (x, y), pymunk.moment_for_poly(mass, outline, (-x, -y))
