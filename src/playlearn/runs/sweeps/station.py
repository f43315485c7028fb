"""A process that trains one run after another, so that it pays for starting up only once."""

import gc
import pickle
import shutil
import statistics
import tempfile
import time
import traceback
from pathlib import Path

from playlearn.core.errors import PlaylearnError, UserError
from playlearn.runs.folder import RunFolder
from playlearn.runs.history import History
from playlearn.runs.records import Progress
from playlearn.runs.sweeps.messages import Failure, Job, Update
from playlearn.runs.sweeps.parcel import Parcel, read_files
from playlearn.runs.training import Records, resume_run, start_run

_SLICE_SECONDS = 1.0
_RUNGS = 10


class Station:
    """With a `parcel` it is on another machine, and runs go back with its answers."""

    def __init__(self, parcel: Parcel | None = None) -> None:
        self._parcel = parcel
        if parcel:
            self._scratch = Path(tempfile.mkdtemp(prefix="playlearn-"))
            parcel.unpack(self._scratch)

    def greet(self) -> Update:
        return Update()

    def begin(self, job: Job) -> Update:
        self._job, self._share = job, 0.0
        self._folder = RunFolder(self._scratch / "run" if self._parcel else job.folder)
        self._records = self._train()
        return Update()

    def advance(self) -> Update:
        """Train for a moment."""
        until, rung = time.monotonic() + _SLICE_SECONDS, self._rung
        try:
            for record in self._records:
                if isinstance(record, Progress):
                    self._share = record.share
                    if self._job.watched and rung < self._rung < _RUNGS:
                        return Update(self._share, read_curve(self._folder)[: self._rung])
                    if time.monotonic() > until:
                        return Update(self._share)
        except PlaylearnError as error:
            return self._end(Failure(str(error), isinstance(error, UserError)))
        except Exception:
            return self._end(Failure(traceback.format_exc()))
        return self._end()

    def stop(self) -> Update:
        self._records.close()
        return self._end()

    def close(self) -> None:
        if self._parcel:
            shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def _rung(self) -> int:
        return int(self._share * _RUNGS)

    def _train(self) -> Records:
        job, folder = self._job, self._folder
        source, function = pickle.loads(job.game)
        if folder.checkpoint.exists():
            yield from resume_run(folder.path, function, time.monotonic())
        else:
            # An earlier attempt may have left files, but nothing to go on from.
            shutil.rmtree(folder.path, ignore_errors=True)
            source = self._parcel.moved(source, self._scratch) if self._parcel else source
            yield from start_run(source, folder.path, job.recipe, job.wishes, time.monotonic())

    def _end(self, failure: Failure | None = None) -> Update:
        folder, files = self._folder, None
        # A replay can fill gigabytes, in memory and on disk, and a sweep has many.
        gc.collect()
        if self._parcel or not failure:
            shutil.rmtree(folder.checkpoint, ignore_errors=True)
        if self._parcel:
            files = read_files(folder.path)
            shutil.rmtree(folder.path, ignore_errors=True)
        return Update(1.0, ended=True, failure=failure, files=files)


def read_curve(folder: RunFolder) -> tuple[float | None, ...]:
    """The mean score of the training games that ended in each tenth of the budget."""
    config, scores = folder.read_config(), History(folder).training("score")
    spent = scores.env_steps if config.steps else scores.seconds
    rungs = (_RUNGS * spent // (config.steps or config.seconds)).clip(max=_RUNGS - 1)
    return tuple(
        statistics.fmean(scores.values[rungs == rung]) if rung in rungs else None
        for rung in range(_RUNGS)
    )
