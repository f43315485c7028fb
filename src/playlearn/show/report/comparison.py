"""The page that compares runs. Those that differ only in their seed make one group."""

import statistics
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from playlearn.core.game import Array
from playlearn.runs.statistics import (
    bootstrap_interval,
    bootstrap_intervals,
    interquartile_mean,
    interquartile_means,
)
from playlearn.runs.sweeps.folder import brief
from playlearn.show.dossier import Dossier
from playlearn.show.report.charts import Axis, Chart, Trace, chart, smoothed, thinned
from playlearn.show.report.curves import SCORE_TITLES, levels
from playlearn.show.report.rendering import number, render
from playlearn.show.report.repeat import departures, settings_of
from playlearn.show.report.verdict import Verdict, verdict

_COLOURS = 8
_POINTS = 60
_LEAST_SEEDS = 3


class _Group(NamedTuple):
    """`runs` are those that count: the finished ones, if there are any."""

    label: str
    runs: list[Dossier]
    score: float
    low: float
    high: float

    @property
    def finished(self) -> bool:
        return self.runs[0].result is not None

    @property
    def env_steps(self) -> int:
        return round(statistics.median(run.env_steps for run in self.runs))

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)


class _Section(NamedTuple):
    game: str
    groups: list[_Group]
    charts: list[Chart]

    def place(self, score: float) -> float:
        """As a percentage of the span of all the intervals."""
        low, high = min(each.low for each in self.groups), max(each.high for each in self.groups)
        return round(100 * (score - low) / (high - low), 1) if high > low else 50


def comparison_page(runs: list[Dossier]) -> str:
    # Scores compare only within a game.
    by_game = defaultdict(list)
    for run in runs:
        if run.config and run.score is not None and (run.result or run.failure is None):
            by_game[run.config.game.name].append(run)
    sections = [_section(game, alike) for game, alike in by_game.items()]
    return render(
        "comparison.html",
        title=f"{len(runs)} run{'s' * (len(runs) != 1)} compared",
        tags=list(by_game),
        verdict=_verdict(sections),
        sections=sections,
        colours=_COLOURS,
        runs=[(run, verdict(run)) for run in runs],
    )


def _section(game: str, runs: list[Dossier]) -> _Section:
    groups = [_group(label, alike) for label, alike in _by_settings(runs)]
    groups.sort(key=lambda group: (not group.finished, -group.score))
    baselines = [run.baselines for run in runs if run.baselines]
    means = [(each.idle.mean, each.random.mean) for each in baselines]
    floors = levels(*np.mean(means, axis=0)) if means else []
    charts = []
    for axis, title in SCORE_TITLES.items():
        traces = [
            trace
            for rank, group in enumerate(groups[:_COLOURS])
            for trace in _traces(group, axis, f"c{rank}")
        ]
        note = f"Training games of the best {_COLOURS}." * (len(groups) > _COLOURS)
        charts.append(chart(title, note, traces + floors, axis))
    return _Section(game, groups, list(filter(None, charts)))


def _by_settings(runs: list[Dossier]) -> list[tuple[str, list[Dossier]]]:
    """Each group with a label of the settings that were chosen differently."""
    configs = [run.config for run in runs if run.config]
    settings = [settings_of(config) for config in configs]
    # A default that merely follows from another choice, such as the algorithm, is not named.
    distinct = {
        repr(each | {"seed": 0}): config for each, config in zip(settings, configs, strict=True)
    }
    chosen = dict.fromkeys(name for config in distinct.values() for name in departures(config))
    chosen.pop("seed")
    varied = [
        name
        for name in chosen
        if len({repr(each.get(name)) for each in settings if _applies(name, each)}) > 1
    ]
    groups = defaultdict(list)
    for run, each in zip(runs, settings, strict=True):
        own = {name: each[name] for name in varied if name in each}
        label = ", ".join(f"{name}={brief(value)}" for name, value in own.items())
        # A label's numbers are rounded, so it alone could join groups that differ.
        groups[label or ("Default options" if varied else "Same settings"), repr(own)].append(run)
    return [(label, alike) for (label, _), alike in groups.items()]


def _applies(name: str, settings: dict[str, object]) -> bool:
    """A game option that is absent has its default. Another algorithm's setting has none."""
    return name in settings or name.startswith("game.")


def _group(label: str, runs: list[Dossier]) -> _Group:
    counted = [run for run in runs if run.result] or runs
    scores = [run.score or 0.0 for run in counted]
    return _Group(label, counted, interquartile_mean(scores), *bootstrap_interval(scores))


def _traces(group: _Group, axis: Axis, colour: str) -> list[Trace]:
    logs = (run.history.training("score") for run in group.runs)
    curves = [
        (thinned(getattr(log, axis)), smoothed(thinned(log.values)))
        for log in logs
        if len(log.values)
    ]
    if not curves:
        return []
    grid = np.linspace(min(x[0] for x, _ in curves), max(x[-1] for x, _ in curves), _POINTS)
    # A run that ended sooner keeps its last score.
    scores: Array = np.stack([np.interp(grid, x, y) for x, y in curves], axis=1)
    line = Trace(grid, interquartile_means(scores), "line", colour, group.label)
    if len(curves) == 1:
        return [line]
    low, high = bootstrap_intervals(scores)
    return [Trace(np.r_[grid, grid[::-1]], np.r_[low, high[::-1]], "band", colour), line]


def _verdict(sections: list[_Section]) -> Verdict:
    if not sections:
        return Verdict("open", "No run has a score.", "")
    if len(sections) > 1:
        return Verdict("open", f"{len(sections)} games.", "Runs are compared within each game.")
    best, *others = sections[0].groups
    seeds = len(best.runs)
    detail = f"It scores {number(best.score)} over {seeds} seed{'s' * (seeds != 1)}."
    if not others:
        return Verdict("open", "These runs have the same settings.", detail)
    detail += f" The next best, {others[0].label}, scores {number(others[0].score)}."
    if not best.finished:
        return Verdict("open", f"{best.label} leads so far.", detail)
    if min(seeds, len(others[0].runs)) < _LEAST_SEEDS:
        doubt = f"With under {_LEAST_SEEDS} seeds each, that may be luck."
    elif best.low <= others[0].high:
        doubt = "Their intervals overlap, so that may be luck."
    else:
        return Verdict("good", f"{best.label} is best.", f"{detail} Their intervals are apart.")
    return Verdict("mixed", f"{best.label} scores highest.", f"{detail} {doubt}")
