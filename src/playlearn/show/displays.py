"""Where screens go for a person to see: a video file or a window."""

import contextlib
import math
import os
import subprocess
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from playlearn.core.errors import RunError, UserError
from playlearn.core.game import Array
from playlearn.runs.storage import PARTIAL

_LEAST_HEIGHT = 400
_WINDOW_HEIGHT = 640
_KEYS = ("left", "right", "up", "down", "space", "escape", *"0123456789")
# Viewers slow down a GIF that asks for more.
_FASTEST_GIF = 30
_FFMPEG_SECONDS = 60
VIDEO_FORMATS = ".gif", ".mp4"


def check_output_path(path: Path, suffixes: Collection[str] = VIDEO_FORMATS) -> None:
    if path.suffix.lower() not in suffixes:
        raise UserError(f"The file's name must end in {' or '.join(suffixes)}, unlike {path}.")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}. Name a file in a folder that you can write to.")


def record(screens: Iterator[Array], rate: float, path: Path) -> None:
    partial = path.resolve().with_name(path.name + PARTIAL)
    try:
        if path.suffix.lower() == ".gif":
            _write_gif(screens, rate, partial)
        else:
            padded = ",pad=ceil(iw/2)*2:ceil(ih/2)*2"
            _write_frames(screens, rate, partial, "libx264", "yuv420p", "mp4", padded)
        partial.replace(path)
    except (OSError, subprocess.SubprocessError) as error:
        cause = getattr(error, "stderr", None) or error
        raise RunError(f"Could not write {path}: {str(cause).splitlines()[0]}") from None
    finally:
        partial.unlink(missing_ok=True)


def _write_gif(screens: Iterator[Array], rate: float, path: Path) -> None:
    """With one palette a GIF stores only what changes. Finding it takes a pass over all frames."""
    import imageio_ffmpeg

    stride = math.ceil(rate / _FASTEST_GIF)
    with TemporaryDirectory(prefix="playlearn-") as folder:
        film, palette = Path(folder, "film.mov"), Path(folder, "palette.png")
        kept = islice(screens, 0, None, stride)
        frames = _write_frames(kept, rate / stride, film, "qtrle", "rgb24", "mov")
        passes: list[list[str | Path]] = [
            ["-vf", "palettegen", palette],
            ["-i", palette, "-lavfi", "paletteuse=dither=none", "-f", "gif", path],
        ]
        for options in passes:
            subprocess.run(
                [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", "-i", film, *options],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=True,
                timeout=_FFMPEG_SECONDS + frames,
            )


def _write_frames(
    screens: Iterator[Array],
    rate: float,
    path: Path,
    codec: str,
    pixels: str,
    container: str,
    filters: str = "",
) -> int:
    """Returns how many there were."""
    import imageio_ffmpeg

    first = next(screens)
    height, width, _ = first.shape
    zoom, frames = -(-_LEAST_HEIGHT // height), 0
    filters = f"scale=iw*{zoom}:ih*{zoom}:flags=neighbor{filters}"
    writer = imageio_ffmpeg.write_frames(
        str(path),
        (width, height),
        fps=rate,
        codec=codec,
        pix_fmt_out=pixels,
        macro_block_size=1,
        ffmpeg_log_level="error",
        ffmpeg_timeout=_FFMPEG_SECONDS,
        output_params=["-vf", filters, "-f", container],
    )
    with contextlib.closing(writer):
        writer.send(None)
        for screen in chain([first], screens):
            writer.send(screen)
            frames += 1
    return frames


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
