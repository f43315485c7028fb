"""A private copy of the game's folder, so that its own files never change."""

import os
import shutil
import tempfile
from pathlib import Path

from playlearn.core.errors import UserError, writing

MAX_FILES = 5000
MAX_MEGABYTES = 300
_SKIPPED_NAMES = {"__pycache__", "node_modules", "site-packages"}
# Files that mark a folder as a virtual environment, a training run or a sweep.
_SKIPPED_MARKERS = ("pyvenv.cfg", "conda-meta", "metrics.jsonl", "policy.safetensors", "sweep.toml")
_FOLDER = (-1, -1)


class PrivateFolder:
    """A temporary copy of `original` at `root`, and an empty `home` beside it."""

    def __init__(self, original: Path) -> None:
        self.original = original
        folders, self.files = _list_game(original)
        with writing("a temporary copy of the game"):
            self.base = Path(tempfile.mkdtemp(prefix="playlearn-game-")).resolve()
            self.root = self.base / "game" / original.name
            self.home = self.base / "home"
            for folder in (self.home, self.root, *(self.root / name for name in folders)):
                folder.mkdir(parents=True, exist_ok=True)
        for name in self.files:
            self._copy(self.root / name)
        self._pristine = _stamps(str(self.base))

    def private(self, path: Path) -> Path:
        return self.root / path.relative_to(self.original)

    def with_real_paths(self, text: str) -> str:
        return text.replace(str(self.root), str(self.original))

    def restore(self) -> None:
        """Undo whatever the game wrote, removed or created."""
        current = _stamps(str(self.base))
        if current == self._pristine:
            return
        for name in current.keys() - self._pristine.keys():
            if current[name] == _FOLDER:
                shutil.rmtree(name, ignore_errors=True)
            else:
                Path(name).unlink(missing_ok=True)
        for name, stamp in self._pristine.items():
            if current.get(name) == stamp:
                continue
            if stamp == _FOLDER:
                Path(name).mkdir(parents=True, exist_ok=True)
            else:
                self._copy(Path(name))
        self._pristine = _stamps(str(self.base))

    def _copy(self, target: Path) -> None:
        source = self.original / target.relative_to(self.root)
        try:
            shutil.copyfile(source, target)
        except OSError as error:
            raise UserError(f"Cannot copy the game's file {source}: {error.strerror}.") from None
        # An old date makes any later write show, however coarse the file system's clock.
        os.utime(target, (1e9, 1e9))


def _list_game(original: Path) -> tuple[list[Path], list[Path]]:
    """The game's folders and files, relative to `original`."""
    folders: list[Path] = []
    files: list[Path] = []
    size = 0
    pending = [original]
    while pending:
        for path in pending.pop().iterdir():
            if path.is_dir():
                if _is_skipped(path):
                    continue
                pending.append(path)
                folders.append(path.relative_to(original))
            elif path.is_file() and os.access(path, os.R_OK):
                size += path.stat().st_size
                files.append(path.relative_to(original))
            if len(files) + len(folders) > MAX_FILES or size > MAX_MEGABYTES * 2**20:
                raise UserError(
                    f"{original} holds more than {MAX_FILES} files or {MAX_MEGABYTES} MB, and "
                    "each running game gets a private copy of it. Move the game and its "
                    "game.toml to a folder of their own."
                )
    return folders, files


def _is_skipped(folder: Path) -> bool:
    return (
        folder.name.startswith((".", "playlearn-"))
        or folder.name in _SKIPPED_NAMES
        or not os.access(folder, os.R_OK | os.X_OK)
        or folder.parent.resolve().is_relative_to(folder.resolve())  # a link that loops
        or any((folder / marker).exists() for marker in _SKIPPED_MARKERS)
    )


def _stamps(folder: str) -> dict[str, tuple[int, int]]:
    """Size and date of everything under `folder`, parents first."""
    stamps = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                stamps[entry.path] = _FOLDER
                stamps.update(_stamps(entry.path))
            else:
                status = entry.stat(follow_symlinks=False)
                stamps[entry.path] = (status.st_size, status.st_mtime_ns)
    return stamps
