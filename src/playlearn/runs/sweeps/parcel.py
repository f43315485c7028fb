"""The user's files that a game needs on a machine that shares no disk with this one.

Levels and recipes are not here: they have been read, and travel in each job.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from playlearn.adapters.contract import Source
from playlearn.adapters.gym.source import GymSource
from playlearn.adapters.scripts.folder import PrivateFolder
from playlearn.adapters.scripts.source import ScriptSource
from playlearn.core.errors import writing
from playlearn.runs.sweeps.messages import Files

_GAME, _MODULES = "game", "modules"


class Parcel(NamedTuple):
    files: Files
    folders: list[str]

    @classmethod
    def of(cls, source: Source) -> Self:
        parcel = cls({}, [_MODULES])
        if isinstance(source, ScriptSource):
            parcel._add_folder(source.config.folder, _GAME)
        elif isinstance(source, GymSource):
            for path in _own_modules():
                if path.is_dir():
                    parcel._add_folder(path, _MODULES)
                else:
                    parcel.files[f"{_MODULES}/{path.name}"] = path.read_bytes()
        return parcel

    def _add_folder(self, folder: Path, under: str) -> None:
        # This copy leaves out what a running game would, and has the same limits.
        copy, place = PrivateFolder(folder), f"{under}/{folder.name}"
        self.files.update({f"{place}/{name}": data for name, data in read_files(copy.root).items()})
        inner = (path.relative_to(copy.root) for path in copy.root.rglob("*") if path.is_dir())
        self.folders.extend([place, *(f"{place}/{path.as_posix()}" for path in inner)])
        shutil.rmtree(copy.base)

    def unpack(self, home: Path) -> None:
        for name in self.folders:
            (home / name).mkdir(parents=True, exist_ok=True)
        write_files(home, self.files)
        sys.path.insert(0, str(home / _MODULES))

    def moved(self, source: Source, home: Path) -> Source:
        """It keeps its name, so that the run points to the user's own game.toml."""
        if not isinstance(source, ScriptSource):
            return source
        config = source.config

        def here(path: Path) -> Path:
            return home / _GAME / path.relative_to(config.folder.parent)

        folder, workdir = here(config.folder), here(config.workdir)
        script = config.script and here(config.script)
        return ScriptSource(replace(config, folder=folder, workdir=workdir, script=script))


def _own_modules() -> set[Path]:
    """The modules and packages that have been imported from the current folder."""
    here, found = Path.cwd(), set()
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        top = name.partition(".")[0]
        if top != "playlearn":
            found |= {
                path for path in (here / top, here / f"{top}.py") if file.is_relative_to(path)
            }
    return found


def read_files(folder: Path) -> Files:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        with writing(path := folder / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
