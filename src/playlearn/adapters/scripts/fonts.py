"""Fonts that are opened once, and that tell the recorder which surfaces hold text."""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import pygame
import pygame.freetype
import pygame.sysfont
from pygame import Surface

from playlearn.adapters.scripts.assets import existing_file
from playlearn.adapters.scripts.patching import replace, returning
from playlearn.adapters.scripts.recorder import Recorder

_CACHE_SIZE = 512
_STYLES = ("bold", "italic", "underline")


def install_fonts(recorder: Recorder) -> None:
    pygame.font.init()
    pygame.freetype.init()
    # Listing system fonts waits for another program, which must not happen in virtual time.
    with warnings.catch_warnings(action="ignore"):
        pygame.font.get_fonts()
    font = _font_class(recorder)
    for module in (pygame, pygame.font, pygame.sysfont):
        replace(module, Font=font)
    replace(pygame.font, quit=returning(), SysFont=_system_fonts(font))
    replace(pygame.freetype, quit=returning(), Font=_freetype_class(recorder))


class _FontCache:
    """Reuses a font made by the same line with the same arguments, as many games do each frame."""

    def __init__(self) -> None:
        self._fonts: dict[object, tuple[Any, list[bool]]] = {}

    def get(self, make: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        key = (sys._getframe(2).f_lineno, repr(args), repr(kwargs))
        if key not in self._fonts:
            if len(self._fonts) >= _CACHE_SIZE:
                self._fonts.clear()
            font = make(*args, **kwargs)
            self._fonts[key] = font, [getattr(font, style) for style in _STYLES]
        font, styles = self._fonts[key]
        for style, value in zip(_STYLES, styles, strict=True):
            if getattr(font, style) != value:
                setattr(font, style, value)
        return font


def _font_class(recorder: Recorder) -> Any:
    cache = _FontCache()
    real_font = pygame.font.Font

    class Cached(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            by_name = not args or args[0] is None or isinstance(args[0], str)
            if cls is Font and by_name:
                return cache.get(super().__call__, args, kwargs)
            return super().__call__(*args, **kwargs)

    class Font(real_font, metaclass=Cached):  # type: ignore[misc, valid-type]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self._rendered: dict[object, Surface] = {}
            try:
                super().__init__(*args, **kwargs)
            except FileNotFoundError:
                existing_file(args[0] if args else None)
                raise

        def render(self, text: Any, *args: Any, **kwargs: Any) -> Surface:
            # When nothing is really drawn only the size matters, so colours can share a surface.
            reusable = not (recorder.draws or kwargs or len(args) > 3)
            key = (text, self.bold, self.italic, self.get_height())
            if reusable and key in self._rendered:
                return self._rendered[key]
            surface: Surface = super().render(text, *args, **kwargs)
            if recorder.records:
                surface = _traceable(surface)
                recorder.note_text(surface, text)
            if reusable:
                if len(self._rendered) >= _CACHE_SIZE:
                    self._rendered.clear()
                self._rendered[key] = surface
            return surface

    return Font


def _traceable(image: Surface) -> Surface:
    """The same picture on a hooked surface, which is still known as text after `convert`."""
    hooked = pygame.Surface(image.get_size(), pygame.SRCALPHA, 32)
    Surface.blit(hooked, image, (0, 0))
    return hooked


def _system_fonts(font_class: Any) -> Callable[..., Any]:
    cache = _FontCache()
    find_font = pygame.font.SysFont

    def construct(path: str | None, size: int, bold: bool, italic: bool) -> Any:
        # Past the class's own cache, where regular and bold would share one font.
        font = type.__call__(font_class, path, size)
        font.set_bold(bold)
        font.set_italic(italic)
        return font

    def make(*args: Any, **kwargs: Any) -> Any:
        return find_font(*args, **{"constructor": construct, **kwargs})

    return lambda *args, **kwargs: cache.get(make, args, kwargs)


def _freetype_class(recorder: Recorder) -> type:
    class Font(pygame.freetype.Font):
        # Given None for the text, freetype draws the string that it last measured or drew.
        _last_text = ""

        def _remember(self, text: Any) -> str:
            if text is not None:
                self._last_text = text
            return self._last_text

        def get_rect(self, text: Any, *args: Any, **kwargs: Any) -> Any:
            self._remember(text)
            return super().get_rect(text, *args, **kwargs)

        def render(self, text: Any, *args: Any, **kwargs: Any) -> Any:
            surface, rect = super().render(text, *args, **kwargs)
            recorder.note_text(surface, self._remember(text))
            return surface, rect

        def render_to(self, surf: Any, dest: Any, text: Any, *args: Any, **kwargs: Any) -> Any:
            rect = super().render_to(surf, dest, text, *args, **kwargs)
            recorder.write(surf, self._remember(text), rect)
            return rect

    return Font
