"""The geometry of a table of objects: distances, lines of sight, and where a course ends."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from playlearn.core.game import Array
from playlearn.core.tables import (
    ANGLE,
    CATEGORY,
    HEIGHT,
    HOLLOW,
    PRESENT,
    ROUND,
    TRIANGLE,
    WIDTH,
    Aiming,
    X,
    Y,
)

MISSILE, TARGET, LOOSE, FIXED = range(4)
MOST_RANKS = 5
RAYS = 16
_FAR = 100
_RAY_ANGLES = np.arange(RAYS) * math.tau / RAYS
_RAY_X, _RAY_Y = np.cos(_RAY_ANGLES), np.sin(_RAY_ANGLES)

Body = Any
# A body is a row of the table, prepared for geometry.
_BODY = np.dtype(
    [
        (name, "f8")
        for name in ("x", "y", "half_width", "half_height", "cos", "sin", "reach_x", "reach_y")
    ]
    + [(name, "i8") for name in ("group", "rank", "round", "triangle", "hollow")]
)


class Guide(NamedTuple):
    """An `Aiming` as compiled code takes it."""

    actions: Array
    courses: Array
    groups: Array
    """For each category: its group, its place in that group, and whether it is timed."""
    gravity: float
    radius: float
    near: float
    longest_timer: float

    @classmethod
    def of(cls, aiming: Aiming) -> "Guide":
        members = aiming.missiles, aiming.targets, aiming.loose, aiming.fixed
        groups = np.tile([FIXED, 0, 0], (1 + max(map(max, members)), 1))
        for group, categories in enumerate(members):
            for rank, category in enumerate(categories):
                groups[category] = group, min(rank, MOST_RANKS - 1), category in aiming.timed
        actions = np.array([course.action for course in aiming.courses], np.float32)
        courses = np.array([course[1:] for course in aiming.courses])
        return cls(
            actions,
            courses,
            groups,
            aiming.gravity,
            aiming.radius,
            aiming.near,
            aiming.longest_timer,
        )


@njit(cache=True)
def prepare(table: Array, guide: Guide) -> tuple[Array, int, int, bool]:
    """The bodies; how many missiles there are; the next one's rank, and whether it is timed."""
    bodies, count, missiles, next_rank, timed = np.zeros(len(table), _BODY), 0, 0, 0, False
    for thing in table:
        if not thing[PRESENT]:
            break
        group, rank, has_timer = guide.groups[
            min(max(int(thing[CATEGORY]), 0), len(guide.groups) - 1)
        ]
        if group == MISSILE:
            if not missiles:
                next_rank, timed = rank, has_timer > 0
            missiles += 1
            continue
        body, count = bodies[count], count + 1
        body.x, body.y, body.group, body.rank = thing[X], thing[Y], group, rank
        body.half_width, body.half_height = thing[WIDTH] / 2, thing[HEIGHT] / 2
        if not thing[WIDTH]:
            body.half_width = body.half_height = _FAR * guide.near
            body.y -= body.half_height
        body.cos, body.sin = math.cos(math.pi * thing[ANGLE]), math.sin(math.pi * thing[ANGLE])
        body.reach_x = abs(body.cos) * body.half_width + abs(body.sin) * body.half_height
        body.reach_y = abs(body.sin) * body.half_width + abs(body.cos) * body.half_height
        body.round, body.triangle, body.hollow = thing[ROUND], thing[TRIANGLE], thing[HOLLOW]
    return bodies[:count], missiles, next_rank, timed


@njit(cache=True, inline="always")
def place_at(course: Array, gravity: float, seconds: float) -> tuple[float, float]:
    return course[0] + course[2] * seconds, course[1] + (
        course[3] - gravity * seconds / 2
    ) * seconds


@njit(cache=True, inline="always")
def way_to(body: Body, x: float, y: float) -> tuple[float, float]:
    """From a point to the nearest point of a body, taken as a ball or a box."""
    right, up = body.x - x, body.y - y
    if body.round:
        share = max(0.0, 1 - body.half_width / (math.sqrt(right**2 + up**2) + 1e-12))
        return right * share, up * share
    along, across = right * body.cos + up * body.sin, up * body.cos - right * body.sin
    along -= min(max(along, -body.half_width), body.half_width)
    across -= min(max(across, -body.half_height), body.half_height)
    return along * body.cos - across * body.sin, along * body.sin + across * body.cos


@njit(cache=True, inline="always")
def gap_to(body: Body, x: float, y: float) -> float:
    right, up = way_to(body, x, y)
    return math.sqrt(right**2 + up**2)


@njit(cache=True)
def first_touch(bodies: Array, course: Array, guide: Guide) -> tuple[float, int]:
    """When the course first comes within the missile's radius of a body, and which, or -1."""
    # By then it has come down again and fallen out of sight.
    first = 2 * abs(course[3]) / guide.gravity + math.sqrt(2 * _FAR * guide.near / guide.gravity)
    struck = -1
    for index in range(len(bodies) - 1, -1, -1):
        body = bodies[index]
        reach = body.reach_x + guide.radius
        seconds = max(0.0, (body.x - reach - course[0]) / course[2])
        last = min(first, (body.x + reach - course[0]) / course[2])
        while seconds < last:
            x, y = place_at(course, guide.gravity, seconds)
            room = gap_to(body, x, y) - guide.radius
            if room < 0.05 * guide.radius:
                first, struck = seconds, index
                break
            # Nothing can be touched in less time than it takes to cover the room.
            now = math.sqrt(course[2] ** 2 + (course[3] - guide.gravity * seconds) ** 2)
            seconds += room / math.sqrt(now**2 + 2 * guide.gravity * room)
    return first, struck


@njit(cache=True, error_model="numpy")
def cast_rays(bodies: Array, x: float, y: float, group: int, near: float, out: Array) -> None:
    """How near the bodies of a group are in each direction."""
    for body in bodies:
        if body.group != group:
            continue
        right, up = body.x - x, body.y - y
        along, across = right * body.cos + up * body.sin, up * body.cos - right * body.sin
        for ray in range(RAYS):
            per_along = 1 / (_RAY_X[ray] * body.cos + _RAY_Y[ray] * body.sin + 1e-9)
            per_across = 1 / (_RAY_Y[ray] * body.cos - _RAY_X[ray] * body.sin + 1e-9)
            slack, other_slack = (
                abs(per_along) * body.half_width,
                abs(per_across) * body.half_height,
            )
            enters = max(along * per_along - slack, across * per_across - other_slack, 0.0)
            leaves = min(along * per_along + slack, across * per_across + other_slack)
            nearness = 127 * near / (enters + near) if enters <= leaves else 0.0
            out[ray] = max(out[ray], np.int8(nearness))
