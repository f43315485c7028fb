"""Numbers as the signed bytes that a network reads."""

from numba import njit


@njit(cache=True, inline="always")
def byte(value: float) -> int:
    return round(127 * min(1.0, max(-1.0, value)))


@njit(cache=True, inline="always")
def squash(value: float, scale: float) -> int:
    """For a value of any size. It is resolved most finely within `scale` of zero."""
    return round(127 * (value / (abs(value) + scale)))
