"""Replay that stores each frame once and rebuilds stacks and n-step returns when sampled.

Frames are numbered in the order they arrive, from all copies, and frame n lives in row
n % capacity. Links to an episode's previous and next frame keep episodes apart.
"""

import math
from typing import NamedTuple

import numpy as np
import psutil
from numba import njit
from numpy.typing import NDArray

from playlearn.agents.priorities import Tree, empty_tree, find_row, set_priorities
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Spec, State

_NONE = -1
_SMALLEST_ERROR = 1e-3
# What is known about a frame: its neighbours, and what followed the action taken there.
_LINK = np.dtype(
    [("previous", "i8"), ("next", "i8"), ("reward", "f4"), ("terminal", "?")], align=True
)

Rows = NDArray[np.int64]


class Sample(NamedTuple):
    """The target for `obs` and `action` is `reward + discount * value(next_obs)`."""

    obs: Array
    action: Array
    reward: NDArray[np.float32]
    discount: NDArray[np.float32]
    next_obs: Array
    row: NDArray[np.int64]


def frame_bytes(spec: Spec) -> int:
    frame = math.prod(spec.shape[1:]) * np.dtype(spec.dtype).itemsize
    return frame + _LINK.itemsize + spec.controls.zeros().nbytes


def _require_room(spec: Spec, copies: int, capacity: int, setting: str) -> None:
    # Each copy's newest frames must outlast the others' writes, even if all episodes end at once.
    least = 4 * copies * (spec.shape[0] + 1)
    if capacity < least:
        raise UserError(f"{setting} must be at least {least} for {copies} copies of this game.")
    needed, free = capacity * frame_bytes(spec), psutil.virtual_memory().available
    if needed > 0.8 * free:
        raise UserError(
            f"Keeping {capacity:,} frames needs {needed / 2**30:.1f} GB of memory and "
            f"{free / 2**30:.1f} GB is free. Free some, or --set {setting} lower: about "
            f"{int(0.5 * free / frame_bytes(spec))} frames fit."
        )


