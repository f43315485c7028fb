"""The screen beside what the agent sees."""

import colorsys
import io
import math

import numpy as np
from PIL import Image, ImageDraw

from playlearn.core import tables
from playlearn.core.game import Array
from playlearn.core.objects import KIND
from playlearn.vision.kinds import UNKNOWN, find_kind
from playlearn.vision.sight import Sight

_HEIGHT = 540
_MARGIN = 16
_CAPTION = 24
_GOLDEN_TURN = 0.618
_DARK = 24, 24, 28
# Points are complex numbers, so that turning one is a product.
_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24)
_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


def side_by_side(screen: Array | None, seen: Array, sight: Sight) -> bytes:
    """A PNG. `seen` is a row of features, an object list or a stack of frames."""
    left = Image.new("RGB", (_HEIGHT, _HEIGHT), "silver")
    if screen is not None:
        size = round(screen.shape[1] * _HEIGHT / len(screen)), _HEIGHT
        left = Image.fromarray(screen).resize(size, Image.Resampling.BOX)
    views = seen_pictures(seen, sight) or [_numbers(seen.ravel())]
    right = _grid(views) if sight.has_picture else views[0]
    label = "This game draws no screen" if screen is None else "The screen"
    width = left.width + right.width + 3 * _MARGIN
    page = Image.new("RGB", (width, _HEIGHT + _CAPTION + 2 * _MARGIN), "white")
    draw = ImageDraw.Draw(page)
    panels = (_MARGIN, left, label), (left.width + 2 * _MARGIN, right, sight.describe())
    for x, panel, caption in panels:
        page.paste(panel, (x, _MARGIN + _CAPTION))
        draw.text((x, _MARGIN), caption, "black", font_size=15)
    png = io.BytesIO()
    page.save(png, "PNG")
    return png.getvalue()


def seen_pictures(seen: Array, sight: Sight) -> list[Image.Image]:
    """One of objects, or each frame from the oldest on, or none of features that are numbers."""
    if sight.layout:
        return [_objects(seen, sight)]
    if features := sight.features:
        if features.categories:
            return [_table(seen.reshape(-1, tables.COLUMNS))]
        if not features.picture:
            return []
        seen = seen.ravel()[-math.prod(features.picture) :].astype(np.uint8)
        seen = seen.reshape(features.picture)
    # In a difference, no change is mid-grey.
    levels = (seen.astype(np.int16) - np.iinfo(seen.dtype).min).astype(np.uint8)
    return [Image.fromarray(frame) for frame in levels]


def _colour(kind: int) -> tuple[int, ...]:
    return tuple(map(round, colorsys.hsv_to_rgb(kind * _GOLDEN_TURN % 1, 0.7, 255)))


def _table(table: Array) -> Image.Image:
    """A box or circle for each object, coloured by category, zoomed until they fill the width."""
    rows = table[table[:, tables.PRESENT] > 0]
    panel = Image.new("RGB", (_HEIGHT * 16 // 9, _HEIGHT), _DARK)
    if not len(rows):
        return panel
    centres = rows[:, tables.X] + 1j * rows[:, tables.Y]
    reach = np.hypot(rows[:, tables.WIDTH], rows[:, tables.HEIGHT]) / 2
    left, bottom = (centres.real - reach).min(), centres.imag.min()
    width, height = (centres.real + reach).max() - left, (centres.imag + reach).max() - bottom
    scale = 0.85 / max(width / panel.width, height / panel.height, 1e-9)
    origin = complex(panel.width - scale * width, panel.height + scale * height) / 2
    draw = ImageDraw.Draw(panel)
    for row, centre in zip(rows, centres, strict=True):
        corners = _CIRCLE if row[tables.ROUND] else _SQUARE
        # An object with no size is a floor.
        across = row[tables.WIDTH] or 4 * panel.width / scale
        points = (corners.real * across + 1j * corners.imag * row[tables.HEIGHT]) / 2
        points = points * np.exp(1j * np.pi * row[tables.ANGLE]) + centre - complex(left, bottom)
        outline = [(point.real, point.imag) for point in origin + scale * points.conj()]
        draw.line([*outline, outline[0]], _colour(int(row[tables.CATEGORY])), 2)
    return panel


def _objects(objects: Array, sight: Sight) -> Image.Image:
    """A box for each object, coloured by kind, with a line for its motion. The avatar is white."""
    assert sight.layout is not None
    scale = _HEIGHT / sight.screen_shape[0]
    panel = Image.new("RGB", (round(sight.screen_shape[1] * scale), _HEIGHT), _DARK)
    draw = ImageDraw.Draw(panel)
    things = objects[objects[:, KIND] != 0]
    kinds = [find_kind(sight.kinds, thing, False) for thing in things]
    alike = [
        index for index, kind in enumerate(kinds) if kind == sight.layout.avatar_kind != UNKNOWN
    ]
    avatar = alike[sight.layout.avatar_rank] if alike else None
    for index, (_, x, y, width, height, vx, vy) in enumerate((things * scale).tolist()):
        colour = _colour(kinds[index])
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        draw.rectangle(box, "white" if index == avatar else None, colour, 2)
        draw.line((x, y, x + 2 * vx, y + 2 * vy), colour, 2)
    return panel


def _numbers(values: Array) -> Image.Image:
    """As many of the first features as fit, in columns."""
    panel = Image.new("RGB", (_HEIGHT, _HEIGHT), _DARK)
    draw, rows, columns = ImageDraw.Draw(panel), _HEIGHT // _CAPTION - 1, 4
    for index, value in enumerate(values[: rows * columns].tolist()):
        place = _MARGIN + index // rows * _HEIGHT // columns, _MARGIN + index % rows * _CAPTION
        draw.text(place, f"{index}: {value:.4g}", "white", font_size=15)
    return panel


def _grid(frames: list[Image.Image]) -> Image.Image:
    columns = math.ceil(math.sqrt(len(frames)))
    side = _HEIGHT // columns
    panel = Image.new("RGB", (_HEIGHT, _HEIGHT), "white")
    for index, frame in enumerate(frames):
        tile = frame.resize((side - 4, side - 4), Image.Resampling.NEAREST)
        panel.paste(tile, (index % columns * side, index // columns * side))
    return panel
