"""A run's progress on standard error: a live bar in a terminal, plain lines anywhere else."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich import progress as bars
from rich.console import Console

from playlearn.runs.records import Glimpse, Note, Progress, Run
from playlearn.runs.training import Records
from playlearn.show.displays import Window

_PLAIN_LINE_SECONDS = 5.0


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def describe(progress: Progress) -> str:
    score = "-" if progress.score is None else f"{progress.score:.1f}"
    if progress.score_rate is not None:
        score = f"{progress.score_rate:+.1f}/1k steps"
    left = "-" if progress.seconds_left is None else clock(progress.seconds_left)
    pace = f"{progress.steps_per_second:,.0f} steps/s  {left} left"
    doing = pace if progress.activity == "training" else progress.activity
    return f"{progress.share:4.0%}  {progress.env_steps:,} steps  score {score}  {doing}"


@contextlib.contextmanager
def terminal(quiet: bool) -> Iterator[tuple[Console, Callable[[float, str], None] | None]]:
    """Standard error and, where a bar can be redrawn, a function that sets its share and text."""
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    if not (console.is_interactive or console.is_jupyter):
        yield console, None
        return
    columns = bars.BarColumn(16), bars.TextColumn("{task.description}", markup=False)
    # Refreshed by the caller, because a drawing thread would compete with the learner.
    bar = bars.Progress(*columns, console=console, auto_refresh=False, transient=True)
    task = bar.add_task("starting", total=1)

    def move(share: float, text: str) -> None:
        bar.update(task, completed=share, description=text, refresh=True)

    with bar:
        yield console, move


def follow(records: Records, quiet: bool = False, window: Window | None = None) -> Run:
    printed = time.monotonic()
    with contextlib.closing(records), terminal(quiet) as (console, move_bar):
        for record in records:
            if isinstance(record, Run):
                return record
            if isinstance(record, Note):
                console.print(record.text)
            elif isinstance(record, Glimpse):
                assert window
                window.show(record.screen)
            elif move_bar:
                move_bar(record.share, describe(record))
            elif time.monotonic() - printed >= _PLAIN_LINE_SECONDS:
                printed = time.monotonic()
                console.print(describe(record))
    raise AssertionError("a run's last record is the run")
