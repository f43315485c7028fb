"""Copies of a source behind the one game contract, stepping in workers."""

import functools
import zlib
from collections import ChainMap
from itertools import compress, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playlearn.adapters.arena import Arena
from playlearn.adapters.contract import Needs, Source
from playlearn.adapters.crashes import Crash, CrashStreak
from playlearn.adapters.host import Host, Rows
from playlearn.adapters.nursery import ScriptWorker
from playlearn.adapters.worker import DEADLINE_SECONDS, LocalWorker, Worker
from playlearn.core.errors import RunError, writing
from playlearn.core.game import Array, Spec, State, Step
from playlearn.vision.sight import Sight

_REPLAY_SECONDS_PER_STEP = 0.05


class NotRepeatableError(Exception):
    """Replaying the saved episodes did not lead back to the saved observations."""


class Batch(Arena):
    """`local` copies run in this process, or all if there are no workers. Play is the same anyhow.

    Workers start in the background, so other work can go on until the first call.
    """

    def __init__(
        self,
        source: Source,
        needs: Needs,
        sight: Sight | None = None,
        copies: int = 1,
        workers: int = 0,
        local: int = 0,
    ) -> None:
        self.copies, self._source = copies, source
        self._streak = CrashStreak()
        self._seeds = [0] * copies
        self._histories: list[list[Any]] = [[] for _ in range(copies)]
        sight = None if needs.features else sight
        if source.isolated:
            workers, local = copies, 0
        local = min(local, copies) if workers else copies
        bounds = np.linspace(local, copies, min(workers, copies - local) + 1).astype(int)
        kind = ScriptWorker if source.isolated else Worker
        self._workers: list[Worker | LocalWorker] = [
            kind(Host, source, needs, sight, range(*share)) for share in pairwise(bounds)
        ]
        if local:
            # First in the list, so that it plays before anyone waits for the others.
            self._workers.insert(0, LocalWorker(Host, source, needs, sight, range(local)))
        self._tell("spec")

    @functools.cached_property
    def spec(self) -> Spec:
        spec: Spec = self._gather()[0]
        return spec

    @functools.cached_property
    def _rows(self) -> Rows:
        spec = self.spec
        # The mapping outlives the file, so a killed run leaves none behind.
        with writing("a temporary folder"):
            scratch = TemporaryDirectory(prefix="playlearn-", ignore_cleanup_errors=True)
        with scratch as folder:
            with writing(path := Path(folder, "rows")):
                rows = Rows.mapped(path, spec, self.copies, create=True)
            self._tell("attach", path, spec, self.copies)
            self._gather()
        return rows

    @functools.cached_property
    def _step(self) -> Step:
        step = Step(*self._rows[: len(Step._fields)])
        return step if self._source.winnable else step._replace(won=None)

    def reset(self, seed: np.random.SeedSequence) -> Array:
        """Episodes count on from one random seed, so a list of levels is played in turn."""
        first = int(np.random.default_rng(seed).integers(2**31))
        return self.start(list(range(first, first + self.copies)))

    def start(self, seeds: list[int]) -> Array:
        self._rows.next_seed[:] = np.add(seeds, self.copies)
        return self._replay(seeds, [[] for _ in seeds])

    def send(self, actions: Array, playing: NDArray[np.bool_] | None = None) -> None:
        rows = self._rows
        self.spec.controls.check(actions)
        rows.action[:], rows.playing[:] = actions, True if playing is None else playing
        self._tell("step")
        moves = zip(self._histories, rows.action.tolist(), strict=True)
        for history, action in compress(moves, rows.playing.tolist()):
            history.append(action)

    def receive(self) -> Step:
        crashes, step = self._gather(), self._step
        self._require_finite("reward", step.reward)
        ended = step.ended.nonzero()[0].tolist()
        if ended:
            self._require_finite("observation", step.final_obs)
        for index in ended:
            if traceback := ChainMap(*crashes).get(index, ""):
                keys = [self._source.actions[action] for action in self._histories[index]]
                self.on_crash(Crash(self._seeds[index], keys, traceback))
            self._streak.note(traceback)
            self._seeds[index], self._histories[index] = int(self._rows.next_seed[index]), []
            self._rows.next_seed[index] += self.copies
        self._require_finite("observation", step.obs)
        return step

    def _require_finite(self, what: str, rows: Array) -> None:
        # Object lists are our own work, and large.
        if rows.ndim <= 2 and np.count_nonzero(np.isfinite(rows)) < rows.size:
            place = np.argwhere(~np.isfinite(rows))[0]
            copy, steps = place[0], len(self._histories[place[0]])
            raise RunError(
                f"The game's {what} had the value {rows[tuple(place)]} at step {steps:,} of the "
                f"episode with seed {self._seeds[copy]}. It must be a finite number."
            )

    def screen(self) -> Array:
        self._workers[0].send("screen")
        screen: Array = self._workers[0].receive()
        return screen

    def state_dict(self) -> State:
        """No game is asked for its state: a seed and the actions since stand in for it."""
        return {
            "seeds": list(self._seeds),
            "histories": {
                str(index): np.array(history, self.spec.controls.dtype)
                for index, history in enumerate(self._histories)
            },
            "checksum": zlib.crc32(self._rows.obs.data),
        }

    def load_state_dict(self, state: State) -> None:
        self._rows.next_seed[:] = np.add(state["seeds"], self.copies)
        histories = [state["histories"][str(index)].tolist() for index in range(self.copies)]
        if zlib.crc32(self._replay(state["seeds"], histories).data) != state["checksum"]:
            raise NotRepeatableError

    def close(self) -> None:
        for worker in reversed(self._workers):
            worker.close()

    def _replay(self, seeds: list[int], histories: list[list[Any]]) -> Array:
        obs = self._rows.obs
        self._seeds, self._histories = list(seeds), histories
        self._tell("replay", seeds, histories)
        self._gather(DEADLINE_SECONDS + _REPLAY_SECONDS_PER_STEP * sum(map(len, histories)))
        self._require_finite("observation", obs)
        return obs

    def _tell(self, method: str, *args: Any) -> None:
        for worker in self._workers:
            worker.send(method, *args)

    def _gather(self, deadline: float = DEADLINE_SECONDS) -> list[Any]:
        return [worker.receive(deadline) for worker in self._workers]
