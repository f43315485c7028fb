"""Between a server's pixels and the game's units. The sling gives both the origin and the scale."""

import math
from typing import NamedTuple

from playlearn.adapters.aibirds.client import Pixel
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.kinds import Point
from playlearn.games.slingshot.scene import GROUND_Y

# Where the pivot is from the sling's top left corner, both in widths of the sling.
CLASSIC_PIVOT, SCIENCE_BIRDS_PIVOT = (0.5, 0.65), (0.45, 0.35)
# The sling's width plus its height, in units in which a full pull carries as far as it does here.
_SLING_UNITS = 2.7
_FULL_PULL = 0.995
# The pull stops at full stretch, so a longer drag changes nothing but gives a finer angle.
_LONG_DRAG = 10.0
_BIRDS_END = 0.75


class Camera(NamedTuple):
    """Pixels run from the top left. In the world, the pivot is at x = 0 and shots go right."""

    pivot: Point
    ground: float
    scale: float
    """Pixels in a unit."""
    facing: int = 1
    """-1 where the sling shoots to the left of the screen."""

    @classmethod
    def from_sling(
        cls, sling: list[Point], pivot: Point, scale: float = 0.0, ground: float | None = None
    ) -> "Camera":
        xs, ys = zip(*sling, strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        return cls(
            (min(xs) + pivot[0] * width, min(ys) + pivot[1] * width),
            max(ys) if ground is None else ground,
            scale or max(1.0, width + height) / _SLING_UNITS,
        )

    def world(self, pixel: Point) -> Point:
        x = self.facing * (pixel[0] - self.pivot[0]) / self.scale
        return x, GROUND_Y + (self.ground - pixel[1]) / self.scale

    def is_at_sling(self, pixel: Point) -> bool:
        """Whether this is where birds wait, on the sling or behind it."""
        return self.world(pixel)[0] < _BIRDS_END

    def drag(self, pull: Pull) -> tuple[Pixel, Pixel]:
        """Where to press, and where to let go."""
        full = math.hypot(pull.back, pull.down) > _FULL_PULL
        reach = self.scale * (_LONG_DRAG if full else 1.0)
        x, y = self.pivot
        release = round(x - self.facing * pull.back * reach), round(y + pull.down * reach)
        return (round(x), round(y)), release
