"""Which values to try next, and which trials to give up."""

import itertools
from collections.abc import Sequence
from typing import Any

from playlearn.runs.sweeps.axes import Axis, Choices
from playlearn.runs.sweeps.definition import Values, to_literals
from playlearn.runs.sweeps.folder import Trial
from playlearn.runs.sweeps.space import Space

Curve = Sequence[float | None]

_MOST_REPEATS = 100
_RUNGS_OF_GRACE = 2


class Grid:
    """Every combination, in order."""

    prunes = False

    def __init__(self, space: Space, known: list[Trial]) -> None:
        self._rest = itertools.islice(space.grid(), len(known), None)

    def propose(self, number: int) -> Values | None:
        return next(self._rest, None)

    def is_hopeless(self, trial: Trial, curve: Curve) -> bool:
        return False

    def conclude(self, trial: Trial, curve: Curve, score: float | None) -> None:
        pass


class Search(Grid):
    """Optuna's TPE and median pruner. The study lives in memory, and is rebuilt from the runs."""

    prunes = True

    def __init__(self, space: Space, known: list[Trial]) -> None:
        import optuna

        self._axes, self._size = space.axes, space.size
        # A resumed search must not draw the same random values again.
        seed = (space.definition.seeds[0] * 100_003 + len(known)) % 2**32
        at_random = min(10, max(2, space.size // 3))
        self._random = optuna.samplers.RandomSampler(seed)
        self._guided = optuna.samplers.TPESampler(n_startup_trials=at_random, seed=seed)
        pruner = optuna.pruners.MedianPruner(min(5, at_random), _RUNGS_OF_GRACE)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._study = optuna.create_study(direction="maximize", sampler=self._guided, pruner=pruner)
        optuna.logging.set_verbosity(verbosity)
        self._states = optuna.trial.TrialState
        self._open: dict[int, optuna.Trial] = {}
        self._reported: dict[int, int] = {}
        self._tried = [trial.literals for trial in known]
        for trial in known:
            self._study.enqueue_trial(
                {name: _parameter(self._axes[name], each) for name, each in trial.values.items()}
            )
            self._ask(trial.number)

    def propose(self, number: int) -> Values | None:
        """None at the end, which comes early if the values have all been tried."""
        self._study.sampler = self._guided
        for _ in range(_MOST_REPEATS * (len(self._tried) < self._size)):
            values = self._ask(number)
            if to_literals(values) not in self._tried:
                self._tried.append(to_literals(values))
                return values
            self._study.tell(self._open.pop(number), state=self._states.FAIL)
            self._study.sampler = self._random
        self._size = 0
        return None

    def _ask(self, number: int) -> Values:
        trial = self._open[number] = self._study.ask()
        values: Values = {}
        for name, axis in self._axes.items():
            if isinstance(axis, Choices):
                # Optuna takes only plain values, so it chooses among places in the list.
                values[name] = axis.values[trial.suggest_categorical(name, range(len(axis.values)))]
            elif isinstance(axis.low, int):
                values[name] = trial.suggest_int(name, axis.low, int(axis.high), log=axis.log)
            else:
                values[name] = trial.suggest_float(name, axis.low, axis.high, log=axis.log)
        return values

    def is_hopeless(self, trial: Trial, curve: Curve) -> bool:
        self._report(trial, curve)
        return self._open[trial.number].should_prune()

    def conclude(self, trial: Trial, curve: Curve, score: float | None) -> None:
        """`score` is None for a trial that failed or was pruned."""
        self._report(trial, curve)
        unscored = self._states.PRUNED if trial.pruned else self._states.FAIL
        self._study.tell(self._open.pop(trial.number), score, unscored if score is None else None)

    def _report(self, trial: Trial, curve: Curve) -> None:
        for rung in range(self._reported.get(trial.number, 0), len(curve)):
            self._reported[trial.number] = rung + 1
            if (score := curve[rung]) is not None:
                self._open[trial.number].report(score, rung)


def _parameter(axis: Axis, value: Any) -> Any:
    return list(map(repr, axis.values)).index(repr(value)) if isinstance(axis, Choices) else value
