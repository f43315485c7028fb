"""The latest steps of every copy, each handed out once with its advantage."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playlearn.agents.replay import Replay, Rows
from playlearn.agents.returns import advantages
from playlearn.core.game import Array, Spec, State, Step

_LONGEST_WAIT = 1000
_NEGLIGIBLE_DISCOUNT = 0.01


class Lessons(NamedTuple):
    obs: Array
    action: Array
    log_chance: Array
    """Of the action, when it was taken."""
    advantage: Array
    value: Array


def horizon(discount: float) -> int:
    """The steps after which rewards hardly count."""
    if not 0 < discount < 1:
        return _LONGEST_WAIT if discount else 0
    return min(_LONGEST_WAIT, math.ceil(math.log(_NEGLIGIBLE_DISCOUNT, discount)))


class Rollout:
    """It is `due` every `steps` steps of each copy.

    A step whose return is still open is held back for up to `wait` more, so that no agent has to
    guess the rest. Frames are kept in a replay, which stores each once.
    """

    def __init__(self, spec: Spec, copies: int, steps: int, wait: int, setting: str) -> None:
        self._steps, self._wait = steps, wait
        # A step stores a frame, another if the episode ends, and a third if `begin` is called.
        frames = (2 * copies + 1) * (steps + wait + 2 * spec.shape[0] + 2)
        self.replay = Replay(spec, copies, frames, setting=setting)
        shape = steps + wait, copies
        self._arrays: dict[str, Array] = {
            "row": np.zeros(shape, np.int64),
            "reached": np.zeros(shape, np.int64),
            "log_chance": np.zeros(shape, np.float32),
            "reward": np.zeros(shape, np.float32),
            "terminal": np.zeros(shape, bool),
            "ended": np.zeros(shape, bool),
            "unused": np.zeros(shape, bool),
        }
        self._filled = self._fresh = 0

    @property
    def due(self) -> bool:
        return self._fresh >= self._steps

    def begin(self, obs: Array) -> None:
        """Episodes in progress are cut off, as by a time limit."""
        self._arrays["ended"][: self._filled][-1:] = True
        self.replay.begin(obs)

    def add(
        self,
        action: Array,
        log_chance: Array,
        reward: Array,
        terminal: Array,
        ended: Array,
        step: Step,
    ) -> None:
        rows = self.replay.add(action, reward, terminal, step.final_obs, ended, step.obs)
        values = *rows, log_chance, reward, terminal, ended, True
        for array, value in zip(self._arrays.values(), values, strict=True):
            array[self._filled] = value
        self._filled += 1
        self._fresh += 1

    def take(
        self,
        value_of: Callable[[Array], Array] | None,
        unit: float,
        discount: float,
        trace: float,
    ) -> Lessons:
        """The steps that are ready, of which there may be none. Rewards are divided by `unit`."""
        filled = self._filled
        row, reached, log_chance, reward, terminal, ended, unused = (
            array[:filled] for array in self._arrays.values()
        )
        obs = self.replay.stacks(row[unused]) if value_of or not self._wait else None
        value, next_value = np.zeros((2, *row.shape), np.float32)
        if value_of and obs is not None:
            value[unused] = value_of(obs)
            next_value[:-1] = value[1:]
            cut = ended.copy()
            cut[-1] = True
            cut &= unused & ~terminal
            if cut.any():
                next_value[cut] = value_of(self.replay.stacks(reached[cut]))
        advantage = advantages(reward / unit, terminal, ended, value, next_value, discount, trace)

        ready = np.logical_or.accumulate((terminal | ended)[::-1])[::-1] & unused
        aged = max(0, filled - self._wait)
        ready[:aged] = unused[:aged]
        rows: Rows = row[ready]
        obs = self.replay.stacks(rows) if obs is None or self._wait else obs
        lessons = Lessons(
            obs, self.replay.actions[rows], log_chance[ready], advantage[ready], value[ready]
        )
        unused &= ~ready
        self._drop(int(np.append(unused.any(axis=1), True).argmax()))
        return lessons

    def _drop(self, steps: int) -> None:
        for array in self._arrays.values():
            array[: self._filled - steps] = array[steps : self._filled]
        self._filled, self._fresh = self._filled - steps, 0

    def state_dict(self) -> State:
        arrays = {name: array[: self._filled] for name, array in self._arrays.items()}
        return arrays | {"fresh": self._fresh}

    def load_state_dict(self, state: State) -> None:
        self._filled, self._fresh = len(state["row"]), state["fresh"]
        for name, array in self._arrays.items():
            array[: self._filled] = state[name]
