"""A table of objects as each of many possible shots would meet it.

A shot's row describes the place where its course first touches something, or where its timer goes
off, with everything else measured from there. So a puzzle looks the same wherever it stands.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from playlearn.core.aiming import (
    ANGLE,
    CATEGORY,
    COLUMNS,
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
from playlearn.core.game import Array

_MISSILE, _TARGET, _LOOSE, _FIXED = range(4)
_SLOTS = (0, 3, 4, 2)
_MOST_RANKS = 5
_SLOT_FEATURES = 13 + _MOST_RANKS
_RAYS = 16
_OWN_FEATURES = 16 + _MOST_RANKS
FEATURES = _OWN_FEATURES + sum(_SLOTS) * _SLOT_FEATURES + 3 * _RAYS

_RAY_X, _RAY_Y = (
    np.cos(np.arange(_RAYS) * math.tau / _RAYS),
    np.sin(np.arange(_RAYS) * math.tau / _RAYS),
)
# In `near`s. A shot that ends further than this from all that can move is seldom offered.
_WORTH_TRYING, _WORTH_TRYING_TIMED = 3.0, 8.0
_TRIES_PER_OFFER = 12
_UNTIMED_SHARE = 0.25
# Steps of these sizes never repeat and leave no gaps (Roberts' R2 sequence).
_COURSE_STRIDE, _TIMER_STRIDE = 0.7548776662, 0.5698402910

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
        groups = np.tile([_FIXED, 0, 0], (1 + max(map(max, members)), 1))
        for group, categories in enumerate(members):
            for rank, category in enumerate(categories):
                groups[category] = group, min(rank, _MOST_RANKS - 1), category in aiming.timed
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
def offer_shots(tables: Array, guide: Guide, rows: Array, actions: Array) -> None:
    """Fill the zeroed `rows` [copies, offers, FEATURES] and their `actions`, for flattened tables.

    The shots are spread evenly over the courses, from a start that depends on the table alone.
    """
    for copy in range(len(tables)):
        table = tables[copy].reshape(-1, COLUMNS)
        bodies, missiles, rank, timed = _prepare(table, guide)
        views = np.zeros((len(bodies), _RAYS), np.int8)
        for index, body in enumerate(bodies):
            if body.group == _TARGET:
                _cast_rays(bodies, body.x, body.y, _FIXED, guide.near, views[index])
        start = 1000 * np.abs(table[: len(bodies) + missiles].astype(np.float64)).sum()
        offered, offers = 0, rows.shape[1]
        for attempt in range(_TRIES_PER_OFFER * offers + offers):
            if offered == offers:
                break
            which = int((start + attempt * _COURSE_STRIDE) % 1 * len(guide.courses))
            course = guide.courses[which]
            seconds, struck = _first_touch(bodies, course, guide)
            share = (3 * start + attempt * _TIMER_STRIDE) % 1 / (1 - _UNTIMED_SHARE)
            # Most timers are set for late in the flight.
            timer = (
                min(guide.longest_timer, seconds * (1 - 0.7 * share**2))
                if timed and share < 1
                else 0.0
            )
            x, y = _place(course, guide.gravity, timer or seconds)
            if attempt < _TRIES_PER_OFFER * offers and not _is_promising(
                bodies, x, y, timer, guide
            ):
                continue
            row = rows[copy, offered]
            row[rank], row[_MOST_RANKS] = 127, _squash(missiles - 1, 2.0)
            _describe(bodies, views, course, seconds, timer, struck, guide, row[_MOST_RANKS + 1 :])
            actions[copy, offered] = guide.actions[which]
            if timer:
                actions[copy, offered, -1] = 2 * timer / guide.longest_timer - 1
            offered += 1


@njit(cache=True)
def _prepare(table: Array, guide: Guide) -> tuple[Array, int, int, bool]:
    """The bodies; how many missiles there are; the next one's rank, and whether it is timed."""
    bodies, count, missiles, next_rank, timed = np.zeros(len(table), _BODY), 0, 0, 0, False
    for thing in table:
        if not thing[PRESENT]:
            break
        group, rank, has_timer = guide.groups[
            min(max(int(thing[CATEGORY]), 0), len(guide.groups) - 1)
        ]
        if group == _MISSILE:
            if not missiles:
                next_rank, timed = rank, has_timer > 0
            missiles += 1
            continue
        body, count = bodies[count], count + 1
        body.x, body.y, body.group, body.rank = thing[X], thing[Y], group, rank
        body.half_width, body.half_height = thing[WIDTH] / 2, thing[HEIGHT] / 2
        if not thing[WIDTH]:
            body.half_width = body.half_height = 100 * guide.near
            body.y -= body.half_height
        body.cos, body.sin = math.cos(math.pi * thing[ANGLE]), math.sin(math.pi * thing[ANGLE])
        body.reach_x = abs(body.cos) * body.half_width + abs(body.sin) * body.half_height
        body.reach_y = abs(body.sin) * body.half_width + abs(body.cos) * body.half_height
        body.round, body.triangle, body.hollow = thing[ROUND], thing[TRIANGLE], thing[HOLLOW]
    return bodies[:count], missiles, next_rank, timed


@njit(cache=True, inline="always")
def _squash(value: float, scale: float) -> int:
    return round(127 * (value / (abs(value) + scale)))


@njit(cache=True, inline="always")
def _place(course: Array, gravity: float, seconds: float) -> tuple[float, float]:
    return course[0] + course[2] * seconds, course[1] + (
        course[3] - gravity * seconds / 2
    ) * seconds


