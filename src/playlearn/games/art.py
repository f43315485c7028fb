"""What the full-size views draw with. Importing this loads pygame, and needs no display."""

import os
import string
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame
from pygame import Surface

__all__ = ["Lettering", "Sketch", "Surface", "clouds", "glow", "gradient", "pixels_of", "surface"]

Colour = tuple[int, ...]
Point = tuple[float, float]
Area = tuple[float, float, float, float]
Field = NDArray[np.float64]

_OVERSAMPLING = 4


class Sketch:
    """A sprite with smooth edges: drawn large, in its final pixels' units, then shrunk."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._sheet = Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA)

    def box(self, colour: Colour, area: Area, rounding: float = 0) -> None:
        pygame.draw.rect(self._sheet, colour, _large(area), 0, round(rounding * _OVERSAMPLING))

    def oval(self, colour: Colour, area: Area) -> None:
        pygame.draw.ellipse(self._sheet, colour, _large(area))

    def dot(self, colour: Colour, centre: Point, radius: float) -> None:
        self.oval(colour, (centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius))

    def shape(self, colour: Colour, corners: Sequence[Point]) -> None:
        pygame.draw.polygon(self._sheet, colour, [_large(corner) for corner in corners])

    def stroke(self, colour: Colour, path: Sequence[Point], width: float) -> None:
        """A line with round ends and joints."""
        for start, end in pairwise(path):
            for x, y in np.linspace(start, end, 24):
                self.dot(colour, (x, y), width / 2)

    def finish(self, mirrored: bool = False) -> Surface:
        sprite = pygame.transform.smoothscale(self._sheet, self._size)
        # Shrinking mixes the empty sheet's black into the edges, which this takes out again.
        opacity = np.maximum(pygame.surfarray.array_alpha(sprite), 1)[..., None] / 255
        colours = np.minimum(pygame.surfarray.array3d(sprite) / opacity, 255)
        pygame.surfarray.pixels3d(sprite)[:] = colours.astype(np.uint8)
        return pygame.transform.flip(sprite, mirrored, False)


class Lettering:
    """Text in one size and colour. It keeps no font, since `pygame.quit` would close that."""

    def __init__(self, size: int, colour: Colour) -> None:
        pygame.font.init()
        font = pygame.font.Font(None, size)
        letters = string.ascii_uppercase + string.digits + " +-./:"
        self._glyphs = {letter: font.render(letter, True, colour) for letter in letters}

    def write(self, target: Surface, text: str, at: Point, align: float = 0) -> None:
        """`at` is level with the text's middle. `align` runs from 0, its left, to 1, its right."""
        glyphs = [self._glyphs[letter] for letter in text]
        x = round(at[0] - align * sum(glyph.width + 1 for glyph in glyphs))
        for glyph in glyphs:
            target.blit(glyph, (x, at[1] - glyph.height // 2))
            x += glyph.width + 1


def gradient(width: int, height: int, stops: Mapping[int, Colour]) -> Field:
    """[height, width, channels], passing through the colour that `stops` gives for some rows."""
    channels = zip(*stops.values(), strict=True)
    column = np.stack([np.interp(range(height), list(stops), each) for each in channels], axis=-1)
    return np.repeat(column[:, None], width, axis=1)


def clouds(width: int, height: int, rng: np.random.Generator) -> Field:
    """Soft noise from 0 to 1, [height, width, 1]."""
    down, across = np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)
    spectrum = np.fft.rfft2(rng.normal(size=(height, width)))
    spectrum /= (np.hypot(down, across) + 0.003) ** 2
    noise = np.fft.irfft2(spectrum, (height, width))
    return np.asarray((noise - noise.min()) / np.ptp(noise))[..., None]


def glow(radius: int, colour: Colour, opacity: float) -> Surface:
    y, x = np.mgrid[-radius:radius, -radius:radius] + 0.5
    sheet = gradient(2 * radius, 2 * radius, {0: (*colour, 255)})
    sheet[..., 3] *= opacity * np.clip(1 - np.hypot(x, y) / radius, 0, 1) ** 2
    return surface(sheet)


def surface(colours: Field) -> Surface:
    """A surface from [height, width, RGB or RGBA]."""
    height, width, channels = colours.shape
    levels = np.clip(colours, 0, 255).astype(np.uint8).swapaxes(0, 1)
    sheet = Surface((width, height), pygame.SRCALPHA if channels == 4 else 0, 32)
    pygame.surfarray.pixels3d(sheet)[:] = levels[..., :3]
    if channels == 4:
        pygame.surfarray.pixels_alpha(sheet)[:] = levels[..., 3]
    return sheet


def pixels_of(canvas: Surface) -> NDArray[np.uint8]:
    """A new RGB array, [height, width, 3]."""
    levels = bytearray(pygame.image.tobytes(canvas, "RGB"))
    return np.frombuffer(levels, np.uint8).reshape(canvas.height, canvas.width, 3)


def _large(lengths: Sequence[float]) -> list[int]:
    return [round(length * _OVERSAMPLING) for length in lengths]
