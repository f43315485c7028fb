"""Make the unfinished runs in tests/format-N, for the format version that is current.

Run it from tests/ as `python -m faults.make_format_runs`. Released versions' runs never change.
"""

import contextlib
import shutil
from pathlib import Path
from unittest import mock

from faults.moments import watching
from faults.tiny import RUNS, train

from playlearn.games.slingshot import observation
from playlearn.runs.storage import FORMAT
from playlearn.runs.trainer import Trainer

# SOAP keeps a square matrix for a layer's inputs, and aim has hundreds of them.
SMALLER = {"aim": {"aim.optimiser": "adam", "net.hidden": [4]}, "dqn": {"net.hidden": [4]}}


STOP_AT = 0.9


def make(algo, out):
    step = Trainer._step

    def step_or_stop(trainer, progress):
        step(trainer, progress)
        if progress >= STOP_AT:
            trainer.save()
            raise KeyboardInterrupt

    with (
        watching(),
        mock.patch.object(Trainer, "_step", step_or_stop),
        # A policy carries its aiming guide, whose usual 1,000 arcs take over 100 kB.
        mock.patch.object(observation, "_FANS", {1.0: 16}),
        contextlib.suppress(KeyboardInterrupt),
    ):
        train(algo, out, **SMALLER.get(algo, {}))
    (out / ".lock").unlink(missing_ok=True)


if __name__ == "__main__":
    runs = Path(__file__).parent.parent / f"format-{FORMAT}"
    shutil.rmtree(runs, ignore_errors=True)
    for algo in RUNS:
        make(algo, runs / algo)
