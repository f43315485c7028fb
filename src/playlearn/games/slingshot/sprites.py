"""The picture of each kind of thing, drawn large and then reduced for smooth edges."""

import functools
import math
from collections.abc import Iterable

import pygame

from playlearn.games.slingshot.kinds import BIRDS, Category, Form, Kind, Point, corners

Colour = tuple[int, int, int]

# Fill and edge.
COLOURS: dict[Category, tuple[Colour, Colour]] = {
    Category.RED_BIRD: ((212, 20, 44), (116, 12, 36)),
    Category.YELLOW_BIRD: ((242, 214, 36), (150, 124, 0)),
    Category.BLUE_BIRD: ((88, 160, 190), (32, 80, 128)),
    Category.BLACK_BIRD: ((52, 52, 60), (16, 16, 24)),
    Category.WHITE_BIRD: ((234, 230, 202), (140, 132, 104)),
    Category.PIG: ((108, 220, 72), (44, 120, 36)),
    Category.TNT: ((204, 56, 40), (116, 24, 16)),
    Category.WOOD: ((228, 148, 40), (150, 76, 12)),
    Category.ICE: ((124, 206, 246), (44, 128, 204)),
    Category.STONE: ((158, 158, 160), (84, 86, 100)),
    Category.PLATFORM: ((92, 62, 44), (72, 48, 34)),
}
_WHITE, _INK, _BEAK = (255, 255, 255), (24, 20, 32), (255, 164, 72)
_ZOOM = 4
# Room round the outline for ears, beaks and tails, as a share of the size.
_MARGIN = 0.4


class _Pen:
    """Draws in coordinates that run from -1 to 1 across a thing, with y up."""

    def __init__(self, kind: Kind, scale: float) -> None:
        self._half = kind.width * scale / 2, kind.height * scale / 2
        room = 2 + 4 * _MARGIN * (kind.form is Form.ROUND)
        size = [_ZOOM * 2 * math.ceil(half * room / 2 / _ZOOM + 1) for half in self._half]
        self.fill, self.edge = COLOURS[kind.category]
        self.surface = pygame.Surface(size, pygame.SRCALPHA)
        # Clear pixels have the edge's colour, or smoothing would leave a black fringe.
        self.surface.fill((*self.edge, 0))
        self.stroke = max(_ZOOM, round(scale * 0.028))

    def at(self, x: float, y: float) -> Point:
        width, height = self.surface.get_size()
        return width / 2 + x * self._half[0], height / 2 - y * self._half[1]

    def tint(self, amount: int) -> Colour:
        red, green, blue = (min(255, max(0, channel + amount)) for channel in self.fill)
        return red, green, blue

    def oval(self, colour: Colour, x: float, y: float, wide: float, tall: float = 0) -> None:
        (left, top), (right, bottom) = (
            self.at(x + side * wide, y - side * (tall or wide)) for side in (-1, 1)
        )
        pygame.draw.ellipse(self.surface, colour, (left, top, right - left, bottom - top))

    def polygon(self, colour: tuple[int, ...], points: Iterable[Point]) -> None:
        pygame.draw.polygon(self.surface, colour, [self.at(*point) for point in points])

    def line(self, colour: Colour, *points: Point) -> None:
        pixels = [self.at(*point) for point in points]
        pygame.draw.lines(self.surface, colour, False, pixels, self.stroke)

    def body(self, form: Form) -> None:
        """The outline, filled, with its edge inside it."""
        inner_x, inner_y = (max(0.0, 1 - self.stroke / half) for half in self._half)
        if form is Form.ROUND:
            self.oval(self.edge, 0, 0, 1)
            self.oval(self.fill, 0, 0, inner_x, inner_y)
            return
        self.polygon(self.edge, corners(form, 2, 2))
        if form is Form.BOX:
            self.polygon(self.fill, corners(form, 2 * inner_x, 2 * inner_y))
        else:
            self.polygon(self.fill, _shrunk(form, 1 - 1.65 * (1 - inner_x)))


