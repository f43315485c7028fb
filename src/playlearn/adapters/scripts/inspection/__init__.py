"""`playlearn inspect`: plays a script briefly and proposes its game.toml."""

import contextlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from playlearn.adapters.contract import Needs
from playlearn.adapters.nursery import ScriptWorker
from playlearn.adapters.scripts.config import config_from
from playlearn.adapters.scripts.inspection.findings import Findings, as_toml
from playlearn.adapters.scripts.source import CONFIG_NAME, ScriptSource
from playlearn.core.errors import PlaylearnError, UserError

# The work is bounded in CPU time; this only backs that up on a very busy machine.
_DEADLINE_SECONDS = 300.0
# Where else a game may expect its files, tried when it cannot find one.
_OTHER_LAYOUTS = ({"workdir": ".."}, {"folder": ".."})


@dataclass(frozen=True)
class Inspection:
    path: Path
    text: str
    doubts: list[str]


def inspect_script(script: Path) -> Inspection:
    """Write a game.toml beside `script`. An existing one is never overwritten."""
    script = script.expanduser().resolve()
    if not script.is_file() or script.suffix.lower() not in (".py", ".pyw"):
        raise UserError(
            f"There is no Python script at {script}. Give the file that starts the game."
        )
    path = script.parent / CONFIG_NAME
    if path.exists():
        raise UserError(f"{path} already exists. Edit it, or remove it and inspect again.")
    findings = _investigate_any_layout(script, path)
    if problem := _problem_with(as_toml(findings), path):
        findings.doubts.append(f"A trial of this file failed: {problem}")
    text = as_toml(findings)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. It would hold:\n{text}") from None
    return Inspection(path, text, findings.doubts)


def _investigate_any_layout(script: Path, path: Path) -> Findings:
    try:
        return _investigate({"script": script.name}, path)
    except UserError as error:
        if "FileNotFoundError" in str(error):
            for layout in _OTHER_LAYOUTS:
                with contextlib.suppress(UserError):
                    return _investigate({"script": script.name, **layout}, path)
        raise


def _investigate(location: dict[str, str], path: Path) -> Findings:
    with contextlib.closing(ScriptWorker(_investigator, location, path)) as worker:
        findings: Findings = worker.call("run", deadline=_DEADLINE_SECONDS)
    return findings


def _investigator(location: dict[str, str], path: Path) -> object:
    # Imported in the worker only, since it brings in pygame.
    from playlearn.adapters.scripts.inspection.investigator import Investigator

    return Investigator(location, path)


def _problem_with(text: str, path: Path) -> str:
    """What goes wrong when the proposed file is played, if anything."""
    source = ScriptSource(config_from(tomllib.loads(text), path))
    with contextlib.closing(ScriptWorker(source.open, Needs(screen=False))) as worker:
        try:
            worker.call("reset", 0)
            if worker.call("step", 0).terminated:
                return "the episode ended on its first decision. Check `start` and `over`."
        except PlaylearnError as error:
            return str(error)
    return ""
