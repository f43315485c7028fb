"""The worker's side of a batch: it steps its copies and writes what they show to shared rows."""

from copy import copy as shallow_copy
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from playlearn.adapters.contract import Needs, Source
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Spec

if TYPE_CHECKING:
    # Vision imports Numba, which a worker that shows features would wait for in vain.
    from playlearn.vision.sight import Sight

_ALIGNMENT = 64


class Rows(NamedTuple):
    """Arrays with one row for each copy. The first seven are those of a `Step`."""

    obs: Array
    reward: Array
    terminated: Array
    truncated: Array
    life_lost: Array
    final_obs: Array
    won: Array
    action: Array
    playing: Array
    next_seed: Array

    @classmethod
    def mapped(cls, path: Path, spec: Spec, copies: int, create: bool) -> Self:
        """Rows in a file that several processes map."""
        obs = np.dtype((spec.dtype, spec.shape))
        action = np.dtype((spec.controls.dtype, spec.controls.shape))
        kinds = obs, "f8", "?", "?", "?", obs, "?", action, "?", "i8"
        dtypes = [np.dtype(kind) for kind in kinds]
        sizes = [-(-dtype.itemsize * copies // _ALIGNMENT) * _ALIGNMENT for dtype in dtypes]
        if create:
            # Written out in full: a hole that a full disk cannot back would kill the process.
            path.write_bytes(bytes(sum(sizes)))
        memory = np.memmap(path)
        offsets = np.cumsum(sizes) - sizes
        return cls(*map(np.frombuffer, repeat(memory), dtypes, repeat(copies), offsets))


class Host:
    """Shows the sight's view of the screen or, with none, what `needs` asks of the game."""

    def __init__(self, source: Source, needs: Needs, sight: "Sight | None", indexes: range) -> None:
        self._source, self._needs, self._sight = source, needs, sight
        self._view = view = sight.view if sight else None
        self._copies = {index: source.open(needs) for index in indexes}
        # Each starts an episode before it sees anything, so shallow copies share no memory of play.
        self._views = {index: shallow_copy(view) for index in indexes}
        self._first = self._copies[indexes[0]]

    def spec(self) -> Spec:
        controls, features = self._source.controls, self._source.features
        if features and self._needs.features:
            return Spec((features.size,), features.dtype, controls)
        self._first.reset(0)
        shape = self._first.screen().shape
        if self._sight and shape != self._sight.screen_shape:
            height, width, _ = self._sight.screen_shape
            raise UserError(
                f"This run was trained on a {width} x {height} screen, but the game now shows "
                f"{shape[1]} x {shape[0]}. Use the same size, or train again."
            )
        if self._view:
            return Spec(self._view.shape, self._view.dtype, controls)
        seen = self._first.objects() if self._needs.objects else self._first.screen()
        return Spec(seen.shape, seen.dtype.name, controls)

    def attach(self, path: Path, spec: Spec, copies: int) -> None:
        self._rows = Rows.mapped(path, spec, copies, create=False)

    def replay(self, seeds: list[int], histories: list[list[Any]]) -> None:
        """Start each copy on its seed and repeat its actions, or as many as its episode takes."""
        for index, copy in self._copies.items():
            copy.reset(seeds[index])
            self._look(index, starting=True)
            for action in histories[index]:
                outcome = copy.step(action)
                if outcome.terminated or outcome.truncated:
                    break
                self._look(index, starting=False)

    def step(self) -> dict[int, str]:
        """Play the actions in the rows. Returns the tracebacks of the copies that crashed."""
        rows, crashes = self._rows, {}
        actions, playing = rows.action.tolist(), rows.playing.tolist()
        for index, copy in self._copies.items():
            if not playing[index]:
                rows.reward[index] = 0
                rows.terminated[index] = rows.truncated[index] = rows.life_lost[index] = False
                continue
            reward, terminated, truncated, life_lost, crash, won = copy.step(actions[index])
            rows.reward[index], rows.life_lost[index] = reward, life_lost
            rows.terminated[index] = terminated
            rows.truncated[index] = truncated and not terminated
            if crash:
                crashes[index] = crash
            self._look(index, starting=False)
            if terminated or truncated:
                rows.final_obs[index], rows.won[index] = rows.obs[index], won
                copy.reset(int(rows.next_seed[index]))
                self._look(index, starting=True)
        return crashes

    def screen(self) -> Array:
        return self._first.screen()

    def _look(self, index: int, starting: bool) -> None:
        copy, out = self._copies[index], self._rows.obs[index]
        if view := self._views[index]:
            view.see(copy.screen(), out, starting)
        elif self._needs.features:
            out[:] = copy.features()
        else:
            out[:] = copy.objects() if self._needs.objects else copy.screen()
