"""Reading and checking a game.toml."""

import ast
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playlearn.adapters.scripts.keys import Action, StartStep, parse_action, parse_start_step
from playlearn.core.errors import UserError, abridged, unknown
from playlearn.core.objects import Box

# Each field's type, and an example for error messages.
_FIELDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "script": (str, '"main.py"'),
    "module": (str, '"pygame.examples.aliens"'),
    "keys": (list, '["left", "right", "tap space"]'),
    "score": (str, '"game.score"'),
    "over": (str, '"lives == 0"'),
    "start": (list, '["wait 3", "return"]'),
    "frame_skip": (int, "4"),
    "step_limit": (int, "10000"),
    "idle_start": (int, "30"),
    "crop": (list, "[0, 40, 640, 440]"),
    "death_penalty": ((int, float), "1.0"),
    "folder": (str, '".."'),
    "workdir": (str, '".."'),
}
_MOST_CHARACTERS, _LONGEST_COMPLAINT = 50_000, 1000
_RANGES = {
    "frame_skip": (1, 1000),
    "step_limit": (1, 10**8),
    "idle_start": (0, 10_000),
    "death_penalty": (0, 10**9),
}


@dataclass(frozen=True)
class GameConfig:
    """The fields of a game.toml, with absolute paths. See docs/game-toml.md."""

    path: Path
    folder: Path
    workdir: Path
    script: Path | None = None
    module: str = ""
    actions: tuple[Action, ...] = (Action(),)
    score: str = "0"
    over: str = ""
    start: tuple[StartStep, ...] = ()
    frame_skip: int = 4
    step_limit: int = 10_000
    idle_start: int = 0
    crop: Box | None = None
    death_penalty: float = 1.0


def read_config(path: Path) -> GameConfig:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_CHARACTERS + 1)
        if len(text) > _MOST_CHARACTERS:
            raise UserError(f"it has over {_MOST_CHARACTERS:,} characters, so is no game.toml.")
        return config_from(tomllib.loads(text), path)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {abridged(str(error))}.") from None
    except OSError as error:
        # The fault may lie with a path that the file names.
        where = abridged(str(error.filename or path), _LONGEST_COMPLAINT)
        raise UserError(f"Cannot read {where}: {error.strerror}.") from None
    except UserError as error:
        raise UserError(f"{path}: {abridged(str(error), _LONGEST_COMPLAINT)}") from None
    except (ValueError, RecursionError):
        # Python's own limits, on digits and on depth.
        raise UserError(f"{path} has a number too long, or brackets too deep, to read.") from None


def config_from(fields: dict[str, Any], path: Path) -> GameConfig:
    """Check the fields of the game.toml at `path`."""
    for name, value in fields.items():
        _check_field(name, value)
    for name in ("keys", "score"):
        if not fields.get(name):
            raise UserError(f"`{name}` is missing or empty. Add a line like {_example(name)}")
    if ("script" in fields) == ("module" in fields):
        raise UserError(f"Give one of {_example('script')} and {_example('module')}")
    script = _find_script(path.parent, fields["script"]) if "script" in fields else None
    folder, workdir = _folders(fields, path.parent, script)
    actions = [parse_action(text) for text in fields["keys"]]
    return GameConfig(
        path=path,
        folder=folder,
        workdir=workdir,
        script=script,
        module=fields.get("module", "").strip(),
        actions=tuple(dict.fromkeys([Action(), *actions])),
        score=_expression("score", fields["score"]),
        over=_expression("over", fields.get("over", "")),
        start=tuple(parse_start_step(text) for text in fields.get("start", [])),
        crop=tuple(fields["crop"]) if "crop" in fields else None,
        **{name: fields[name] for name in _RANGES if name in fields},
    )


def _example(name: str) -> str:
    return f"{name} = {_FIELDS[name][1]}"


def _check_field(name: str, value: Any) -> None:
    if name not in _FIELDS:
        raise unknown("field", name, _FIELDS)
    valid = isinstance(value, _FIELDS[name][0]) and not isinstance(value, bool)
    if valid and name in ("keys", "start"):
        valid = all(isinstance(item, str) for item in value)
    if not valid:
        raise UserError(f"`{name}` cannot be {value!r}. Write it like {_example(name)}")
    if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
        least, most = _RANGES[name]
        raise UserError(f"`{name}` must be {least} or more and {most:,} at most, not {value}.")
    if name == "crop" and not (
        [type(item) for item in value] == [int] * 4 and min(value) >= 0 and min(value[2:]) > 0
    ):
        raise UserError(f"`crop` is [left, top, width, height] in pixels, like {_example(name)}")


def _expression(name: str, text: str) -> str:
    text = " ".join(text.strip().splitlines())
    try:
        if text or name == "score":
            # As a running game will: parsing alone accepts such things as `yield`.
            compile(ast.unparse(ast.parse(text, mode="eval")), name, "eval")
    except (SyntaxError, ValueError) as error:
        cause = error.args[0]
        raise UserError(f"`{name}` is not a Python expression: {text!r} ({cause}).") from None
    except (RecursionError, MemoryError):
        raise UserError(f"`{name}` is too long or too deeply nested for Python.") from None
    return text


def _resolve(base: Path, text: str) -> Path:
    try:
        return (base / text.strip().replace("\\", "/")).resolve()
    except (ValueError, RuntimeError) as error:
        raise UserError(f"{text!r} is not a usable path ({error}).") from None


def _find_script(base: Path, text: str) -> Path:
    script = _resolve(base, text)
    if not script.is_file():
        beside = [file.name for file in script.parent.glob("*.py")]
        hint = f" {unknown('script', script.name, beside)}" if beside else ""
        raise UserError(f"There is no script at {script}.{hint}")
    return script


def _folders(fields: dict[str, Any], base: Path, script: Path | None) -> tuple[Path, Path]:
    """The folder to copy, and the working directory within it."""
    home = script.parent if script else base
    workdir = _resolve(base, fields["workdir"]) if "workdir" in fields else home
    if "folder" in fields:
        folder = _resolve(base, fields["folder"])
    else:
        around_script = [path for path in (home, base, workdir) if home.is_relative_to(path)]
        folder = min(around_script, key=lambda path: len(path.parts))
    for name, path in (("folder", folder), ("workdir", workdir)):
        if not path.is_dir():
            raise UserError(f"`{name}` names {path}, which is not a folder.")
    if not (home.is_relative_to(folder) and workdir.is_relative_to(folder)):
        raise UserError(f"`folder` ({folder}) must contain both the script and `workdir`.")
    return folder, workdir
