"""Line charts as geometry. Places are percentages, so a chart stretches and its text does not."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from playlearn.core.game import Array
from playlearn.show.progress import clock

_MOST_POINTS = 200
_TICKS = 4
_CLOCK_STEPS = 30, 60, 120, 300, 600, 900, 1800, 3600

Style = Literal["line", "faint", "dots", "level", "band"]
Axis = Literal["env_steps", "seconds"]


class Trace(NamedTuple):
    """A `level` has one y and no x. A `band` is an outline. Those with a label are in the key."""

    x: Array
    y: Array
    style: Style = "line"
    colour: str = "c0"
    label: str = ""


class Tick(NamedTuple):
    place: float
    text: str


class Chart(NamedTuple):
    title: str
    note: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    paths: list[tuple[Trace, str]]


def chart(title: str, note: str, traces: Sequence[Trace], axis: Axis = "env_steps") -> Chart | None:
    """None if there is nothing to draw but levels."""
    traces = [trace for trace in traces if len(trace.y)]
    if not any(len(trace.x) for trace in traces):
        return None
    end = max(trace.x.max(initial=0) for trace in traces) or 1.0
    low, high = min(trace.y.min() for trace in traces), max(trace.y.max() for trace in traces)
    if high - low <= 1e-6 * abs(high) + 1e-12:
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-12 else (0, 1)
    y_step = _round_step(high - low)
    low, high = y_step * math.floor(low / y_step), y_step * math.ceil(high / y_step)
    x_step, x_text = _time_axis(end) if axis == "seconds" else (max(1, _round_step(end)), _short)

    def path(trace: Trace) -> str:
        x, y = 100 * trace.x / end, 100 * (high - trace.y) / (high - low)
        if trace.style == "level":
            return f"M0 {y[0]:.1f}H100"
        points = [f"{x:.2f} {y:.1f}" for x, y in zip(x.tolist(), y.tolist(), strict=True)]
        # A line of no length has round caps, which stay round however the chart is stretched.
        return "M" + ("h0M" if trace.style == "dots" else " ").join(points) + "h0"

    return Chart(
        title,
        note,
        _ticks(0, end, x_step, x_text),
        _ticks(low, high, y_step, _short),
        [(trace, path(trace)) for trace in traces],
    )


def thinned(values: Array) -> Array:
    """Means of neighbours, so that a long log gives no larger a page than a short one."""
    if len(values) <= _MOST_POINTS:
        return values
    edges = np.linspace(0, len(values), _MOST_POINTS + 1).astype(int)
    return np.asarray(np.add.reduceat(values, edges[:-1]) / np.diff(edges))


def smoothed(values: Array) -> Array:
    """A centred, weighted mean over about a tenth of the values."""
    if (reach := len(values) // 16) < 1:
        return values
    weights = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(values, weights, "same") / np.convolve(np.ones(len(values)), weights, "same")


def _round_step(span: float) -> float:
    rough = span / (_TICKS + 1)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * 0.999)


def _time_axis(end: float) -> tuple[float, Callable[[float], str]]:
    if end <= 100:
        return _round_step(end), "{:g} s".format
    fitting = (step for step in _CLOCK_STEPS if end / step <= _TICKS + 1)
    return next(fitting, 3600 * max(1, _round_step(end / 3600))), clock


def _ticks(low: float, high: float, step: float, text: Callable[[float], str]) -> list[Tick]:
    values = step * np.arange(round(low / step), math.floor(high / step + 1e-6) + 1)
    return [
        Tick(round(100 * (value - low) / (high - low), 2), text(value)) for value in values.tolist()
    ]


def _short(value: float) -> str:
    for size, suffix in (1e12, ""), (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if abs(value) >= size:
            return f"{value / size:.5g}{suffix}" if suffix else f"{value:.3g}"
    return f"{value:.5g}"
