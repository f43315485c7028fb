"""The moments at which a fault can strike a run, numbered the same way each time."""

import contextlib
import itertools
import os
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from playlearn.adapters.batch import Batch
from playlearn.adapters.builtin import Fleet
from playlearn.core.errors import writing
from playlearn.runs import skills, trainer
from playlearn.runs.folder import RunFolder
from playlearn.show import report

_TICK = 0.0005


class Moment(NamedTuple):
    stage: str
    act: str
    """step, log, write, or one of renamed and removed, which come just after the fact."""


@contextlib.contextmanager
def watching(number=None, fault=None):
    """Gives the list of moments so far, and calls `fault` at the one with this `number`.

    A file or a line that was being written is left cut short.
    The clock moves only when it is read, so checkpoints come at the same steps on any machine.
    """
    moments, stage, trainers, ticks = [], ["start"], [], itertools.count()

    def reach(act, cut_short=lambda: None):
        late = stage[-1] == "training" and trainers[-1]._activity == "final games"
        moments.append(Moment("final games" if late else stage[-1], act))
        if len(moments) - 1 == number:
            cut_short()
            fault()

    def write(_, descriptor):
        reach("write", lambda: os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2))

    def step(original, *arguments):
        reach("step")
        return original(*arguments)

    def log(original, folder, record):
        length = original(folder, record)
        with writing(folder.metrics):
            reach("log", lambda: os.truncate(folder.metrics, length - 20))
        return length

    def rename(original, *arguments):
        original(*arguments)
        reach("renamed")

    def remove(original, path, **options):
        existed = path.exists()
        original(path, **options)
        if existed and path.suffix != ".partial":
            reach("removed")

    def run(original, self, *arguments):
        trainers.append(self)
        stage.append("training")
        return original(self, *arguments)

    def save(original, self):
        stage.append("late save" if stage[-1] == "grading" else "save")
        original(self)
        stage.pop()

    def entering(name):
        def enter(original, *arguments):
            stage.append(name)
            return original(*arguments)

        return enter

    hooks = {
        (Batch, "receive"): step,
        (Fleet, "receive"): step,
        (RunFolder, "append_metrics"): log,
        (os, "fsync"): write,
        (Path, "replace"): rename,
        (Path, "unlink"): remove,
        (time, "monotonic"): lambda _: 1 + _TICK * next(ticks),
        (trainer.Trainer, "run"): run,
        (trainer.Trainer, "save"): save,
        (trainer, "grade"): entering("grading"),
        (trainer, "film"): entering("clip"),
        (trainer, "write_result"): entering("end"),
        (report, "closing_report"): entering("report"),
    }
    with contextlib.ExitStack() as stack:
        for (owner, name), hook in hooks.items():
            stack.enter_context(mock.patch.object(owner, name, _around(getattr(owner, name), hook)))
        # So that even a tiny run has snapshots to choose skill levels from.
        stack.enter_context(mock.patch.multiple(skills, _FIRST_STEPS=50, _GROWTH=2))
        yield moments


def _around(original, hook):
    return lambda *arguments, **options: hook(original, *arguments, **options)


def pick(moments, count, rng):
    """The numbers of random moments, with each kind once before any kind twice."""
    numbers = {kind: [] for kind in moments}
    for number, kind in enumerate(moments):
        numbers[kind].append(number)
    kinds = itertools.cycle(rng.sample(list(numbers.values()), len(numbers)))
    return [rng.choice(kind) for kind in itertools.islice(kinds, count)]
