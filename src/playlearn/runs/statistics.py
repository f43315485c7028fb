"""Summaries over seeds that one lucky run cannot sway (Agarwal et al. 2021)."""

import numpy as np
from numpy.typing import ArrayLike

from playlearn.core.game import Array

_RESAMPLES = 2000
_PERCENTILES = 2.5, 97.5


def interquartile_mean(values: ArrayLike) -> float:
    """The mean without the lowest and the highest quarter, each rounded down to whole values."""
    return float(interquartile_means(np.asarray(values, float)))


def bootstrap_interval(values: ArrayLike) -> tuple[float, float]:
    """A 95% interval for the interquartile mean. The same values give the same interval."""
    low, high = bootstrap_intervals(np.asarray(values, float)).tolist()
    return low, high


def interquartile_means(values: Array) -> Array:
    """[..., seeds] to [...]."""
    count = values.shape[-1]
    return np.asarray(np.sort(values)[..., count // 4 : count - count // 4].mean(-1))


def bootstrap_intervals(values: Array) -> Array:
    """[..., seeds] to [2, ...]: the low ends, then the high ones."""
    count = values.shape[-1]
    picks = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    return np.percentile(interquartile_means(np.sort(values)[..., picks]), _PERCENTILES, axis=-1)
