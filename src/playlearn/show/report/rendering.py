"""The templates, and the forms in which numbers and pictures go into them."""

import base64
import contextlib
import functools
import io
import math
from pathlib import Path

import jinja2
from markupsafe import Markup
from PIL import Image

from playlearn.show.progress import clock

_FOLDER = Path(__file__).with_name("templates")
_MOST_LOSSLESS_PIXELS = 250 * 250


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Compiling takes longer than all the rest of a page. Jinja refuses an unsafe cache folder.
    with contextlib.suppress(OSError, RuntimeError):
        environment.bytecode_cache = jinja2.FileSystemBytecodeCache()
    environment.filters |= {"number": number, "duration": duration}
    environment.globals["styles"] = _styles
    return environment


def _styles(*names: str) -> Markup:
    return Markup("".join((_FOLDER / f"{name}.css").read_text("utf-8") for name in names))


def number(value: float) -> str:
    """About three digits, and all of those before the point."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value:.{3 + (abs(value) >= 100)}g}"


def duration(seconds: float) -> str:
    return f"{seconds:.{1 + (seconds < 1)}f} s" if seconds < 60 else clock(seconds)


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def image_uri(image: Image.Image) -> str:
    """Small pictures are shown enlarged, so they must be exact. Large ones must be quick."""
    large = image.mode == "RGB" and math.prod(image.size) > _MOST_LOSSLESS_PIXELS
    kind = "jpeg" if large else "png"
    file = io.BytesIO()
    image.save(file, kind, compress_level=1, quality=90, subsampling=0)
    return data_uri(file.getvalue(), kind)
