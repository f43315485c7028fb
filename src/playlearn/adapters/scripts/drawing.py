"""Hooks on pygame's drawing calls, which feed the recorder and skip pixels nobody will see.

A call is skipped only if the game ignores its result, so returned rectangles are always real.
"""

from collections.abc import Callable, Sequence
from sys import _getframe
from typing import Any

import pygame
import pygame.gfxdraw
from pygame import Rect, Surface

from playlearn.adapters.scripts.patching import replace
from playlearn.adapters.scripts.recorder import Recorder, identify
from playlearn.adapters.scripts.sites import site_of, stable_hash

Shape = tuple[Any, Sequence[float]]


def install_drawing(recorder: Recorder) -> None:
    canvas = _surface_class(recorder)
    replace(pygame, Surface=canvas, SurfaceType=canvas)
    replace(pygame.surface, Surface=canvas)
    for module, shapes in ((pygame.draw, _DRAW_SHAPES), (pygame.gfxdraw, _GFXDRAW_SHAPES)):
        for name, measure in shapes.items():
            if hasattr(module, name):
                setattr(module, name, _shape_hook(recorder, getattr(module, name), measure))
    for name in ("scale", "smoothscale", "scale_by", "scale2x", "rotate", "rotozoom", "flip"):
        real = getattr(pygame.transform, name)
        setattr(pygame.transform, name, _transform_hook(recorder, real, "scale" in name))
    for group in ("AbstractGroup", "RenderUpdates", "LayeredUpdates", "LayeredDirty"):
        _hook_group(recorder, getattr(pygame.sprite, group))


def _surface_class(recorder: Recorder) -> type:
    display = recorder.display

    class AnySurface(type):
        """Images from pygame's own functions must still count as `pygame.Surface`."""

        def __instancecheck__(cls, instance: object) -> bool:
            return issubclass(type(instance), Surface if cls is Canvas else cls)

    class Canvas(Surface, metaclass=AnySurface):
        def blit(
            self, source: Any, dest: Any = (0, 0), area: Any = None, special_flags: int = 0
        ) -> Any:
            caller = _getframe(1)
            site = site_of(caller)
            on_screen = self is display.surface
            result = None
            unseen = not recorder.draws if on_screen else recorder.is_unseen(self)
            if site.result_used or not unseen or not isinstance(source, Surface):
                result = Surface.blit(self, source, dest, area, special_flags)
            if (recorder.watching or not on_screen) and (layer := recorder.layer_of(self)):
                recorder.picture(layer, self, identify(caller, site), source, dest, area)
            return result

        def blits(self, blit_sequence: Any, doreturn: Any = True) -> Any:
            blits = list(blit_sequence)
            record_many(self, blits)
            return Surface.blits(self, blits, doreturn)

        def fblits(self, blit_sequence: Any, special_flags: int = 0, /) -> None:
            blits = list(blit_sequence)
            record_many(self, blits)
            Surface.fblits(self, blits, special_flags)

        def fill(self, color: Any, rect: Any = None, special_flags: int = 0) -> Any:
            caller = _getframe(1)
            site = site_of(caller)
            result = None
            unseen = not recorder.draws if self is display.surface else recorder.is_unseen(self)
            if site.result_used or not unseen:
                result = Surface.fill(self, color, rect, special_flags)
            if not special_flags and (layer := recorder.layer_of(self)):
                if rect is None or Rect(rect).contains(self.get_rect()):
                    layer.clear()
                else:
                    recorder.shape(layer, caller, site, *_boxed(color, rect))
            return result

        def copy(self) -> Any:
            return carried(self, Surface.copy(self))

        def convert(self, *args: Any) -> Any:
            return carried(self, Surface.convert(self, *args))

        def convert_alpha(self, *args: Any) -> Any:
            return carried(self, Surface.convert_alpha(self, *args))

    def carried(source: Surface, result: Surface) -> Surface:
        recorder.carry(source, result, keeps_layout=True)
        return result

    def record_many(target: Surface, blits: list[Any]) -> None:
        if layer := recorder.layer_of(target):
            caller = _getframe(2)
            identity = identify(caller, site_of(caller))
            for blit in blits:
                recorder.picture(layer, target, identity, *blit[:3])

    Canvas.__name__ = Canvas.__qualname__ = "Surface"
    return Canvas


