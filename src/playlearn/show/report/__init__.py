"""One self-contained HTML page about a run, or one that compares several."""

from pathlib import Path

from playlearn.core.errors import UserError, command
from playlearn.runs.folder import RunFolder
from playlearn.runs.storage import PARTIAL, write_atomically
from playlearn.show.diagnosis import examine
from playlearn.show.dossier import Dossier
from playlearn.show.report.comparison import comparison_page
from playlearn.show.report.single import run_page

_DEPTH = 2


def write_report(runs: list[Path], out: Path | None = None) -> Path:
    """A folder of runs stands for all of them."""
    if not runs:
        raise UserError("Name at least one run to report on.")
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise UserError(f"Cannot write {out}. --out is a file in a folder that exists.")
    found: dict[Path, Path] = {}
    for path in runs:
        if not (inside := _runs_in(path, _DEPTH)):
            raise UserError(f"{path} is not a run folder, and has no runs in it.")
        found |= {run.resolve(): run for run in inside}
    dossiers = [Dossier(path) for path in found.values()]
    if len(dossiers) == 1 and _is_run(runs[0]):
        page = run_page(dossiers[0], examine(dossiers[0]))
    else:
        page = comparison_page(dossiers)
    # A comparison must not take the place of its first run's own page.
    usual = RunFolder(runs[0]).report if len(runs) == 1 else runs[0] / "comparison.html"
    return _write(page, out or usual)


def closing_report(path: Path) -> list[str]:
    """Write the page of a run that has just ended, if it wants one. Returns lines for the user."""
    lines: list[str] = []
    try:
        run = Dossier(path)
        if run.config and run.config.report:
            findings = examine(run)
            lines += map(str, findings)
            lines.append(f"Report: {_write(run_page(run, findings), run.folder.report)}")
    except Exception as error:  # Whatever went wrong here, the training is done and saved.
        lines.append(f"The report was not written ({error}). Try `{command('report', path)}`.")
    return lines


def _is_run(path: Path) -> bool:
    folder = RunFolder(path)
    return folder.config.is_file() or folder.failure.is_file()


def _runs_in(path: Path, depth: int) -> list[Path]:
    if _is_run(path):
        return [path]
    children = [child for child in path.glob("*/") if depth and child.suffix != PARTIAL]
    return [run for child in sorted(children) for run in _runs_in(child, depth - 1)]


def _write(page: str, path: Path) -> Path:
    # A file name that is not valid Unicode holds characters that cannot be encoded.
    write_atomically(path, page.encode(errors="replace"))
    return path
