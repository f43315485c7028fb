"""Where screens go for a person to see: a video file or a window."""

import contextlib
import math
import os
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from playlearn.core.errors import RunError, UserError
from playlearn.core.game import Array
from playlearn.runs.storage import PARTIAL

_LEAST_HEIGHT = 400
_WINDOW_HEIGHT = 640
_KEYS = ("left", "right", "up", "down", "space", "escape", *"0123456789")
# Viewers slow down a GIF that asks for more.
_FASTEST_GIF = 30
# A palette for each frame keeps memory flat, however long the game.
VIDEO_FORMATS = {
    ".gif": (
        "gif",
        "pal8",
        ",split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1",
    ),
    ".mp4": ("libx264", "yuv420p", ",pad=ceil(iw/2)*2:ceil(ih/2)*2"),
}


def check_output_path(path: Path, suffixes: Collection[str] = VIDEO_FORMATS) -> None:
    if path.suffix.lower() not in suffixes:
        raise UserError(f"The file's name must end in {' or '.join(suffixes)}, unlike {path}.")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}. Name a file in a folder that you can write to.")


def record(screens: Iterator[Array], rate: float, path: Path) -> None:
    import imageio_ffmpeg

    first = next(screens)
    height, width, _ = first.shape
    suffix = path.suffix.lower()
    codec, pixels, filters = VIDEO_FORMATS[suffix]
    zoom = -(-_LEAST_HEIGHT // height)
    if suffix == ".gif" and (stride := math.ceil(rate / _FASTEST_GIF)) > 1:
        screens, rate = islice(screens, stride - 1, None, stride), rate / stride
    partial = path.resolve().with_name(path.name + PARTIAL)
    writer = imageio_ffmpeg.write_frames(
        str(partial),
        (width, height),
        fps=rate,
        codec=codec,
        pix_fmt_out=pixels,
        macro_block_size=1,
        ffmpeg_log_level="error",
        ffmpeg_timeout=60,
        output_params=[
            "-vf",
            f"scale=iw*{zoom}:ih*{zoom}:flags=neighbor{filters}",
            "-f",
            suffix[1:],
        ],
    )
    try:
        with contextlib.closing(writer):
            writer.send(None)
            for screen in chain([first], screens):
                writer.send(screen)
        partial.replace(path)
    except OSError as error:
        raise RunError(f"Could not write {path}: {str(error).splitlines()[0]}") from None
    finally:
        partial.unlink(missing_ok=True)


class Window:
    """Shows screens until the person closes it."""

    def __init__(self, title: str, *advice: str) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        import pygame

        from playlearn.adapters.desktop import open_desktop

        open_desktop(*advice)
        pygame.display.set_caption(title)
        self.is_open, self._pace = True, pygame.time.Clock()

    def show(self, screen: Array, rate: float = 0) -> None:
        """With a `rate`, waits so as to show no more than that many a second."""
        import pygame

        if not self.is_open:
            return
        height, width, _ = screen.shape
        zoom = max(1, _WINDOW_HEIGHT // height)
        size = width * zoom, height * zoom
        surface = pygame.display.get_surface() or pygame.display.set_mode(size)
        frame = pygame.image.frombuffer(screen.data, (width, height), "RGB")
        surface.blit(pygame.transform.scale(frame, surface.get_size()), (0, 0))
        pygame.display.flip()
        self._pace.tick(rate)
        if (
            any(event.type == pygame.QUIT for event in pygame.event.get())
            or "escape" in self.held()
        ):
            self.close()

    def held(self) -> set[str]:
        """The names of the keys that are down, of those that games use, and "mouse"."""
        import pygame

        pressed = pygame.key.get_pressed()
        keys = {name for name in _KEYS if pressed[pygame.key.key_code(name)]}
        return keys | {"mouse"} if pygame.mouse.get_pressed()[0] else keys

    def close(self) -> None:
        import pygame

        self.is_open = False
        pygame.display.quit()


def show(screens: Iterator[Array], rate: float, title: str) -> None:
    """Until the screens run out or the window is closed."""
    with contextlib.closing(Window(title)) as window:
        for screen in screens:
            window.show(screen, rate)
            if not window.is_open:
                return
