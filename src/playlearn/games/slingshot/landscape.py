"""The scenery behind and below a level."""

import random

import numpy as np
import pygame

_SKY_TOP, _SKY_BOTTOM = pygame.Color(166, 200, 236), pygame.Color(232, 242, 246)


def paint_distance(surface: pygame.Surface, ground: float) -> None:
    """Sky and hills, down to the pixel row `ground`."""
    width, height = surface.get_size()
    for row in range(height):
        surface.fill(_SKY_TOP.lerp(_SKY_BOTTOM, min(1, row / ground)), (0, row, width, 1))
    pygame.draw.circle(surface, (255, 250, 232), (0.3 * width, 0.24 * height), 0.055 * height)
    for x, y, size in (
        (0.16, 0.2, 0.04),
        (0.47, 0.12, 0.03),
        (0.68, 0.31, 0.034),
        (0.93, 0.4, 0.02),
    ):
        radius = size * height
        for right, share in ((-1.7, 0.7), (-0.6, 1.25), (0.7, 1.0), (1.7, 0.6)):
            centre = x * width + right * radius, y * height - share * radius
            pygame.draw.circle(surface, (246, 250, 255), centre, share * radius)
        base = x * width - 1.7 * radius, y * height - radius, 3.4 * radius, radius
        surface.fill((246, 250, 255), base)
    for colour, rise, waves in (
        ((200, 216, 234), 0.24, 9),
        ((188, 214, 208), 0.13, 6),
        ((172, 208, 178), 0.05, 11),
    ):
        xs = np.linspace(0, 1, 120)
        swell = 1 + 0.35 * np.sin(waves * xs + waves) + 0.12 * np.sin(2.7 * waves * xs)
        ridge = list(zip(xs * width, ground - rise * height * swell, strict=True))
        pygame.draw.polygon(surface, colour, [*ridge, (width, ground), (0, ground)])


def paint_turf(surface: pygame.Surface, ground: float) -> None:
    width, height = surface.get_size()
    depth, rng = height - ground, random.Random(0)
    surface.fill((126, 92, 66), (0, ground, width, depth + 1))
    for _ in range(70):
        x, y = rng.uniform(0, width), ground + depth * rng.uniform(0.45, 1)
        pygame.draw.ellipse(surface, (144, 110, 82), (x, y, depth * 0.16, depth * 0.08))
    for x in np.linspace(0, width, 64):
        pygame.draw.circle(surface, (72, 140, 64), (x, ground + depth * 0.2), depth * 0.17)
    surface.fill((96, 168, 72), (0, ground, width, depth * 0.2))