def _shrunk(form: Form, share: float) -> list[Point]:
    """An outline, scaled about the point that is equally far from all its sides."""
    x, y = {Form.WEDGE: (-0.41, -0.41), Form.PEAK: (0.0, -0.38)}.get(form, (0.0, 0.0))
    return [(x + (u - x) * share, y + (v - y) * share) for u, v in corners(form, 2, 2)]


@functools.lru_cache(maxsize=512)
def sprite(kind: Kind, scale: float, hurt: bool) -> pygame.Surface:
    """Unturned and centred, at `scale` pixels to a world unit."""
    pen = _Pen(kind, scale * _ZOOM)
    if kind.category in BIRDS:
        _bird(pen, kind)
    elif kind.category is Category.PIG:
        _pig(pen, hurt)
    elif kind.category is Category.TNT:
        _tnt(pen)
    else:
        _block(pen, kind, hurt)
    return pygame.transform.smoothscale_by(pen.surface, 1 / _ZOOM)


def _block(pen: _Pen, kind: Kind, cracked: bool) -> None:
    pen.body(kind.form)
    if kind.hollow:
        pen.polygon(pen.edge, _shrunk(kind.form, 0.52))
        pen.polygon((*pen.edge, 0), _shrunk(kind.form, 0.4))
    elif kind.form is Form.ROUND:
        pen.oval(pen.tint(-14), 0, 0, 0.62)
        pen.oval(pen.tint(14), 0.1, 0.1, 0.46)
    elif kind.form is Form.BOX:
        pen.line(pen.tint(16), (-0.8, 0.3), (0.4, 0.3))
        pen.line(pen.tint(-14), (-0.3, -0.3), (0.8, -0.3))
    else:
        pen.polygon(pen.tint(12), _shrunk(kind.form, 0.45))
    if cracked:
        pen.line(pen.edge, (-0.55, -0.95), (-0.4, -0.6), (-0.55, -0.35), (-0.45, -0.1))


def _tnt(pen: _Pen) -> None:
    pen.body(Form.BOX)
    pen.polygon((252, 228, 160), [(0, 0.72), (0.72, 0), (0, -0.72), (-0.72, 0)])
    bolt = [(0.16, 0.5), (-0.26, -0.08), (-0.02, -0.08), (-0.16, -0.5), (0.26, 0.1), (0.02, 0.1)]
    pen.polygon(pen.edge, bolt)


def _pig(pen: _Pen, bruised: bool) -> None:
    for side in (-1, 1):
        pen.polygon(pen.edge, [(side * 0.2, 0.9), (side * 0.8, 1.2), (side * 0.85, 0.45)])
    pen.body(Form.ROUND)
    pen.oval((255, 176, 168), -0.1, -0.25, 0.4, 0.3)
    for side in (-1, 1):
        pen.oval((168, 72, 88), -0.1 + side * 0.16, -0.25, 0.08, 0.12)
        pen.oval((150, 110, 200) if bruised else _WHITE, side * 0.38 - 0.05, 0.3, 0.23)
        pen.oval(_INK, side * 0.38 - 0.12, 0.3, 0.12)


def _bird(pen: _Pen, kind: Kind) -> None:
    if not kind.damage_factors:
        pen.oval(pen.edge, 0, 0, 0.85, 1.1)
        pen.oval(_WHITE, 0, 0, 0.7, 0.95)
        return
    pen.polygon(pen.edge, [(-0.8, 0.2), (-1.55, 0.6), (-1.3, 0.05), (-1.55, -0.3), (-0.8, -0.3)])
    pen.polygon(pen.edge, [(0.2, 0.9), (-0.1, 1.45), (-0.25, 1.1), (-0.6, 1.3), (-0.45, 0.8)])
    pen.body(Form.ROUND)
    pen.oval(pen.tint(-16), -0.3, -0.2, 0.42, 0.28)
    pen.polygon(_BEAK, [(0.7, 0.15), (1.5, -0.1), (0.7, -0.4)])
    pen.oval(_WHITE, 0.35, 0.3, 0.3)
    pen.oval(_INK, 0.45, 0.3, 0.16)
