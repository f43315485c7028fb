"""A table of objects as each of many possible shots would meet it.

A shot's row describes the place where its course first touches something, or where its timer goes
off, with everything else measured from there. So a puzzle looks the same wherever it stands.
"""

import math

import numpy as np
from numba import njit

from playlearn.core.game import Array
from playlearn.core.tables import COLUMNS
from playlearn.vision.geometry import (
    FIXED,
    LOOSE,
    MOST_RANKS,
    RAYS,
    TARGET,
    Body,
    Guide,
    cast_rays,
    first_touch,
    gap_to,
    place_at,
    prepare,
    way_to,
)
from playlearn.vision.scaling import squash

_SLOTS = (0, 3, 4, 2)
_SLOT_FEATURES = 13 + MOST_RANKS
_OWN_FEATURES = 16 + MOST_RANKS
FEATURES = _OWN_FEATURES + sum(_SLOTS) * _SLOT_FEATURES + 3 * RAYS

# In `near`s. A shot that ends further than this from all that can move is seldom offered.
_WORTH_TRYING, _WORTH_TRYING_TIMED = 3.0, 8.0
_TRIES_PER_OFFER = 12
_UNTIMED_SHARE = 0.25
# Steps of these sizes never repeat and leave no gaps (Roberts' R2 sequence).
_COURSE_STRIDE, _TIMER_STRIDE = 0.7548776662, 0.5698402910


@njit(cache=True)
def offer_shots(tables: Array, guide: Guide, rows: Array, actions: Array) -> None:
    """Fill the zeroed `rows` [copies, offers, FEATURES] and their `actions`, for flattened tables.

    The shots are spread evenly over the courses, from a start that depends on the table alone.
    """
    for copy in range(len(tables)):
        table = tables[copy].reshape(-1, COLUMNS)
        bodies, missiles, rank, timed = prepare(table, guide)
        views = np.zeros((len(bodies), RAYS), np.int8)
        for index, body in enumerate(bodies):
            if body.group == TARGET:
                cast_rays(bodies, body.x, body.y, FIXED, guide.near, views[index])
        start = 1000 * np.abs(table[: len(bodies) + missiles].astype(np.float64)).sum()
        offered, offers = 0, rows.shape[1]
        for attempt in range(_TRIES_PER_OFFER * offers + offers):
            if offered == offers:
                break
            which = int((start + attempt * _COURSE_STRIDE) % 1 * len(guide.courses))
            course = guide.courses[which]
            seconds, struck = first_touch(bodies, course, guide)
            share = (3 * start + attempt * _TIMER_STRIDE) % 1 / (1 - _UNTIMED_SHARE)
            # Most timers are set for late in the flight.
            timer = (
                min(guide.longest_timer, seconds * (1 - 0.7 * share**2))
                if timed and share < 1
                else 0.0
            )
            x, y = place_at(course, guide.gravity, timer or seconds)
            if attempt < _TRIES_PER_OFFER * offers and not _is_promising(
                bodies, x, y, timer, guide
            ):
                continue
            row = rows[copy, offered]
            row[rank], row[MOST_RANKS] = 127, squash(missiles - 1, 2.0)
            _describe(bodies, views, course, seconds, timer, struck, guide, row[MOST_RANKS + 1 :])
            actions[copy, offered] = guide.actions[which]
            if timer:
                actions[copy, offered, -1] = 2 * timer / guide.longest_timer - 1
            offered += 1


@njit(cache=True)
def _is_promising(bodies: Array, x: float, y: float, timer: float, guide: Guide) -> bool:
    for body in bodies:
        if body.group != FIXED:
            if timer and -guide.near < body.x - x < _WORTH_TRYING_TIMED * guide.near:
                return True
            if gap_to(body, x, y) < _WORTH_TRYING * guide.near:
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
    x, y = place_at(course, guide.gravity, moment)
    speed_x, speed_y = course[2], course[3] - guide.gravity * moment
    speed = math.hypot(speed_x, speed_y)
    ahead = speed_x / speed, speed_y / speed
    out[0], out[1] = round(127 * ahead[0]), round(127 * ahead[1])
    out[2] = round(127 * min(1.0, speed / (6 * near) - 1))
    out[3], out[4] = 127 * (timer > 0), squash(speed * (seconds - moment), 2 * near)
    if struck >= 0:
        body = bodies[struck]
        out[4 + body.group] = 127
        end_x, end_y = place_at(course, guide.gravity, seconds)
        right, up = way_to(body, end_x, end_y)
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
        gaps[index] = gap_to(body, x, y)
        if body.group == TARGET:
            out[13] = min(120, out[13] + 30)
    place = _OWN_FEATURES - MOST_RANKS - 1
    rays = out[place + sum(_SLOTS) * _SLOT_FEATURES :]
    for group in (TARGET, LOOSE, FIXED):
        for slot in range(_SLOTS[group]):
            nearest = -1
            for index, body in enumerate(bodies):
                if body.group == group and gaps[index] < (np.inf if nearest < 0 else gaps[nearest]):
                    nearest = index
            if nearest >= 0:
                _write_slot(bodies[nearest], x, y, ahead, gaps[nearest], near, out[place:])
                gaps[nearest] = np.inf
                if group == TARGET and slot == 0:
                    rays[2 * RAYS :] = views[nearest]
            place += _SLOT_FEATURES
    cast_rays(bodies, x, y, FIXED, near, rays)
    cast_rays(bodies, x, y, LOOSE, near, rays[RAYS:])


@njit(cache=True)
def _write_slot(
    body: Body, x: float, y: float, ahead: tuple[float, float], gap: float, near: float, out: Array
) -> None:
    right, up = body.x - x, body.y - y
    out[0], out[1] = 127 - squash(gap, near), 127 - squash(gap, 8 * near)
    out[2], out[3] = squash(right, near / 2), squash(up, near / 2)
    out[4], out[5] = squash(right, 3 * near), squash(up, 3 * near)
    out[6] = squash(right * ahead[0] + up * ahead[1], 2 * near)
    out[7] = squash(up * ahead[0] - right * ahead[1], near / 2)
    out[8], out[9] = squash(body.half_width, near / 2), squash(body.half_height, near / 2)
    out[10] = round(127 * body.sin)
    out[11], out[12] = 127 * (body.round > 0), 64 * (body.hollow > 0) - 127 * (body.triangle > 0)
    out[13 + body.rank] = 127
