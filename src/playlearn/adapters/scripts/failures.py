"""Explains how a script ended, in terms of the user's own files."""

import os
import traceback
from pathlib import Path

from playlearn.adapters.scripts.folder import PrivateFolder

_OUR_FOLDER = str(Path(__file__).parent)


def describe_crash(error: BaseException, folder: PrivateFolder) -> str:
    """The traceback as a plain launch would show it, with advice on a missing file."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [
            frame
            for frame in link.stack
            if not frame.filename.startswith((_OUR_FOLDER, "<frozen importlib"))
        ]
        link = link.__cause__ or link.__context__
    text = "".join(report.format()).rstrip()
    text = text.replace(f"{__package__}.assets.MissingAssetError", "FileNotFoundError")
    if missing := missing_file(error):
        text += "\n" + _advice(missing, folder)
    elif isinstance(error, ModuleNotFoundError):
        text += "\nInstall what the game needs in the same Python environment as playlearn."
    return folder.with_real_paths(text)


def missing_file(error: BaseException | None) -> Path | None:
    """The file whose absence led to `error`, even if the game raised something else for it."""
    while error:
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
            return Path(os.path.normpath(Path(error.filename).absolute()))
        error = error.__context__
    return None


def _advice(missing: Path, folder: PrivateFolder) -> str:
    if missing.is_relative_to(folder.root):
        asked = missing.relative_to(folder.root).as_posix()
        for file in folder.files:
            if file.as_posix().lower() == asked.lower():
                return (
                    f"The game asks for '{asked}', but the file is named '{file.as_posix()}'. "
                    "Letter case matters: correct the name in the game, or rename the file."
                )
        if "\\" in asked:
            return f"The game asks for '{asked}'. Backslashes work only on Windows: write '/'."
    elif missing.is_relative_to(folder.base):
        return (
            f"The game reads '{missing.name}' from outside {folder.original}, and only that "
            'folder is copied for play. Add folder = ".." to game.toml to take in its parent.'
        )
    return (
        f"The game needs the file {missing}, which is missing. If the game is meant to be "
        "started from another folder, name that folder as `workdir` in game.toml."
    )
