"""The ways a command can fail, and the wording they share."""

import contextlib
import difflib
import importlib.util
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path


class PlaylearnError(Exception):
    """A failure whose message is complete enough to show without a traceback."""

    exit_status = 1


class UserError(PlaylearnError):
    """The user's mistake. The message names the cause and the fix."""

    exit_status = 2


class RunError(PlaylearnError):
    """A failure while running, such as a dead worker or a full disk."""


class WriteError(RunError):
    """A file could not be written."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, which has been saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.exit_status = 128 + signal_number


@contextlib.contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Report a failure to write `path`, such as a full disk, in one line."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror}.") from None


def abridged(text: str, most: int = 200) -> str:
    """For quoting input, which may be of any length. The middle is what goes."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"


def unknown(what: str, name: str, choices: Iterable[str]) -> UserError:
    """The error for a name that is not among `choices`, suggesting the nearest."""
    name = abridged(name)
    by_lowercase = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(name.lower(), by_lowercase, n=3, cutoff=0.6)
    if near:
        hint = "Did you mean " + " or ".join(repr(by_lowercase[match]) for match in near) + "?"
    elif len(by_lowercase) <= 20:
        hint = "Choose from: " + ", ".join(by_lowercase.values()) + "."
    else:
        hint = "Nothing has a name like it."
    return UserError(f"Unknown {what} {name!r}. {hint}")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        packages = " ".join(modules).replace("_", "-")
        raise UserError(
            f"{purpose} needs the extra [{extra}]. Install it with `pip install {packages}`, "
            f"or `pip install '.[{extra}]'` in playlearn's folder."
        )


def command(name: str, path: Path) -> str:
    """A command to suggest, safe to paste into a shell."""
    return shlex.join(["playlearn", name, str(path)])
