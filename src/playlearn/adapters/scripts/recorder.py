"""Keeps account of what is drawn on which surface, and so of what each frame shows."""

from collections.abc import Sequence
from types import FrameType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pygame import Color, Rect, Surface, Vector2

from playlearn.adapters.scripts.display import Display
from playlearn.adapters.scripts.sites import Site, site_of, stable_hash

# Kind, the object that was drawn if known, left, top, width, height. Plain tuples, for speed.
Mark = tuple[int, object, float, float, float, float]

# A surface whose longer side is below this is one picture, whatever it was made from.
_SMALLEST_CANVAS = 100
# A surface that spans this share of its target is unpacked into the parts drawn on it.
_UNPACKED_SHARE = 0.4
_MAX_MARKS = 4096
_NOT_OWNERS = (Rect, Vector2, Surface, ModuleType, type, type(None))


class Text(NamedTuple):
    string: str
    x: float
    y: float


class Layer:
    """What is on one surface. A backdrop is a surface that gets shown over the whole screen."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self.texts: list[Text] = []
        self.frame = -1
        self.is_backdrop = self.is_text = False

    def clear(self) -> None:
        self.marks, self.texts = [], []


class Recorder:
    """`watching` is whether this frame is recorded; `draws`, whether pixels are really drawn."""

    def __init__(self, display: Display, records: bool) -> None:
        self.display = display
        self.records = records
        self.draws = True
        self.layers: WeakKeyDictionary[Surface, Layer] = WeakKeyDictionary()
        self.reset()

    def reset(self) -> None:
        self.watching = False
        self.shown = Layer()
        self._screen = Layer()
        self._frame = 0
        for surface in [surface for surface, layer in self.layers.items() if not layer.is_text]:
            del self.layers[surface]

    def end_frame(self, was_drawn: bool) -> None:
        if not was_drawn:
            return
        self._frame += 1
        # A flip with nothing drawn before it leaves the picture as it was.
        if self._screen.frame >= 0:
            self.shown, self._screen = self._screen, Layer()

    def is_unseen(self, surface: Surface) -> bool:
        """Whether real drawing on an off-screen surface can be skipped."""
        return not self.draws and surface in self.layers and self.layers[surface].is_backdrop

    def layer_of(self, target: Surface) -> Layer | None:
        """Where to record a call that draws on `target`, if anywhere."""
        if target is self.display.surface:
            if not self.watching:
                return None
            self._screen.frame = self._frame
            return self._screen
        if not self.records or max(target.get_size()) < _SMALLEST_CANVAS:
            return None
        layer = self.layers.get(target) or self.layers.setdefault(target, Layer())
        if (layer.is_backdrop and layer.frame != self._frame) or len(layer.marks) > _MAX_MARKS:
            layer.clear()
        layer.frame = self._frame
        return layer

    def note_text(self, surface: Surface, text: object) -> None:
        if self.records:
            layer = self.layers[surface] = Layer()
            layer.is_text = True
            layer.texts.append(Text(str(text), surface.get_width() / 2, surface.get_height() / 2))

    def write(self, target: Surface, text: object, rect: Rect) -> None:
        if layer := self.layer_of(target):
            layer.texts.append(Text(str(text), *rect.center))

    def shape(
        self, layer: Layer, caller: FrameType, site: Site, color: Any, box: Sequence[float]
    ) -> None:
        kind, owner = identify(caller, site)
        if owner is None or not site.subjects:
            kind = hash((kind, _hue(color)))
        self._add(layer, kind, owner, *box)

    def picture(
        self,
        layer: Layer,
        target: Surface,
        identity: tuple[int, object],
        source: Surface,
        dest: Any,
        area: Any = None,
    ) -> None:
        """Record a blit."""
        x, y = dest[0] if hasattr(dest[0], "__len__") else (dest[0], dest[1])
        width, height = source.get_size()
        inner = self.layers.get(source)
        if inner is None and area is None:
            self._add(layer, identity[0], identity[1], x, y, width, height)
            return
        target_width, target_height = target.get_size()
        left, top = x, y
        if area is not None:
            part = Rect(area).clip(source.get_rect())
            if (width, height) == (target_width, target_height) and part.topleft == (x, y):
                return  # a piece of the background, rubbing something out
            left, top, width, height = x - part.x, y - part.y, part.width, part.height
        if inner is not None and inner is not layer:
            layer.texts += [Text(text.string, text.x + left, text.y + top) for text in inner.texts]
            if inner.is_text:
                return
            covers = width >= 0.9 * target_width and height >= 0.9 * target_height
            if covers and layer is self._screen and width * height < 1.2 * _area(target):
                if inner.frame != self._frame:
                    return  # a background composed earlier
                inner.is_backdrop = self._frame > 0
            if inner.marks and max(width / target_width, height / target_height) >= _UNPACKED_SHARE:
                for kind, owner, part_x, part_y, part_width, part_height in inner.marks:
                    kind = hash((identity[0], kind))
                    self._add(
                        layer, kind, owner, part_x + left, part_y + top, part_width, part_height
                    )
                return
        self._add(layer, *identity, x, y, width, height)

    def carry(self, source: Surface, result: Surface, keeps_layout: bool) -> None:
        """Pass what is on `source` to a copy of it, perhaps scaled."""
        inner = self.layers.get(source)
        if inner is None or not (keeps_layout or inner.is_text) or not _area(source):
            return
        layer = self.layer_of(result) if result is self.display.surface else Layer()
        if layer is None:
            return
        across = result.get_width() / source.get_width()
        down = result.get_height() / source.get_height()
        layer.texts = [Text(text.string, text.x * across, text.y * down) for text in inner.texts]
        layer.marks = [
            (kind, owner, x * across, y * down, width * across, height * down)
            for kind, owner, x, y, width, height in inner.marks
        ]
        if result is not self.display.surface:
            layer.is_text, layer.frame = inner.is_text, inner.frame
            self.layers[result] = layer
        if result.get_size() == self.display.size and inner.frame == self._frame > 0:
            inner.is_backdrop = result is self.display.surface or (across, down) != (1, 1)

    def _add(self, layer: Layer, kind: int, owner: object, *box: float) -> None:
        # An owner often holds the surface that it composed, which would keep both alive.
        keeps_owner = layer is self._screen or layer.is_backdrop
        layer.marks.append((kind, owner if keeps_owner else None, *box))  # type: ignore[arg-type]


def identify(caller: FrameType, site: Site) -> tuple[int, object]:
    """The kind of what `caller` is drawing, and the object that it stands for if there is one."""
    # The caller's caller tells apart two paddles that one function draws.
    outer = caller.f_back
    kind = (site.key, site_of(outer).key if outer and caller.f_code.co_name != "<module>" else 0)
    if site.subjects or site.in_method:
        variables = caller.f_locals
        for name in (*site.subjects, "self"):
            owner = variables.get(name) if name in variables else caller.f_globals.get(name)
            if not isinstance(owner, _NOT_OWNERS):
                return hash((kind, stable_hash(type(owner).__name__))), owner
    return hash(kind), None


def _hue(color: Any) -> int:
    """One of eight coarse colours, so that random or fading colours make few kinds."""
    red, green, blue = (Color(color) if isinstance(color, str | int) else color)[:3]
    return int((red > 127) * 4 + (green > 127) * 2 + (blue > 127))


def _area(surface: Surface) -> int:
    return surface.get_width() * surface.get_height()
