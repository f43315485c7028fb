"""A sweep's folder: its definition, the trials so far, and a run folder for each seed of each."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec
import tomli_w

from playlearn.core.errors import writing
from playlearn.runs.folder import RunFolder
from playlearn.runs.records import Run, read_result
from playlearn.runs.storage import (
    FORMAT,
    PARTIAL,
    load_json,
    load_toml,
    save_json,
    write_atomically,
)
from playlearn.runs.sweeps.definition import Definition, Literals, Values, from_literals
from playlearn.runs.sweeps.messages import Files
from playlearn.runs.sweeps.parcel import write_files

_NAME_CHARACTERS = 60


class Trial(msgspec.Struct):
    """One set of values, which is trained once for each seed."""

    number: int
    literals: Literals
    pruned: bool = False

    @property
    def values(self) -> Values:
        return from_literals(self.literals)

    @property
    def name(self) -> str:
        parts = (f"{name.rpartition('.')[2]}={brief(each)}" for name, each in self.values.items())
        label = re.sub(r"[^\w.=+-]+", "_", "-".join([f"{self.number:03}", *parts]), flags=re.ASCII)
        return label[:_NAME_CHARACTERS].rstrip("._-")


def brief(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    @property
    def definition(self) -> Path:
        return self.path / "sweep.toml"

    @property
    def best(self) -> Path:
        return self.path / "best.toml"

    @property
    def _trials(self) -> Path:
        return self.path / "trials.json"

    def write_definition(self, definition: Definition) -> None:
        values = {"format": FORMAT} | msgspec.to_builtins(definition)
        values["effort"] = {name: each for name, each in values["effort"].items() if each}
        write_atomically(self.definition, tomli_w.dumps(values).encode())

    def read_definition(self) -> Definition:
        return load_toml(self.definition, Definition)

    def write_trials(self, trials: list[Trial]) -> None:
        save_json(self._trials, trials)

    def read_trials(self) -> list[Trial]:
        return load_json(self._trials, list[Trial]) if self._trials.exists() else []

    def run(self, trial: Trial, seed: int) -> RunFolder:
        return RunFolder(self.path / trial.name / f"seed-{seed}")

    def finished(self, trial: Trial, seeds: range) -> list[Run]:
        folders = (self.run(trial, seed) for seed in seeds)
        return [read_result(folder) for folder in folders if folder.result.exists()]


def write_failure(run: RunFolder, text: str) -> None:
    write_files(run.path, {run.failure.name: f"{text.rstrip()}\n".encode(errors="replace")})


def receive_run(run: RunFolder, files: Files) -> None:
    """Whole or not at all, in place of any unfinished attempt."""
    if files:
        partial = run.path.with_name(run.path.name + PARTIAL)
        shutil.rmtree(partial, ignore_errors=True)
        write_files(partial, files)
        shutil.rmtree(run.path, ignore_errors=True)
        with writing(run.path):
            partial.rename(run.path)
