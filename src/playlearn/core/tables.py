"""Tables of objects by category, and games in which an action sends something flying at one.

A table is float32 [rows, COLUMNS]. Objects fill the first rows and the rest are zero. Categories
count from 1. Where there is aiming, y points up, angles are in half turns, and an object with no
size is a floor at its height.
"""

from typing import Annotated, NamedTuple

from msgspec import Meta

PRESENT, CATEGORY, X, Y, WIDTH, HEIGHT, ANGLE, ROUND, TRIANGLE, HOLLOW = range(10)
COLUMNS = 10

# These limits are checked when a file is read, since compiled code checks nothing.
_Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Positive = Annotated[float, Meta(ge=1e-6, le=1e6)]
_Category = Annotated[int, Meta(ge=1, le=255)]
_Group = Annotated[tuple[_Category, ...], Meta(min_length=1)]


class Course(NamedTuple):
    """Where `action` sends the missile while it meets nothing: from x and y, at this velocity."""

    action: tuple[Annotated[float, Meta(ge=-1, le=1)], ...]
    x: _Number
    y: _Number
    speed_x: _Number
    speed_y: _Number


class Aiming(NamedTuple):
    """What an aiming guide shows a person, as data. It says nothing of what a hit does.

    The four groups are of categories. The first of the `missiles` in a table flies next.
    """

    courses: Annotated[tuple[Course, ...], Meta(min_length=1)]
    gravity: _Positive
    radius: Annotated[float, Meta(ge=0, le=1e6)]
    near: _Positive
    """The distance within which offsets matter most."""
    missiles: _Group
    targets: _Group
    loose: _Group
    fixed: _Group
    timed: tuple[_Category, ...] = ()
    """The missiles that do something in flight, at a time that the action's last dial sets."""
    longest_timer: Annotated[float, Meta(ge=0, le=1e6)] = 0.0
    """The seconds that that dial means at 1. At -1 it means 0, and nothing happens."""
