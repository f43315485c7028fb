"""Which charts a run gets. One whose fields were never logged is left out."""

import numpy as np

from playlearn.runs.history import Series
from playlearn.show.dossier import Dossier
from playlearn.show.report.charts import Axis, Chart, Trace, chart, smoothed, thinned

SCORE_TITLES: dict[Axis, str] = {
    "env_steps": "Score against steps",
    "seconds": "Score against time",
}

_FEW_ROUNDS = 4
_PLAIN = {
    "score_rate": ("Scoring rate", "Points in 1,000 steps, of games still in progress too."),
    "length": ("Episode length", "Decisions in each training game."),
    "win_rate": ("Win rate", "The share of training games that were won."),
    "loss": ("Loss", "It need not fall, since its targets move as play improves."),
    "entropy": ("Entropy", "How random the policy still is. It should fall slowly."),
}
_PAIRS = {
    "value": ("Predicted and earned return", "Discounted, in the rewards that it learns from."),
    "start": ("Value of the start state", "What it expects as a game begins, and what follows."),
}


def levels(idle: float, random: float) -> list[Trace]:
    return [_level(random, "random", "Random play"), _level(idle, "idle", "Doing nothing")]


def score_chart(run: Dossier, axis: Axis) -> Chart | None:
    trials = run.history.evaluation("mean")
    traces = _noisy(run.history.training("score"), axis, "c0", "Training games")
    traces.append(
        Trace(thinned(getattr(trials, axis)), thinned(trials.values), "dots", "c1", "Evaluations")
    )
    if run.baselines:
        traces += levels(run.baselines.idle.mean, run.baselines.random.mean)
    ended = run.history.training("episodes").values.max(initial=0)
    lags = run.config and 0 < ended < _FEW_ROUNDS * (run.config.copies or 1)
    note = "Few training games ended, so their scores lag. See the scoring rate." if lags else ""
    return chart(SCORE_TITLES[axis], note, traces, axis)


def learning_charts(run: Dossier) -> list[Chart]:
    training = run.history.training
    charts = [chart(*words, _noisy(training(name))) for name, words in _PLAIN.items()]
    epsilon = training("epsilon")
    schedule = Trace(thinned(epsilon.env_steps), thinned(epsilon.values))
    charts.append(chart("Epsilon", "The share of actions that are random, to explore.", [schedule]))
    return list(filter(None, charts))


def value_charts(run: Dossier) -> list[Chart]:
    training = run.history.training
    charts = [
        chart(
            *words,
            _noisy(training(f"{name}_realised"), colour="c2", label="Earned")
            + _noisy(training(f"{name}_predicted"), label="Predicted"),
        )
        for name, words in _PAIRS.items()
    ]
    ratio = training("value_ratio")
    if len(ratio.values):
        # A ratio over a return near zero would flatten all the rest.
        ratio = ratio._replace(values=ratio.values.clip(*np.percentile(ratio.values, (5, 95))))
        note = "Predicted over earned. Away from 1, it misjudges its own play."
        charts.append(chart("Value honesty", note, [*_noisy(ratio), _level(1, "idle", "")]))
    return list(filter(None, charts))


def _noisy(
    series: Series, axis: Axis = "env_steps", colour: str = "c0", label: str = ""
) -> list[Trace]:
    x, y = thinned(getattr(series, axis)), thinned(series.values)
    if len(y) == 1:
        return [Trace(x, y, "dots", colour, label)]
    return [Trace(x, y, "faint", colour), Trace(x, smoothed(y), "line", colour, label)]


def _level(value: float, colour: str, label: str) -> Trace:
    return Trace(np.empty(0), np.array([value], float), "level", colour, label)