def _shape_hook(
    recorder: Recorder, real: Callable[..., Any], measure: Callable[..., Shape]
) -> Callable[..., Any]:
    display = recorder.display

    def draw(surface: Surface, *args: Any, **kwargs: Any) -> Any:
        caller = _getframe(1)
        site = site_of(caller)
        on_screen = surface is display.surface
        result = None
        if site.result_used or (recorder.draws if on_screen else not recorder.is_unseen(surface)):
            result = real(surface, *args, **kwargs)
        if (recorder.watching or not on_screen) and (layer := recorder.layer_of(surface)):
            recorder.shape(layer, caller, site, *measure(*args, **kwargs))
        return result

    return draw


def _transform_hook(
    recorder: Recorder, real: Callable[..., Surface], keeps_layout: bool
) -> Callable[..., Surface]:
    # Stands in for an unseen canvas, which is costly to scale up on every frame.
    blanks: dict[str, Surface] = {}

    def transform(surface: Surface, *args: Any, **kwargs: Any) -> Surface:
        if surface not in recorder.layers:
            return real(surface, *args, **kwargs)
        if not (keeps_layout and args and not kwargs and recorder.is_unseen(surface)):
            result = real(surface, *args, **kwargs)
        elif len(args) > 1:
            result = args[1]
        else:
            key = f"{surface.get_size()} {args}"
            if key not in blanks:
                blanks.clear()
                blanks[key] = real(surface, *args)
            result = blanks[key]
        recorder.carry(surface, result, keeps_layout)
        return result

    return transform


def _hook_group(recorder: Recorder, group_class: Any) -> None:
    """Record a group's sprites directly: each is its own owner, whichever group draws it."""
    real_draw = group_class.draw

    def draw(group: Any, surface: Surface, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(surface, Surface):
            return real_draw(group, surface, *args, **kwargs)
        site = site_of(_getframe(1))
        if layer := recorder.layer_of(surface):
            for sprite in group.sprites():
                if isinstance(sprite, pygame.sprite.DirtySprite) and not sprite.visible:
                    continue
                identity = hash((site.key, stable_hash(type(sprite).__name__))), sprite
                recorder.picture(layer, surface, identity, sprite.image, sprite.rect)
        on_screen = surface is recorder.display.surface
        if not recorder.draws if on_screen else recorder.is_unseen(surface):
            return []
        state = recorder.watching, recorder.records
        recorder.watching = recorder.records = False
        try:
            return real_draw(group, surface, *args, **kwargs)
        finally:
            recorder.watching, recorder.records = state

    group_class.draw = draw


def _boxed(color: Any, rect: Any, *args: Any, **kwargs: Any) -> Shape:
    return color, tuple(Rect(rect))


def _circle(color: Any, center: Any, radius: float, *args: Any, **kwargs: Any) -> Shape:
    return color, (center[0] - radius, center[1] - radius, 2 * radius, 2 * radius)


def _polygon(color: Any, points: Any, *args: Any, **kwargs: Any) -> Shape:
    across, down = [point[0] for point in points], [point[1] for point in points]
    left, top = min(across), min(down)
    return color, (left, top, max(across) - left, max(down) - top)


def _lines(color: Any, closed: bool, points: Any, *args: Any, **kwargs: Any) -> Shape:
    return _polygon(color, points)


def _line(color: Any, start_pos: Any, end_pos: Any, width: int = 1, **kwargs: Any) -> Shape:
    left, top, across, down = _polygon(color, (start_pos, end_pos))[1]
    wide, high = max(across, width), max(down, width)
    return color, (left - (wide - across) / 2, top - (high - down) / 2, wide, high)


_DRAW_SHAPES: dict[str, Callable[..., Shape]] = {
    **dict.fromkeys(("rect", "ellipse", "arc"), _boxed),
    **dict.fromkeys(("circle", "aacircle"), _circle),
    **dict.fromkeys(("line", "aaline"), _line),
    **dict.fromkeys(("lines", "aalines"), _lines),
    "polygon": _polygon,
}
_GFXDRAW_SHAPES: dict[str, Callable[..., Shape]] = {
    **dict.fromkeys(("box", "rectangle"), lambda rect, color: _boxed(color, rect)),
    **dict.fromkeys(
        ("circle", "aacircle", "filled_circle"),
        lambda x, y, radius, color: _circle(color, (x, y), radius),
    ),
    **dict.fromkeys(
        ("ellipse", "aaellipse", "filled_ellipse"),
        lambda x, y, rx, ry, color: (color, (x - rx, y - ry, 2 * rx, 2 * ry)),
    ),
    **dict.fromkeys(
        ("polygon", "aapolygon", "filled_polygon"), lambda points, color: _polygon(color, points)
    ),
}
