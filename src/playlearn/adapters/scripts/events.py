"""The game's event queue, with timers on the virtual clock."""

import itertools
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pygame
from pygame.event import Event

from playlearn.adapters.scripts.clock import VirtualTime
from playlearn.adapters.scripts.patching import replace, returning
from playlearn.adapters.scripts.runner import Runner

# Reading the queue happens a few times in a frame, whereas every sprite may ask for key state.
_POLL_WEIGHT = 50
# Some games never drain the queue.
_CAPACITY = 1024

Types = int | Iterable[int] | None


@dataclass
class _Timer:
    event: Event
    interval_ms: float
    due_ms: float
    remaining: float


class EventQueue:
    def __init__(self, runner: Runner, time: VirtualTime) -> None:
        self._runner = runner
        self._time = time
        self.reset()

    def reset(self) -> None:
        self._events: deque[Event] = deque(maxlen=_CAPACITY)
        # A new window announces itself, and some games count on a first event. Focus is never lost.
        self._events += [Event(pygame.ACTIVEEVENT, gain=1, state=1), Event(pygame.VIDEOEXPOSE)]
        self._timers: dict[int, _Timer] = {}
        self._custom_types = itertools.count(pygame.USEREVENT + 1)

    def install(self) -> None:
        replace(pygame.event, get=self.get, poll=self.poll, wait=self.wait, peek=self.peek)
        replace(pygame.event, post=self.post, clear=self.clear, pump=self.pump)
        replace(pygame.event, custom_type=lambda: next(self._custom_types))
        replace(pygame.event, set_allowed=returning(), set_blocked=returning())
        replace(pygame.time, set_timer=self.set_timer)

    def post(self, event: Event) -> bool:
        self._events.append(event)
        return True

    def pump(self) -> None:
        self._runner.polled(_POLL_WEIGHT)
        if self._timers:
            self._fire_timers()

    def get(self, eventtype: Types = None, pump: bool = True, exclude: Types = None) -> list[Event]:
        self.pump()
        if not self._events:
            return []
        taken, kept = self._split(eventtype, exclude)
        self._events = deque(kept, _CAPACITY)
        return taken

    def clear(self, eventtype: Types = None, pump: bool = True) -> None:
        self.get(eventtype)

    def peek(self, eventtype: Types = None, pump: bool = True) -> bool:
        self.pump()
        return bool(self._split(eventtype, None)[0])

    def poll(self) -> Event:
        if not self._events:
            self.pump()
        return self._events.popleft() if self._events else Event(pygame.NOEVENT)

    def wait(self, timeout: int = 0) -> Event:
        deadline = self._time.now_ms + timeout
        while (event := self.poll()).type == pygame.NOEVENT:
            if timeout and self._time.now_ms >= deadline:
                break
            self._runner.end_frame()
        return event

    def set_timer(self, event: Any, millis: float, loops: int = 0) -> None:
        if isinstance(event, int):
            event = Event(event)
        self._timers.pop(event.type, None)
        if millis > 0:
            due = self._time.now_ms + millis
            self._timers[event.type] = _Timer(event, millis, due, loops or float("inf"))

    def _fire_timers(self) -> None:
        for timer in self._timers.values():
            while timer.remaining and timer.due_ms <= self._time.now_ms:
                self._events.append(timer.event)
                timer.due_ms += timer.interval_ms
                timer.remaining -= 1

    def _split(self, wanted: Types, excluded: Types) -> tuple[list[Event], list[Event]]:
        types = excluded if wanted is None else wanted
        if types is None:
            return list(self._events), []
        listed = {types} if isinstance(types, int) else set(types)
        among = [event for event in self._events if event.type in listed]
        others = [event for event in self._events if event.type not in listed]
        return (others, among) if wanted is None else (among, others)
