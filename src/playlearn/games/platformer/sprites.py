"""The artwork of the platformer. Solid things fill their hit boxes."""

from typing import NamedTuple

import numpy as np

from playlearn.games.art import Point, Sketch, Surface, clouds, glow, gradient, surface
from playlearn.games.platformer.level import (
    BOTTOM_LINE,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    SPIKE_HEIGHT,
    SPIKE_WIDTH,
    TOP_LINE,
    WINDOW_SIZE,
)

_SUIT, _SUIT_LIGHT, _SUIT_SHADE = (30, 32, 62), (62, 68, 116), (16, 16, 36)
_SASH, _SKIN = (240, 52, 60), (255, 216, 176)


class Pose(NamedTuple):
    """Facing right: each leg's knee and foot, each hand, and how high the ribbon flies."""

    legs: tuple[tuple[Point, Point], tuple[Point, Point]]
    hands: tuple[Point, Point]
    ribbon: float


_STANDING = Pose((((10, 37), (7, 42)), ((20, 37), (22, 42))), ((3, 30), (27, 30)), -5)
POSES = {
    "stand": _STANDING,
    "dead": _STANDING._replace(hands=((3, 19), (27, 19))),
    "run 0": Pose((((10, 37), (3, 40)), ((22, 36), (25, 42))), ((3, 26), (27, 24)), 1),
    "run 1": Pose((((13, 38), (12, 42)), ((20, 35), (16, 39))), ((6, 30), (25, 29)), -1),
    "run 2": Pose((((21, 35), (26, 41)), ((12, 38), (5, 42))), ((26, 25), (5, 28)), 2),
    "rise": Pose((((11, 37), (8, 42)), ((24, 32), (21, 38))), ((3, 31), (27, 17)), -7),
    "fall": Pose((((8, 36), (5, 42)), ((22, 36), (25, 42))), ((3, 19), (27, 19)), 6),
}


