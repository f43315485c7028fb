"""Cached images and silent sound, which make a restart cheap."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pygame
import pygame.sndarray

from playlearn.adapters.scripts.patching import replace, returning

_CACHED_IMAGE_BYTES = 400 * 2**20


class MissingAssetError(FileNotFoundError):
    """An image, font or sound that the game asked for is not there."""


def existing_file(file: object) -> str | None:
    """The absolute path of an asset given by name, or None for one given as an open file."""
    if not isinstance(file, str | os.PathLike):
        return None
    path = Path(file).absolute()
    if not path.is_file():
        raise MissingAssetError(2, "No such file or directory", str(path)) from None
    return str(path)


def install_images() -> None:
    read_image = pygame.image.load
    images: dict[tuple[str, int], pygame.Surface] = {}

    def load(file: Any, namehint: str = "") -> pygame.Surface:
        path = existing_file(file)
        if path is None:
            return read_image(file, namehint)
        key = (path, Path(path).stat().st_mtime_ns)
        if key not in images:
            with _native_errors_silenced():
                image = read_image(path)
            held = sum(other.get_pitch() * other.get_height() for other in images.values())
            if held > _CACHED_IMAGE_BYTES:
                return image
            images[key] = image
        return images[key].copy()

    replace(pygame.image, load=load)


@contextmanager
def _native_errors_silenced() -> Iterator[None]:
    """libpng writes its warnings straight to the file descriptor."""
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class Channel:
    def __init__(self, id: int = 0) -> None:
        self.id = id

    play = stop = pause = unpause = fadeout = queue = returning()
    set_volume = set_endevent = set_source_location = get_sound = get_queue = returning()
    get_busy = returning(False)
    get_volume = returning(1.0)
    get_endevent = returning(0)


class Sound:
    def __init__(self, file: object = None, **data: object) -> None:
        existing_file(file)

    play = returning(Channel())
    stop = fadeout = set_volume = returning()
    get_volume = get_length = returning(1.0)
    get_num_channels = returning(0)
    get_raw = returning(b"")


def install_silence() -> None:
    def load_music(filename: object, *args: object, **kwargs: object) -> None:
        existing_file(filename)

    controls = ("stop", "pause", "unpause", "fadeout")
    for name in (*controls, "init", "pre_init", "quit", "set_num_channels", "set_reserved"):
        setattr(pygame.mixer, name, returning())
    for name in (*controls, "play", "rewind", "unload", "set_volume", "set_pos", "set_endevent"):
        setattr(pygame.mixer.music, name, returning())
    replace(
        pygame.mixer,
        Sound=Sound,
        Channel=Channel,
        find_channel=returning(Channel()),
        get_init=returning((44100, -16, 2)),
        get_busy=returning(False),
        get_num_channels=returning(8),
    )
    replace(
        pygame.mixer.music,
        load=load_music,
        queue=load_music,
        get_busy=returning(False),
        get_volume=returning(1.0),
        get_pos=returning(0),
    )
    replace(pygame, Sound=Sound, Channel=Channel)
    replace(pygame.sndarray, make_sound=returning(Sound()))