class Replay:
    """With `priority` above 0, transitions are drawn by their error to that power.

    `setting` names what decides the capacity, for the user.
    """

    def __init__(
        self, spec: Spec, copies: int, capacity: int, priority: float = 0.0, setting: str = "replay"
    ) -> None:
        _require_room(spec, copies, capacity, setting)
        self.frames = np.zeros((capacity, math.prod(spec.shape[1:])), spec.dtype)
        self.written = 0
        self._spec, self._priority = spec, priority
        self._links = np.zeros(capacity, _LINK)
        self.actions = spec.controls.zeros(capacity)
        self._everyone = np.arange(copies)
        self._newest = np.full(copies, _NONE)
        self._tree = empty_tree(capacity) if priority else np.zeros(0)
        self._top_priority = 1.0

    def begin(self, obs: Array) -> None:
        """Start an episode in every copy."""
        self._store(obs, self._everyone, linked=False)

    def add(
        self,
        action: Array,
        reward: Array,
        terminal: NDArray[np.bool_],
        reached: Array,
        ended: NDArray[np.bool_],
        obs: Array,
    ) -> tuple[Rows, Rows]:
        """Each copy took `action` and `reached` something. Those that `ended` restart at `obs`.

        `terminal` zeroes the value of what was reached, whether or not the episode ended. Returns
        the rows of what each copy saw and reached.
        """
        rows = self._newest % len(self._links)
        _close(self._links, rows, reward, terminal, self.written)
        self.actions[rows] = action
        reached_rows = self._store(reached, self._everyone, linked=True)
        if self._priority:
            set_priorities(self._tree, rows, np.full(len(rows), self._top_priority))
        if ended.any():
            self._store(obs, ended.nonzero()[0], linked=False)
        return rows, reached_rows

    def _store(self, obs: Array, copies: NDArray[np.int64], linked: bool) -> Rows:
        stacks = obs.reshape(len(obs), self._spec.shape[0], -1)
        rows: Rows = _append(
            self.frames, self._links, self._newest, self.written, stacks, copies, linked
        )
        self.written += len(copies)
        if self._priority:
            set_priorities(self._tree, rows, np.zeros(len(rows)))
        return rows

    def stacks(self, rows: Rows) -> Array:
        """The observations whose newest frames are at `rows`."""
        stacks: Array = _stacks(self.frames, self._links, rows, self._spec.shape[0])
        return stacks.reshape(len(rows), *self._spec.shape)

    def sample(self, size: int, steps: int, discount: float, rng: np.random.Generator) -> Sample:
        """Transitions of up to `steps` steps: fewer at an episode's end or the newest frame."""
        stack = self._spec.shape[0]
        rows = np.zeros(0, np.int64)
        while len(rows) < size:
            shares = rng.random(size - len(rows) + 8)
            drawn = _draw(self._links, self._tree, self.written, stack, shares)
            rows = np.concatenate([rows, drawn])[:size]
        reward, discounts, reached = _follow(self._links, rows, steps, discount)
        obs, next_obs = self.stacks(rows), self.stacks(reached)
        return Sample(obs, self.actions[rows], reward, discounts, next_obs, rows)

    def weights(self, rows: NDArray[np.int64], correction: float) -> NDArray[np.float32]:
        """Importance weights that undo `correction` of the bias of drawing by priority."""
        priorities = self._tree[len(self._tree) // 2 + rows]
        weights: NDArray[np.float32] = ((priorities.min() / priorities) ** correction).astype("f4")
        return weights

    def reprioritise(self, rows: NDArray[np.int64], errors: Array) -> None:
        priorities = (np.abs(errors, dtype=np.float64) + _SMALLEST_ERROR) ** self._priority
        set_priorities(self._tree, rows, priorities)
        self._top_priority = max(self._top_priority, float(priorities.max()))

    def state_dict(self) -> State:
        """Everything but `frames`, which a checkpoint saves a piece at a time."""
        return {
            "written": self.written,
            "links": self._links[: self.written].view(np.uint8),
            "actions": self.actions[: self.written],
            "newest": self._newest,
            "tree": self._tree,
            "top_priority": self._top_priority,
        }

    def load_state_dict(self, state: State) -> None:
        self.written, self._top_priority = state["written"], state["top_priority"]
        self._links[: self.written] = state["links"].view(_LINK)
        self.actions[: self.written] = state["actions"]
        self._newest, self._tree = state["newest"], state["tree"]


@njit(cache=True)
def _close(links: Array, rows: Array, reward: Array, terminal: Array, written: int) -> None:
    for copy, row in enumerate(rows):
        link = links[row]
        link.next = written + copy
        link.reward, link.terminal = reward[copy], terminal[copy]


@njit(cache=True)
def _append(
    frames: Array,
    links: Array,
    newest: Array,
    written: int,
    new: Array,
    copies: Array,
    linked: bool,
) -> Array:
    rows = (written + np.arange(len(copies))) % len(links)
    for index, copy in enumerate(copies):
        _copy(new[copy, -1], frames[rows[index]])
        links[rows[index]].previous = newest[copy] if linked else _NONE
        links[rows[index]].next = _NONE
        newest[copy] = written + index
    return rows


@njit(cache=True, inline="always")
def _copy(source: Array, target: Array) -> None:
    # Numba's slice assignment is many times slower than this loop.
    for index in range(len(source)):
        target[index] = source[index]


@njit(cache=True)
def _draw(links: Array, tree: Tree, written: int, stack: int, shares: Array) -> Array:
    """A row for each of `shares`, less those with no next frame or with an overwritten past."""
    capacity = len(links)
    rows, found = np.empty(len(shares), np.int64), 0
    for share in shares:
        row = find_row(tree, share) if len(tree) else int(share * min(written, capacity))
        usable, earlier = links[row].next != _NONE, row
        for _ in range(stack - 1):
            number = links[earlier].previous
            if number == _NONE:
                break
            usable &= number >= written - capacity
            earlier = number % capacity
        if usable:
            rows[found] = row
            found += 1
    return rows[:found]


@njit(cache=True)
def _stacks(frames: Array, links: Array, rows: Rows, stack: int) -> Array:
    """An episode's first frame stands in for earlier ones."""
    stacks = np.empty((len(rows), stack, frames.shape[1]), frames.dtype)
    for index, row in enumerate(rows):
        for depth in range(stack - 1, -1, -1):
            _copy(frames[row], stacks[index, depth])
            if depth and links[row].previous != _NONE:
                row = links[row].previous % len(links)
    return stacks


@njit(cache=True)
def _follow(links: Array, rows: Rows, steps: int, discount: float) -> tuple[Array, Array, Rows]:
    """Up to `steps` on from each row: the reward so far, the discount from there, and the row."""
    size = len(rows)
    rewards, discounts = np.zeros(size, np.float32), np.ones(size, np.float32)
    reached = rows.copy()
    # One step of every sample at a time, so that their cache misses overlap.
    for _ in range(steps):
        for index in range(size):
            link = links[reached[index]]
            if link.next != _NONE and discounts[index] > 0:
                rewards[index] += discounts[index] * link.reward
                discounts[index] *= 0 if link.terminal else discount
                reached[index] = link.next % len(links)
    return rewards, discounts, reached