def backdrop() -> Surface:
    """Misty ridges and a pagoda at dusk, light enough for a dark ninja to stand out."""
    rng, size = np.random.default_rng(5), WINDOW_SIZE
    dusk = {90: (70, 78, 150), 230: (150, 116, 184), 340: (246, 160, 160), 420: (255, 208, 160)}
    sky = gradient(size, size, dusk)
    streaks = clouds(size // 4, size, rng).repeat(4, axis=1)
    sky += np.clip(streaks - 0.45, 0, 1) * (130, 100, 80)
    sheet = surface(sky)
    for left, top in rng.integers((0, TOP_LINE), (size, 220), (50, 2)).tolist():
        sheet.blit(glow(2, (255, 255, 255), rng.uniform(0.4, 1)), (left, top))
    sheet.blit(glow(170, (255, 236, 200), 0.75), (260, 130))
    sun = Sketch(110, 110)
    sun.dot((255, 240, 214), (55, 55), 55)
    sheet.blit(sun.finish(), (375, 245))

    sheet.blit(_ridge(rng, 350, 60, (196, 138, 176), (250, 188, 172)))
    sheet.blit(_ridge(rng, 405, 42, (152, 112, 168), (222, 160, 172)))
    sheet.blit(_pagoda((116, 92, 152)), (62, 352))
    sheet.blit(_ridge(rng, 455, 20, (116, 92, 152), (150, 108, 158)))
    return sheet


def danger_zones() -> Surface:
    """The dark bands outside the red lines, and the lines' light."""
    top, bottom, red, night = TOP_LINE, BOTTOM_LINE, (255, 44, 64), (14, 12, 32)
    upper = {0: (*night, 255), top - 36: (*night, 255), top - 14: (34, 12, 38, 150)}
    upper |= {top - 4: (150, 20, 50, 170), top - 3: (*red, 255), top - 2: (255, 190, 180, 255)}
    upper |= {top - 1: (*red, 255), top: (*red, 110), top + 16: (*red, 0)}
    lower = {bottom + top - 1 - row: colour for row, colour in reversed(upper.items())}
    return surface(gradient(WINDOW_SIZE, WINDOW_SIZE, upper | lower))


def platform(width: int, thickness: int) -> Surface:
    """Brickwork under a cap of moss."""
    rng = np.random.default_rng([width, thickness])
    sketch = Sketch(width, thickness)
    sketch.box((44, 36, 62), (0, 0, width, thickness), 2)
    courses = max(1, round((thickness - 5) / 8))
    height = (thickness - 5) / courses
    for course in range(courses):
        for start in range(1 - 12 * (course % 2), width - 2, 24):
            left, right = max(start, 1), min(start + 23, width - 1)
            top, shade = 4 + course * height, int(rng.integers(-10, 11))
            for colour, inset in (((134, 120, 146), 0), ((102, 90, 120), 1)):
                area = left, top + inset, right - left, height - 1 - inset
                sketch.box(tuple(level + shade for level in colour), area, 1)
    for tuft in range(4, width - 3, 5):
        sketch.dot((40, 124, 84), (tuft, 4), rng.uniform(2, 4))
    sketch.box((78, 186, 104), (0, 0, width, 4.5), 2)
    sketch.box((176, 238, 140), (1, 0, width - 2, 1.5), 1)
    return sketch.finish()


def spike() -> Surface:
    sketch = Sketch(SPIKE_WIDTH, SPIKE_HEIGHT)
    tip, foot = (SPIKE_WIDTH / 2, 0), SPIKE_HEIGHT
    sketch.shape((40, 20, 44), [(-1, foot), (tip[0], -1.5), (SPIKE_WIDTH + 1, foot)])
    sketch.shape((250, 250, 255), [(0.8, foot), (tip[0], 1), (tip[0], foot)])
    sketch.shape((150, 158, 190), [(tip[0], foot), (tip[0], 1), (SPIKE_WIDTH - 0.8, foot)])
    sketch.shape(_SASH, [(3.2, 5), tip, (6.8, 5)])
    sketch.box((150, 24, 44), (0, foot - 2, SPIKE_WIDTH, 2))
    return sketch.finish()


def ninja(pose_name: str, facing: int) -> Surface:
    pose, sketch = POSES[pose_name], Sketch(PLAYER_WIDTH, PLAYER_HEIGHT)
    sketch.stroke(_SUIT_SHADE, [(11, 23), pose.hands[0]], 5)
    sketch.dot(_SKIN, pose.hands[0], 2.3)
    sketch.stroke(_SUIT_SHADE, [(12, 32), *pose.legs[0]], 6)
    sketch.stroke(_SUIT, [(18, 32), *pose.legs[1]], 6)
    sketch.box(_SUIT, (8, 18, 15, 17), 4)
    sketch.stroke(_SUIT_LIGHT, [(11, 22), (18, 29)], 1.2)
    sketch.box(_SASH, (8, 29, 15, 3), 1)
    sketch.stroke(_SUIT, [(20, 23), pose.hands[1]], 5)
    sketch.dot(_SKIN, pose.hands[1], 2.3)

    for spread in (-2, 2):
        sketch.stroke(_SASH, [(7, 7), (3, 7 - pose.ribbon / 2), (1, 8 - pose.ribbon + spread)], 2)
    sketch.box(_SUIT_LIGHT, (5, 0, 23, 21), 10)
    sketch.box(_SUIT, (5, 1.2, 22, 20), 10)
    sketch.box(_SASH, (5.2, 4.8, 22.4, 3.2), 1.5)
    sketch.box(_SKIN, (11, 9, 16.5, 7), 3.5)
    for eye in (16.5, 23.5):
        if pose_name == "dead":
            for slant in (-1.7, 1.7):
                sketch.stroke(_SUIT_SHADE, [(eye - slant, 10.8), (eye + slant, 14.2)], 1)
        else:
            sketch.oval(_SUIT_SHADE, (eye - 1.6, 10, 3.2, 5))
            sketch.dot((255, 255, 255), (eye + 0.4, 11.5), 0.8)
    return sketch.finish(mirrored=facing < 0)


def _ridge(
    rng: np.random.Generator, level: int, swing: int, crest: tuple[int, ...], mist: tuple[int, ...]
) -> Surface:
    x = np.arange(WINDOW_SIZE)
    skyline = np.full(WINDOW_SIZE, float(level))
    for points in (7, 15, 41):
        heights = rng.uniform(-1, 1, points) * swing * 6 / points
        skyline += np.interp(x, np.linspace(0, WINDOW_SIZE, points), heights)
    stops = {level - swing // 2: (*crest, 255), level + 70: (*mist, 255)}
    sheet = gradient(WINDOW_SIZE, WINDOW_SIZE, stops)
    sheet[..., 3] *= np.clip(x[:, None] - skyline, 0, 1)
    return surface(sheet)


def _pagoda(colour: tuple[int, ...]) -> Surface:
    sketch = Sketch(80, 130)
    sketch.stroke(colour, [(40, 1), (40, 22)], 2)
    sketch.box(colour, (18, 96, 44, 34))
    for storey in range(4):
        y, reach = 28 + 21 * storey, 20 + 6 * storey
        sketch.box(colour, (40 - reach / 2, y, reach, 21))
        half_roof = [(reach / 3, y - 10), (0.7 * reach, y - 3), (reach, y - 4), (reach - 5, y + 2)]
        other_half = [(40 - x, height) for x, height in reversed(half_roof)]
        sketch.shape(colour, [(40 + x, height) for x, height in half_roof] + other_half)
        sketch.box((255, 206, 150), (38, y + 4, 4, 5), 1)
    return sketch.finish()
