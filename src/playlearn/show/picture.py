"""The screen beside what the agent sees."""

import colorsys
import io

import numpy as np
from PIL import Image, ImageDraw

from playlearn.core.game import Array
from playlearn.core.objects import KIND
from playlearn.vision.kinds import UNKNOWN, find_kind
from playlearn.vision.sight import Sight

_HEIGHT = 540
_MARGIN = 16
_CAPTION = 24
_GOLDEN_TURN = 0.618
_DARK = 24, 24, 28


def side_by_side(screen: Array | None, seen: Array, sight: Sight) -> bytes:
    """A PNG. `seen` is a row of features, an object list or a stack of frames."""
    left = Image.new("RGB", (_HEIGHT, _HEIGHT), "silver")
    if screen is not None:
        size = round(screen.shape[1] * _HEIGHT / len(screen)), _HEIGHT
        left = Image.fromarray(screen).resize(size, Image.Resampling.BOX)
    if sight.layout:
        right = _objects(seen, sight)
    else:
        right = _numbers(seen.ravel()) if sight.features else _frames(seen)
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
        red, green, blue = colorsys.hsv_to_rgb(kinds[index] * _GOLDEN_TURN % 1, 0.7, 255)
        colour = round(red), round(green), round(blue)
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


def _frames(stack: Array) -> Image.Image:
    """The frames in a grid, oldest first. In a difference, no change is mid-grey."""
    levels = (stack.astype(np.int16) - np.iinfo(stack.dtype).min).astype(np.uint8)
    columns = int(np.ceil(np.sqrt(len(stack))))
    side = _HEIGHT // columns
    panel = Image.new("RGB", (_HEIGHT, _HEIGHT), "white")
    for index, frame in enumerate(levels):
        tile = Image.fromarray(frame).resize((side - 4, side - 4), Image.Resampling.NEAREST)
        panel.paste(tile, (index % columns * side, index // columns * side))
    return panel
