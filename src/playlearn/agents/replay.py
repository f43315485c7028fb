"""Replay that stores each frame once and rebuilds stacks and n-step returns when sampled.

Frames are numbered in the order they arrive, from all copies, and frame n lives in row
n % capacity. Links to an episode's previous and next frame keep episodes apart.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from playlearn.agents.priorities import Tree, empty_tree, find_row, set_priorities
from playlearn.core.game import Array, Spec, State

_NONE = -1
_SMALLEST_ERROR = 1e-3
# What is known about a frame: its neighbours, and the action taken there with what followed.
_LINK = np.dtype(
    [("previous", "i8"), ("next", "i8"), ("reward", "f4"), ("action", "i2"), ("terminal", "?")],
    align=True,
)


class Sample(NamedTuple):
    """The target for `obs` and `action` is `reward + discount * value(next_obs)`."""

    obs: Array
    action: NDArray[np.int64]
    reward: NDArray[np.float32]
    discount: NDArray[np.float32]
    next_obs: Array
    row: NDArray[np.int64]


def replay_bytes(spec: Spec, capacity: int) -> int:
    frame = math.prod(spec.shape[1:]) * np.dtype(spec.dtype).itemsize
    return capacity * (frame + _LINK.itemsize)


class Replay:
    """With `priority` above 0, transitions are drawn by their error to that power."""

    def __init__(self, spec: Spec, copies: int, capacity: int, priority: float = 0.0) -> None:
        self.frames = np.zeros((capacity, math.prod(spec.shape[1:])), spec.dtype)
        self.written = 0
        self._spec, self._priority = spec, priority
        self._links = np.zeros(capacity, _LINK)
        self._newest = np.full(copies, _NONE)
        self._tree = empty_tree(capacity) if priority else np.zeros(0)
        self._top_priority = 1.0

    def begin(self, obs: Array) -> None:
        """Start an episode in every copy."""
        self._store(obs, np.arange(len(obs)), linked=False)

    def add(
        self,
        action: NDArray[np.int64],
        reward: Array,
        terminal: NDArray[np.bool_],
        reached: Array,
        ended: NDArray[np.bool_],
        obs: Array,
    ) -> None:
        """Each copy took `action` and `reached` something. Those that `ended` restart at `obs`.

        `terminal` zeroes the value of what was reached, whether or not the episode ended.
        """
        rows = self._newest % len(self._links)
        _close(self._links, rows, action, reward, terminal, self.written)
        self._store(reached, np.arange(len(rows)), linked=True)
        if self._priority:
            set_priorities(self._tree, rows, np.full(len(rows), self._top_priority))
        if ended.any():
            self._store(obs, np.flatnonzero(ended), linked=False)

    def _store(self, obs: Array, copies: NDArray[np.int64], linked: bool) -> None:
        newest_frames = obs[copies, -1].reshape(len(copies), -1)
        rows = _append(
            self.frames, self._links, self._newest, self.written, newest_frames, copies, linked
        )
        self.written += len(copies)
        if self._priority:
            set_priorities(self._tree, rows, np.zeros(len(rows)))

    def sample(self, size: int, steps: int, discount: float, rng: np.random.Generator) -> Sample:
        """Transitions of up to `steps` steps: fewer at an episode's end or the newest frame."""
        stack = self._spec.shape[0]
        rows = np.zeros(0, np.int64)
        while len(rows) < size:
            shares = rng.random(size - len(rows) + 8)
            drawn = _draw(self._links, self._tree, self.written, stack, shares)
            rows = np.concatenate([rows, drawn])[:size]
        obs, action, reward, discounts, next_obs = _gather(
            self.frames, self._links, rows, stack, steps, discount
        )
        shape = (size, *self._spec.shape)
        return Sample(obs.reshape(shape), action, reward, discounts, next_obs.reshape(shape), rows)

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
            "newest": self._newest,
            "tree": self._tree,
            "top_priority": self._top_priority,
        }

    def load_state_dict(self, state: State) -> None:
        self.written, self._top_priority = state["written"], state["top_priority"]
        self._links[: self.written] = state["links"].view(_LINK)
        self._newest, self._tree = state["newest"], state["tree"]


@njit(cache=True)
def _close(
    links: Array, rows: Array, action: Array, reward: Array, terminal: Array, written: int
) -> None:
    for copy, row in enumerate(rows):
        link = links[row]
        link.next, link.action = written + copy, action[copy]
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
        _copy(new[index], frames[rows[index]])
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
def _rebuild(frames: Array, links: Array, row: int, out: Array) -> None:
    """The stack that ends at `row`. An episode's first frame stands in for earlier ones."""
    for depth in range(len(out) - 1, -1, -1):
        _copy(frames[row], out[depth])
        if depth and links[row].previous != _NONE:
            row = links[row].previous % len(links)


@njit(cache=True)
def _gather(
    frames: Array, links: Array, rows: Array, stack: int, steps: int, discount: float
) -> tuple[Array, Array, Array, Array, Array]:
    size = len(rows)
    obs = np.empty((size, stack, frames.shape[1]), frames.dtype)
    next_obs = np.empty_like(obs)
    actions = np.empty(size, np.int64)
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
    for index, row in enumerate(rows):
        actions[index] = links[row].action
        _rebuild(frames, links, row, obs[index])
        _rebuild(frames, links, reached[index], next_obs[index])
    return obs, actions, rewards, discounts, next_obs
