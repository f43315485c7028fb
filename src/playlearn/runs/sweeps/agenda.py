"""The runs that a sweep has yet to make, and what becomes of each. All of it is kept on disk."""

from collections import deque
from dataclasses import dataclass

from playlearn.runs.folder import RunFolder
from playlearn.runs.records import Note, read_result
from playlearn.runs.sweeps.definition import to_literals
from playlearn.runs.sweeps.folder import SweepFolder, Trial, receive_run, write_failure
from playlearn.runs.sweeps.messages import Failure, Job, Lost, Update
from playlearn.runs.sweeps.results import Outcome
from playlearn.runs.sweeps.search import Curve, Grid, Search
from playlearn.runs.sweeps.space import Space
from playlearn.runs.sweeps.station import read_curve

_ATTEMPTS = 3


@dataclass
class Task:
    trial: Trial
    seed: int
    folder: RunFolder
    share: float = 0.0
    losses: int = 0

    def __str__(self) -> str:
        return f"{self.trial.name}/{self.folder.path.name}"


class Agenda:
    """A run that failed earlier is tried again, since its cause may have been put right."""

    def __init__(self, folder: SweepFolder, space: Space) -> None:
        self._folder, self._space, self._seeds = folder, space, space.definition.seeds
        self.trials = folder.read_trials()
        self.notes: deque[Note] = deque()
        self.failures: list[Failure] = []
        self.settled = 0
        self._chooser = (Search if space.definition.effort.trials else Grid)(space, self.trials)
        self._queue: deque[Task] = deque()
        self._unsettled: dict[int, int] = {}
        for trial in self.trials:
            self._enter(trial)

    @property
    def total(self) -> int:
        return max(self._space.size, len(self.trials)) * len(self._seeds)

    def has_more(self) -> bool:
        """A new trial is chosen only now, so that it can draw on every result so far."""
        number = len(self.trials) + 1
        if not self._queue and (values := self._chooser.propose(number)) is not None:
            self.trials.append(Trial(number, to_literals(values)))
            self._folder.write_trials(self.trials)
            self._enter(self.trials[-1])
        return bool(self._queue)

    def take(self) -> tuple[Task, Job]:
        task = self._queue.popleft()
        task.folder.failure.unlink(missing_ok=True)
        watched = self._chooser.prunes and task.seed == self._seeds[0]
        return task, self._space.job(task.trial.values, task.seed, task.folder.path, watched)

    def review(self, task: Task, curve: Curve) -> None:
        """The first seed decides whether a trial is pruned, with all its other seeds."""
        trial = task.trial
        if curve and not trial.pruned and self._chooser.is_hopeless(trial, curve):
            trial.pruned = True
            self._folder.write_trials(self.trials)
            self.notes.append(Note(f"{trial.name}: pruned at {task.share:.0%} of its budget"))
            for waiting in [each for each in self._queue if each.trial is trial]:
                self._queue.remove(waiting)
                self._settle(trial)

    def finish(self, task: Task, update: Update) -> None:
        receive_run(task.folder, update.files or {})
        if update.failure:
            self.failures.append(update.failure)
            write_failure(task.folder, update.failure.text)
            self.notes.append(Note(f"{task}: failed. See {task.folder.failure}"))
        elif task.folder.result.exists():
            self.notes.append(Note(f"{task}: {read_result(task.folder).scores}"))
        self._settle(task.trial)

    def retry(self, task: Task, lost: Lost, to_blame: bool) -> None:
        task.losses += to_blame
        if task.trial.pruned:
            self._settle(task.trial)
        elif task.losses < _ATTEMPTS:
            self.notes.append(Note(f"{task}: its worker was lost, so it will be tried again"))
            self._queue.appendleft(task)
        else:
            text = f"This run lost its worker {_ATTEMPTS} times. The last time:\n{lost.reason}"
            self.finish(task, Update(failure=Failure(text)))

    def _enter(self, trial: Trial) -> None:
        tasks = [Task(trial, seed, self._folder.run(trial, seed)) for seed in self._seeds]
        tasks = [task for task in tasks if not (trial.pruned or task.folder.result.exists())]
        self._queue += tasks
        self._unsettled[trial.number] = len(self._seeds)
        self._settle(trial, len(self._seeds) - len(tasks))

    def _settle(self, trial: Trial, runs: int = 1) -> None:
        self.settled += runs
        self._unsettled[trial.number] -= runs
        if self._chooser.prunes and not self._unsettled[trial.number]:
            first = self._folder.run(trial, self._seeds[0])
            curve = read_curve(first) if first.metrics.exists() else ()
            self._chooser.conclude(trial, curve, Outcome.of(self._folder, trial, self._seeds).score)
