"""From the outlines that a server shows to a scene like those of `slingshot`."""

import math
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from pymunk import Vec2d, area_for_poly
from pymunk.autogeometry import to_convex_hull

from playlearn.adapters.aibirds.camera import Camera
from playlearn.games.slingshot.kinds import BIRDS, MATERIALS, Category, Form, Kind, Point
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import MAX_OBJECTS, Piece, Scene

# How much of its smallest rectangle a shape fills: a triangle a half, and a disc 0.79.
_TRIANGLE_FILL, _DISC_FILL, _DISC_ASPECT = 0.68, 0.87, 1.3
_SMALLEST_DISC = 0.3
# Past that of a wedge boxed along its long side, which is 2.
_PLANK_ASPECT = 2.6
# Between a wedge's right angle and a peak's widest, which is 63 degrees.
_WEDGE_CORNER = math.radians(77)
_MOST_CORNERS = 24
_THINNEST = 0.02
# In units. A level is about 35 wide.
_FURTHEST = 1000
_BIRD_KINDS = {kind.category: kind for kind in PHYQ.birds.values()}


class UnreadableSceneError(ValueError):
    """Its text completes "The server ..."."""


class Outline(NamedTuple):
    category: Category
    pixels: list[Point]
    hollow: bool = False
    form: Form | None = None
    """None if it must be judged from the pixels."""


class Sight(NamedTuple):
    scene: Scene
    camera: Camera


def middle(points: list[Point]) -> Point:
    xs, ys = zip(*points, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def assemble(outlines: list[Outline], camera: Camera) -> Sight:
    """The scene's pieces have a shape but no physics: it is for `observe`, not for `shoot`."""
    if len(outlines) >= MAX_OBJECTS:
        raise UnreadableSceneError(
            f"showed {len(outlines)} objects, past the limit of {MAX_OBJECTS - 1},"
        )
    pixels = [camera.pivot, *(pixel for outline in outlines for pixel in outline.pixels)]
    if max(math.hypot(*camera.world(pixel)) for pixel in pixels) > _FURTHEST:
        raise UnreadableSceneError("showed something far outside any level")
    # The loaded bird is nearest the pivot, and the queue leads away from it.
    birds = sorted(
        (math.dist(middle(outline.pixels), camera.pivot), outline.category)
        for outline in outlines
        if outline.category in BIRDS and camera.is_at_sling(middle(outline.pixels))
    )
    pieces = (fit(outline, camera) for outline in outlines if outline.category not in BIRDS)
    queue = tuple(_BIRD_KINDS[category] for _, category in birds)
    return Sight(Scene(tuple(pieces), queue, camera.world(camera.pivot)), camera)


def fit(outline: Outline, camera: Camera) -> Piece:
    """The box, disc or triangle that an outline shows."""
    hull = convex_hull([camera.world(pixel) for pixel in outline.pixels])
    centre, width, height, angle = smallest_rectangle(hull)
    form = outline.form or _form(outline.category, hull, width, height)
    if form is Form.ROUND:
        centre, angle = Vec2d(*middle(list(hull))), 0.0
        width, height = np.ptp(hull, axis=0).tolist()
    elif form is not Form.BOX and len(hull) >= 3:
        form, centre, width, height, angle = _triangle(hull)
    size = max(width, _THINNEST), max(height, _THINNEST)
    return Piece(Kind(outline.category, form, *size, outline.hollow), *centre, angle)


def convex_hull(points: list[Point]) -> list[Vec2d]:
    """Anticlockwise where y is up."""
    return [Vec2d(*point) for point in to_convex_hull(points, 0)[:-1]]


def smallest_rectangle(hull: list[Vec2d]) -> tuple[Vec2d, float, float, float]:
    """Its centre, width, height and angle. One of its sides lies along a side of the hull."""
    points = np.array([complex(*point) for point in hull])
    angles = np.angle(np.roll(points, -1) - points)
    turned = points * np.exp(-1j * angles)[:, None]
    widths, heights = np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)
    best = np.argmin(widths * heights)
    width, height, angle = float(widths[best]), float(heights[best]), float(angles[best])
    corner = Vec2d(float(turned[best].real.min()), float(turned[best].imag.min()))
    return (corner + Vec2d(width, height) / 2).rotated(angle), width, height, angle


def _form(category: Category, hull: list[Vec2d], width: float, height: float) -> Form:
    if category is Category.PIG:
        return Form.ROUND
    if category not in MATERIALS or max(width, height) > _PLANK_ASPECT * min(width, height):
        return Form.BOX
    fill = area_for_poly(hull) / (width * height)
    if fill < _TRIANGLE_FILL:
        return Form.WEDGE
    squat = _SMALLEST_DISC < max(width, height) < _DISC_ASPECT * min(width, height)
    return Form.ROUND if fill < _DISC_FILL and squat and len(hull) > 5 else Form.BOX


def _triangle(hull: list[Vec2d]) -> tuple[Form, Vec2d, float, float, float]:
    corners = max(combinations(hull[:: 1 + len(hull) // _MOST_CORNERS], 3), key=area_for_poly)
    # Each way round from one corner: the corner, the side that leaves it, and the side back to it.
    turns = [
        (start, end - start, sum(corners, Vec2d.zero()) - end - 2 * start)
        for start, end in pairwise((*corners, corners[0]))
    ]
    corner, base, side = max(turns, key=lambda turn: turn[1].get_angle_between(turn[2]))
    if base.get_angle_between(side) > _WEDGE_CORNER:
        return Form.WEDGE, corner + (base + side) / 2, base.length, side.length, base.angle
    corner, base, side = min(turns, key=lambda turn: turn[1].length)
    rise = side - base / 2
    return Form.PEAK, corner + (base + rise) / 2, base.length, rise.length, base.angle
