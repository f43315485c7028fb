"""What a sweep found, and its best settings as a recipe."""

import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w

from playlearn.core.settings import nest
from playlearn.runs.records import Run
from playlearn.runs.statistics import bootstrap_interval, interquartile_mean
from playlearn.runs.sweeps.definition import Definition, Values, from_literals
from playlearn.runs.sweeps.folder import SweepFolder, Trial

_BUDGETS = {"steps", "seconds"}


@dataclass(frozen=True)
class Outcome:
    """Of one trial. `runs` are those that finished."""

    path: Path
    values: Values
    runs: list[Run]
    state: Literal["finished", "pruned", "failed"]

    @classmethod
    def of(cls, folder: SweepFolder, trial: Trial, seeds: range) -> Self:
        runs = folder.finished(trial, seeds)
        path, whole = folder.path / trial.name, len(runs) == len(seeds)
        return cls(
            path,
            trial.values,
            runs,
            "finished" if whole else "pruned" if trial.pruned else "failed",
        )

    @property
    def score(self) -> float | None:
        """The interquartile mean of the final scores, if every seed has one."""
        scores = [run.score for run in self.runs]
        return interquartile_mean(scores) if self.state == "finished" else None

    @property
    def interval(self) -> tuple[float, float] | None:
        scores = [run.score for run in self.runs]
        return bootstrap_interval(scores) if self.state == "finished" and scores[1:] else None

    @property
    def win_rate(self) -> float | None:
        rates = [run.scores.win_rate for run in self.runs if run.scores.win_rate is not None]
        return statistics.fmean(rates) if rates and self.state == "finished" else None


def ranked(folder: SweepFolder, trials: list[Trial], seeds: range) -> list[Outcome]:
    """The best first. Of equal scores, the one that took fewer steps."""
    outcomes = [Outcome.of(folder, trial, seeds) for trial in trials]
    return sorted(
        outcomes,
        key=lambda each: (
            ("finished", "pruned", "failed").index(each.state),
            -(each.score or 0),
            sum(run.env_steps for run in each.runs) * (each.state == "finished"),
        ),
    )


def best_recipe(definition: Definition, best: Outcome) -> str:
    """The sweep's recipe, changes and best values, as one layer that means the same."""
    wishes = from_literals(definition.changes) | best.values
    replaced = set(wishes) | (_BUDGETS if any(map(wishes.get, _BUDGETS)) else set())
    # In one layer a value under a condition would win over the user's own.
    kept = {
        key: value
        for key, value in from_literals(definition.recipe).items()
        if (key.partition(".")[2] if key.startswith("with ") else key) not in replaced
    }
    values = {key: each for key, each in (kept | wishes).items() if key != "seed" and _fits(each)}
    about = f"The best of a sweep of {definition.game}, with a score of {best.score:.5g}"
    return tomli_w.dumps({"about": about} | nest(values))


def _fits(value: Any) -> bool:
    """TOML has no None."""
    try:
        tomli_w.dumps({"value": value})
    except TypeError:
        return False
    return True
