"""The artwork of asteroids. Solid things fill their hit boxes; only light spills outside."""

import math

import numpy as np

from playlearn.games.art import Sketch, Surface, clouds, glow, gradient, surface
from playlearn.games.asteroids.rules import (
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    SCORE_LINE_HEIGHT,
    THING_SIZE,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
)


def backdrop() -> Surface:
    """A nebula over the rim of a planet."""
    rng = np.random.default_rng(3)
    size = WINDOW_WIDTH, WINDOW_HEIGHT
    sky = gradient(*size, {0: (5, 6, 20), WINDOW_HEIGHT: (12, 12, 38)})
    sky += clouds(*size, rng) ** 3 * (78, 20, 92) + clouds(*size, rng) ** 3 * (4, 52, 78)

    y, x = np.mgrid[:WINDOW_HEIGHT, :WINDOW_WIDTH]
    altitude = (np.hypot(x - 330, y - 1130) - 700)[..., None]
    ground = clouds(*size, rng) ** 2 * (14, 52, 62) + (6, 14, 38)
    sky += (ground - sky) * np.clip(0.5 - altitude, 0, 1)
    sky += np.exp(-np.abs(altitude) / np.where(altitude > 0, 9, 24)) * (26, 76, 120)

    sheet = surface(sky)
    for left, top in rng.integers(0, (WINDOW_WIDTH, 420), (230, 2)).tolist():
        radius = int(rng.choice([2, 2, 2, 3]))
        sheet.blit(glow(radius, (205, 220, 255), rng.uniform(0.25, 1)), (left, top))
    return sheet


def frame() -> Surface:
    """The deadly side walls, the floor and the panel behind the score."""
    y, x = np.mgrid[:WINDOW_HEIGHT, :WINDOW_WIDTH]
    from_wall = np.minimum(x, WINDOW_WIDTH - 1 - x)
    from_edge = np.minimum(from_wall, np.minimum(y, WINDOW_HEIGHT - 1 - y))
    sheet = gradient(WINDOW_WIDTH, WINDOW_HEIGHT, {0: (255, 70, 110, 0)})
    sheet[..., 3] = 130 * np.exp(-np.abs(from_wall - 5) / 5)
    sheet[y < SCORE_LINE_HEIGHT] = 8, 10, 28, 225
    sheet[y == SCORE_LINE_HEIGHT - 1] = 70, 90, 150, 255
    sheet[from_edge < 6] = 214, 226, 255, 255
    sheet[from_edge < 3] = 4, 4, 14, 255
    return surface(sheet)


def ship(heading: int, wrecked: bool) -> Surface:
    """A saucer whose pilot looks where it is going."""
    sketch = Sketch(PLAYER_WIDTH, PLAYER_HEIGHT)
    sketch.box((150, 225, 255), (4, 0, 22, 16), 8)
    sketch.box((36, 84, 140), (5, 1, 20, 14), 7)
    sketch.oval((130, 235, 120), (9 + heading, 2, 12, 11))
    for eye in (12.5 + 2 * heading, 17.5 + 2 * heading):
        if wrecked:
            sketch.stroke((16, 30, 30), [(eye - 1.3, 6), (eye + 1.3, 6)], 1)
        else:
            sketch.dot((255, 255, 255), (eye, 6), 2)
            sketch.dot((16, 30, 30), (eye + 0.6 * heading, 5.6), 1.2)
    sketch.box((126, 130, 140), (0, 9, 30, 9), 4)
    sketch.box((226, 226, 208), (0, 9, 30, 6), 3)
    sketch.box((255, 255, 250), (3, 9.5, 24, 1.2), 1)
    for lamp in (6, 12, 18, 24):
        sketch.dot((240, 70, 60) if wrecked else (30, 170, 240), (lamp, 13.2), 1.4)
    return sketch.finish()


def coin(turn: float) -> Surface:
    """`turn` runs from 0 to 1. The coin never gets so thin that it is hard to see."""
    facing = abs(math.cos(math.pi * turn))
    width = THING_SIZE * (0.55 + 0.45 * facing)
    left, rim = (THING_SIZE - width) / 2, 1.6 * (1 - facing)
    face = left + (rim if turn < 0.5 else 0)
    sketch = Sketch(THING_SIZE, THING_SIZE)
    sketch.oval((204, 130, 20), (left, 0, width, THING_SIZE))
    sketch.oval((255, 238, 140), (face, 0, width - rim, THING_SIZE))
    sketch.oval((255, 200, 40), (face + 1.2, 1.2, width - rim - 2.4, THING_SIZE - 2.4))
    sketch.box((196, 124, 16), (face + (width - rim) / 2 - 0.8, 3.2, 1.6, 5.6), 0.8)
    return sketch.finish()


def rock(turn: float) -> Surface:
    """`turn` runs from 0 to 1. The light stays at the top left as the rock tumbles."""

    def spot(angle: float, radius: float) -> tuple[float, float]:
        angle += math.tau * turn
        return THING_SIZE / 2 + radius * math.cos(angle), THING_SIZE / 2 + radius * math.sin(angle)

    radii = (7, 6, 6.9, 5.8, 7.1, 6.4, 5.9, 7, 6.1)
    outline = [spot(math.tau * corner / len(radii), radius) for corner, radius in enumerate(radii)]
    sketch = Sketch(THING_SIZE, THING_SIZE)
    sketch.shape((96, 108, 112), outline)
    sketch.shape((166, 186, 178), [(0.84 * x + 0.3, 0.84 * y + 0.2) for x, y in outline])
    for angle, distance, radius in ((0.4, 2.6, 1.7), (2.7, 2.9, 1.2), (4.6, 2.8, 1)):
        sketch.dot((88, 104, 104), spot(angle, distance), radius)
    return sketch.finish()


def trail(length: int) -> Surface:
    """The fire behind a rock."""
    stops = {0: (255, 40, 60, 0), length * 2 // 3: (255, 70, 50, 120), length: (255, 150, 80, 230)}
    sheet = gradient(THING_SIZE + 4, length, stops)
    y, x = np.mgrid[:length, : THING_SIZE + 4]
    half_width = 2 + THING_SIZE / 2 * (y + 1) / length
    sheet[..., 3] *= np.clip(1 - ((x - THING_SIZE / 2 - 1.5) / half_width) ** 2, 0, 1)
    return surface(sheet)
