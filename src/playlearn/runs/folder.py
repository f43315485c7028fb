"""A run folder: where its files are, and who may write them."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import msgspec
import tomli_w

from playlearn.core.errors import UserError, command, writing
from playlearn.core.settings import flatten, nest
from playlearn.runs.config import Config
from playlearn.runs.storage import FORMAT, PARTIAL, load_toml, write_atomically

_LOCK = ".lock"


class BusyError(UserError):
    """Another process holds the folder's lock."""


@dataclass(frozen=True)
class _Entry:
    name: str

    def __get__(self, folder: "RunFolder", owner: type) -> Path:
        return folder.path / self.name


@dataclass(frozen=True)
class RunFolder:
    path: Path

    config = _Entry("config.toml")
    metrics = _Entry("metrics.jsonl")
    policy = _Entry("policy.safetensors")
    latest = _Entry("latest.safetensors")
    checkpoint = _Entry("checkpoint")
    crashes = _Entry("crashes")
    result = _Entry("result.json")
    samples = _Entry("samples.safetensors")
    times = _Entry("times.json")
    baselines = _Entry("baselines.json")
    skills = _Entry("skills.json")
    clip = _Entry("clip.webp")
    still = _Entry("still.safetensors")
    events = _Entry("tensorboard")
    report = _Entry("report.html")
    failure = _Entry("failure.txt")

    def skill(self, name: str) -> Path:
        return self.path / f"{name}.safetensors"

    def is_free(self) -> bool:
        """Whether nothing is here, beyond what a run killed in its first moment leaves."""
        if not self.path.is_dir():
            return not self.path.exists()
        return {entry.name for entry in self.path.iterdir()} <= {_LOCK, self.config.name + PARTIAL}

    def require_free(self, way_on: str | None = None) -> None:
        if not self.is_free():
            resume = f", or continue it with `{command('resume', self.path)}`"
            way_on = way_on or f"Choose another --out{resume if self.config.exists() else ''}."
            raise UserError(f"{self.path} already exists and is never overwritten. {way_on}")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock if the process is killed."""
        lock = filelock.FileLock(self.path / _LOCK)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise BusyError(
                f"Another process is training {self.path}. Wait for it, or stop it first."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot write a run to {self.path}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def remove_partial_files(self) -> None:
        """What a killed writer left half written."""
        for path in self.path.rglob(f"*{PARTIAL}"):
            with writing(path):
                path.unlink()

    def write_config(self, config: Config) -> None:
        # TOML has no null, so what is unset is left out.
        values = flatten(msgspec.to_builtins(config))
        given = nest({name: value for name, value in values.items() if value is not None})
        write_atomically(self.config, tomli_w.dumps({"format": FORMAT} | given).encode())

    def read_config(self) -> Config:
        if not self.config.is_file():
            raise UserError(f"{self.path} is not a run folder: it has no {self.config.name}.")
        return load_toml(self.config, Config)

    def append_metrics(self, record: dict[str, Any]) -> int:
        """Returns the log's new length in bytes."""
        with writing(self.metrics), self.metrics.open("ab") as log:
            log.write(json.dumps(record).encode() + b"\n")
            return log.tell()

    def trim_metrics(self, length: int) -> None:
        """Drop what was logged after a checkpoint, since resuming logs it again."""
        with writing(self.metrics), self.metrics.open("ab") as log:
            log.truncate(min(length, log.tell()))


def free_folders(title: str) -> Iterator[RunFolder]:
    """Of runs/TITLE, runs/TITLE-2, runs/TITLE-3 and so on."""
    names = itertools.chain([title], (f"{title}-{number}" for number in itertools.count(2)))
    return filter(RunFolder.is_free, (RunFolder(Path("runs", name)) for name in names))


@contextlib.contextmanager
def new_folder(out: Path | None, title: str) -> Iterator[RunFolder]:
    """Locked and empty. With no `out`, runs that start together each get one of their own."""
    with contextlib.ExitStack() as lock:
        if out:
            folder = RunFolder(out)
            lock.enter_context(folder.locked())
            folder.require_free()
        else:
            for folder in free_folders(title):
                with contextlib.suppress(BusyError):
                    lock.enter_context(folder.locked())
                    if folder.is_free():
                        break
                    lock.close()
        yield folder
