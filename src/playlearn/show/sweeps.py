"""A sweep's progress on standard error, and its results as a table."""

import contextlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from playlearn.adapters.gym.source import FUNCTION
from playlearn.adapters.registry import GameArgument
from playlearn.core.errors import PlaylearnError
from playlearn.core.settings import change
from playlearn.core.wishes import Changes, Wishes
from playlearn.runs.folder import RunFolder
from playlearn.runs.records import Note
from playlearn.runs.sweeps.definition import Effort
from playlearn.runs.sweeps.folder import SweepFolder, brief
from playlearn.runs.sweeps.results import Outcome
from playlearn.runs.sweeps.sweeping import Findings, SweepRecords, continue_sweep, start_sweep
from playlearn.show.progress import terminal
from playlearn.show.report import closing_report, write_report

_MOST_ROWS = 30


@dataclass(frozen=True)
class Sweep:
    """A finished sweep, with its best trial first. It can stand wherever its path can."""

    path: Path
    game: str
    trials: list[Outcome]

    @property
    def best(self) -> Outcome:
        return self.trials[0]

    @property
    def recipe(self) -> Path:
        return SweepFolder(self.path).best

    @property
    def report(self) -> Path:
        return RunFolder(self.path).report

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        lines = _table([_row(trial) for trial in self.trials[:_MOST_ROWS]])
        if rest := len(self.trials[_MOST_ROWS:]):
            lines.append(f"and {rest:,} more")
        if failed := sum(trial.state == "failed" for trial in self.trials):
            lines.append(f"Failed: {failed:,}. Each failed run has the reason in its failure.txt.")
        lines.append(f"Best:   {self.recipe}")
        if self.report.exists():
            lines.append(f"Report: {self.report}")
        if not self.game.startswith(FUNCTION):
            train = ["playlearn", "train", self.game, "--recipe", str(self.recipe)]
            lines.append(f"Next:   {shlex.join(train)}")
        return "\n".join(lines)


def _row(trial: Outcome) -> dict[str, str]:
    row = {"Trial": trial.path.name.partition("-")[0]}
    row |= {name: brief(value) for name, value in trial.values.items()}
    row["Score"] = trial.state if trial.score is None else f"{trial.score:.1f}"
    if interval := trial.interval:
        row["95% interval"] = "{:.1f} to {:.1f}".format(*interval)
    if trial.win_rate is not None:
        row["Won"] = f"{trial.win_rate:.0%}"
    if trial.score is not None:
        row["Steps"] = f"{sum(run.env_steps for run in trial.runs) // len(trial.runs):,}"
    return row


def _table(rows: list[dict[str, str]]) -> list[str]:
    rows = [{title: title for title in rows[0]}, *rows]
    widths = {title: max(len(row.get(title, "")) for row in rows) for title in rows[0]}
    return [
        "  ".join(row.get(title, "").ljust(width) for title, width in widths.items()).rstrip()
        for row in rows
    ]


def run_sweep(
    game: GameArgument,
    *,
    vary: Changes,
    seeds: int | None,
    trials: int | None,
    jobs: int | None,
    ray: str | None,
    out: Path | None,
    recipe: str | os.PathLike[str] | None,
    changes: Wishes,
    quiet: bool,
) -> Sweep:
    given = {"seeds": seeds, "trials": trials, "jobs": jobs, "ray": ray}
    effort = change(Effort(), {name: each for name, each in given.items() if each is not None})
    return _follow(start_sweep(game, vary, effort, recipe, changes, out), quiet)


def resume_sweep(folder: Path, quiet: bool) -> Sweep:
    return _follow(continue_sweep(folder), quiet)


def _follow(records: SweepRecords, quiet: bool) -> Sweep:
    with contextlib.closing(records), terminal(quiet) as (console, move_bar):
        for record in records:
            if isinstance(record, Findings):
                sweep = Sweep(record.folder.path, record.definition.game, record.outcomes)
                _write_pages(sweep, console)
                return sweep
            if isinstance(record, Note):
                console.print(record.text)
            elif move_bar:
                text = f"{record.settled:,} of {record.total:,} runs, {record.running} under way"
                move_bar(record.share, text)
    raise AssertionError("a sweep's last record is its findings")


def _write_pages(sweep: Sweep, console: Console) -> None:
    for run in (run for trial in sweep.trials for run in trial.runs):
        folder = RunFolder(run.path)
        if folder.read_config().report and not folder.report.exists():
            console.print(*closing_report(run.path), sep="\n")
    try:
        write_report([sweep.path], None)
    except PlaylearnError as error:
        console.print(f"The report was not written. {error}")
