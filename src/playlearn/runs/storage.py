"""Files that are whole or absent, and that hold only arrays and JSON."""

import contextlib
import json
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from playlearn.core.errors import UserError, writing
from playlearn.core.game import State
from playlearn.core.settings import flatten, nest

FORMAT = 1
PARTIAL = ".partial"

T = TypeVar("T")


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(path.name + PARTIAL)
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def save_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.encode(value))


def load_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (ValueError, OSError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it, or restore a copy.") from None


def load_toml(path: Path, kind: type[T]) -> T:
    """Of a file that gives its format version."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        check_format(values.pop("format", None), path)
        return msgspec.convert(values, kind)
    except (ValueError, OSError) as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


def check_format(version: object, path: Path) -> None:
    if version != FORMAT:
        raise UserError(
            f"{path} has format {version!r}, and this playlearn reads format {FORMAT}. "
            "Open it with the release that wrote it, or a newer one."
        )


def save_state(path: Path, kind: str, state: State) -> None:
    """Arrays become tensors named by their dotted path. The rest goes in the header as JSON."""
    flat = flatten(state)
    arrays = {
        name: np.ascontiguousarray(value)
        for name, value in flat.items()
        if isinstance(value, np.ndarray)
    }
    values = {name: value for name, value in flat.items() if name not in arrays}
    header = json.dumps({"format": FORMAT, "kind": kind, "values": values})
    write_atomically(path, safetensors.numpy.save(arrays, {"playlearn": header}))


@contextlib.contextmanager
def loading(path: Path, kind: str) -> Iterator[State]:
    """What `save_state` saved. If the block finds that it does not fit, the file is refused."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header: dict[str, Any] = json.loads((file.metadata() or {}).get("playlearn", "{}"))
            if header.get("kind") != kind:
                raise UserError(f"{path} is not a playlearn {kind}.")
            check_format(header["format"], path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        yield nest(header["values"] | arrays)
    except FileNotFoundError:
        raise UserError(f"The {kind} {path} is missing.") from None
    except (
        safetensors.SafetensorError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RuntimeError,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"{path} is cut off, damaged or not a playlearn {kind} ({cause}). "
            "Restore it from a copy, or train again."
        ) from None