@njit(cache=True, inline="always")
def _way_to(body: Array, x: float, y: float) -> tuple[float, float]:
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
def _gap(body: Array, x: float, y: float) -> float:
    right, up = _way_to(body, x, y)
    return math.sqrt(right**2 + up**2)


@njit(cache=True)
def _first_touch(bodies: Array, course: Array, guide: Guide) -> tuple[float, int]:
    """When the course first comes within the missile's radius of a body, and which, or -1."""
    speed = math.hypot(course[2], course[3])
    first, struck = 4 * speed / guide.gravity, -1
    for index in range(len(bodies) - 1, -1, -1):
        body = bodies[index]
        reach = body.reach_x + guide.radius
        seconds = max(0.0, (body.x - reach - course[0]) / course[2])
        last = min(first, (body.x + reach - course[0]) / course[2])
        while seconds < last:
            x, y = _place(course, guide.gravity, seconds)
            room = _gap(body, x, y) - guide.radius
            if room < 0.05 * guide.radius:
                first, struck = seconds, index
                break
            # Nothing can be touched in less time than it takes to cover the room.
            now = math.sqrt(course[2] ** 2 + (course[3] - guide.gravity * seconds) ** 2)
            seconds += room / math.sqrt(now**2 + 2 * guide.gravity * room)
    return first, struck


@njit(cache=True)
def _is_promising(bodies: Array, x: float, y: float, timer: float, guide: Guide) -> bool:
    for body in bodies:
        if body.group != _FIXED:
            if timer and -guide.near < body.x - x < _WORTH_TRYING_TIMED * guide.near:
                return True
            if _gap(body, x, y) < _WORTH_TRYING * guide.near:
                return True
    return False


@njit(cache=True)
def _describe(
    bodies: Array,
    views: Array,
    course: Array,
    seconds: float,
    timer: float,
    struck: int,
    guide: Guide,
    out: Array,
) -> None:
    near, moment = guide.near, timer or seconds
    x, y = _place(course, guide.gravity, moment)
    speed_x, speed_y = course[2], course[3] - guide.gravity * moment
    speed = math.hypot(speed_x, speed_y)
    ahead = speed_x / speed, speed_y / speed
    out[0], out[1] = round(127 * ahead[0]), round(127 * ahead[1])
    out[2] = round(127 * min(1.0, speed / (6 * near) - 1))
    out[3], out[4] = 127 * (timer > 0), _squash(speed * (seconds - moment), 2 * near)
    if struck >= 0:
        body = bodies[struck]
        out[4 + body.group] = 127
        end_x, end_y = _place(course, guide.gravity, seconds)
        right, up = _way_to(body, end_x, end_y)
        length = math.hypot(right, up) + 1e-12
        right, up = right / length, up / length
        head_on = right * ahead[0] + up * ahead[1]
        out[8], out[9], out[10] = round(127 * right), round(127 * up), round(127 * head_on)
        # Its speed along the surface, which a hit changes least.
        out[11], out[12] = (
            round(127 * (ahead[0] - head_on * right)),
            round(127 * (ahead[1] - head_on * up)),
        )

    gaps = np.empty(len(bodies))
    for index, body in enumerate(bodies):
        gaps[index] = _gap(body, x, y)
        if body.group == _TARGET:
            out[13] = min(120, out[13] + 30)
    place = _OWN_FEATURES - _MOST_RANKS - 1
    rays = out[place + sum(_SLOTS) * _SLOT_FEATURES :]
    for group in (_TARGET, _LOOSE, _FIXED):
        for slot in range(_SLOTS[group]):
            nearest = -1
            for index, body in enumerate(bodies):
                if body.group == group and gaps[index] < (np.inf if nearest < 0 else gaps[nearest]):
                    nearest = index
            if nearest >= 0:
                _write_slot(bodies[nearest], x, y, ahead, gaps[nearest], near, out[place:])
                gaps[nearest] = np.inf
                if group == _TARGET and slot == 0:
                    rays[2 * _RAYS :] = views[nearest]
            place += _SLOT_FEATURES
    _cast_rays(bodies, x, y, _FIXED, near, rays)
    _cast_rays(bodies, x, y, _LOOSE, near, rays[_RAYS:])


@njit(cache=True)
def _write_slot(
    body: Array, x: float, y: float, ahead: tuple[float, float], gap: float, near: float, out: Array
) -> None:
    right, up = body.x - x, body.y - y
    out[0], out[1] = 127 - _squash(gap, near), 127 - _squash(gap, 8 * near)
    out[2], out[3] = _squash(right, near / 2), _squash(up, near / 2)
    out[4], out[5] = _squash(right, 3 * near), _squash(up, 3 * near)
    out[6] = _squash(right * ahead[0] + up * ahead[1], 2 * near)
    out[7] = _squash(up * ahead[0] - right * ahead[1], near / 2)
    out[8], out[9] = _squash(body.half_width, near / 2), _squash(body.half_height, near / 2)
    out[10] = round(127 * body.sin)
    out[11], out[12] = 127 * (body.round > 0), 64 * (body.hollow > 0) - 127 * (body.triangle > 0)
    out[13 + body.rank] = 127


@njit(cache=True, error_model="numpy")
def _cast_rays(bodies: Array, x: float, y: float, group: int, near: float, out: Array) -> None:
    """How near the bodies of a group are in each direction."""
    for body in bodies:
        if body.group != group:
            continue
        right, up = body.x - x, body.y - y
        along, across = right * body.cos + up * body.sin, up * body.cos - right * body.sin
        for ray in range(_RAYS):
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
