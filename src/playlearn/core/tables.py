"""Tables of objects by category, and games in which an action sends something flying at one.

A table is float32 [rows, COLUMNS]. Objects fill the first rows and the rest are zero. Categories
count from 1. Where there is aiming, y points up, angles are in half turns, and an object with no
size is a floor at its height.
"""

from typing import NamedTuple

PRESENT, CATEGORY, X, Y, WIDTH, HEIGHT, ANGLE, ROUND, TRIANGLE, HOLLOW = range(10)
COLUMNS = 10


class Course(NamedTuple):
    """Where `action` sends the missile while it meets nothing: from x and y, at this velocity."""

    action: tuple[float, ...]
    x: float
    y: float
    speed_x: float
    speed_y: float


class Aiming(NamedTuple):
    """What an aiming guide shows a person, as data. It says nothing of what a hit does.

    The four groups are of categories. The first of the `missiles` in a table flies next.
    """

    courses: tuple[Course, ...]
    gravity: float
    radius: float
    near: float
    """The distance within which offsets matter most."""
    missiles: tuple[int, ...]
    targets: tuple[int, ...]
    loose: tuple[int, ...]
    fixed: tuple[int, ...]
    timed: tuple[int, ...] = ()
    """The missiles that do something in flight, at a time that the action's last dial sets."""
    longest_timer: float = 0.0
    """The seconds that that dial means at 1. At -1 it means 0, and nothing happens."""
