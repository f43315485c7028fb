"""Keeps a pool's stations busy with an agenda's runs, and replaces those that are lost."""

import itertools
import time
from collections.abc import Iterator
from typing import NamedTuple

from playlearn.core.errors import RunError
from playlearn.runs.records import Note
from playlearn.runs.sweeps.agenda import Agenda, Task
from playlearn.runs.sweeps.messages import Lost, Pool, Update

_WAIT_SECONDS = 0.5
_STARVED_SECONDS = 120.0
_FALSE_STARTS = 3


class Headway(NamedTuple):
    """In runs."""

    settled: int
    running: int
    total: int
    share: float


class Scheduler:
    def __init__(self, agenda: Agenda, pool: Pool) -> None:
        self._agenda, self._pool = agenda, pool
        self._numbers = itertools.count()
        self._starting: set[int] = set()
        self._idle: list[int] = []
        self._busy: dict[int, Task] = {}
        # A station that died while idle says nothing about the run that it was then offered.
        self._offered: set[int] = set()
        self._false_starts = 0

    def run(self) -> Iterator[Note | Headway]:
        agenda, manned = self._agenda, time.monotonic()
        for _ in range(self._pool.size):
            self._open()
        while self._busy or agenda.has_more():
            while self._idle and agenda.has_more():
                station = self._idle.pop()
                self._busy[station], job = agenda.take()
                self._offered.add(station)
                self._pool.send(station, "begin", job)
            if self._busy:
                manned = time.monotonic()
            elif time.monotonic() - manned > _STARVED_SECONDS:
                raise RunError(f"No worker became free in {_STARVED_SECONDS:g} s.")
            for station, answer in self._pool.wait(_WAIT_SECONDS):
                if isinstance(answer, Lost):
                    self._replace(station, answer)
                else:
                    self._hear(station, answer)
            while agenda.notes:
                yield agenda.notes.popleft()
            under_way = sum(task.share for task in self._busy.values())
            share = (agenda.settled + under_way) / agenda.total
            yield Headway(agenda.settled, len(self._busy), agenda.total, share)

    def _open(self) -> None:
        self._starting.add(station := next(self._numbers))
        self._pool.open(station)

    def _hear(self, station: int, update: Update) -> None:
        self._offered.discard(station)
        if station in self._starting:
            self._starting.remove(station)
            self._idle.append(station)
            self._false_starts = 0
        elif update.ended:
            self._agenda.finish(self._busy.pop(station), update)
            self._idle.append(station)
        else:
            task = self._busy[station]
            task.share = update.share
            self._agenda.review(task, update.curve)
            self._pool.send(station, "stop" if task.trial.pruned else "advance")

    def _replace(self, station: int, lost: Lost) -> None:
        if station in self._busy:
            self._agenda.retry(self._busy.pop(station), lost, station not in self._offered)
        else:
            self._starting.remove(station)
            self._false_starts += 1
        if self._false_starts < _FALSE_STARTS:
            self._open()
        elif not (self._starting or self._idle or self._busy):
            raise RunError(f"No worker could start. The last one said:\n{lost.reason}")
