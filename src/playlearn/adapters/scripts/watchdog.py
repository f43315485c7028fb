"""Interrupts a game that has stopped making frames."""

import _thread
import signal
import threading
from collections.abc import Callable
from time import process_time, sleep

PLAY_SECONDS = 8.0
START_SECONDS = 15.0
# A blocked game looks like one starved by a busy machine, so the wall clock is given longer.
_WALL_FACTOR = 3
_NAP_SECONDS = 0.25
# Every platform has this signal, and workers have no other use for it.
_SIGNAL = signal.SIGABRT


class Watchdog:
    """Calls `on_stuck` in the main thread when it stays `armed` too long on one entry."""

    def __init__(self, on_stuck: Callable[[float], None]) -> None:
        self.armed = False
        self.entries = 0
        self.limit_seconds = START_SECONDS
        self._stuck_seconds = 0.0
        signal.signal(_SIGNAL, lambda *_: on_stuck(self._stuck_seconds))
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        entry, cpu_start, wall = -1, 0.0, 0.0
        while True:
            sleep(_NAP_SECONDS)
            if not self.armed or entry != self.entries:
                entry, cpu_start, wall = self.entries, process_time(), 0.0
                continue
            # Counting naps leaves out any time that the process spent suspended.
            wall += _NAP_SECONDS
            cpu = process_time() - cpu_start
            if max(cpu, wall / _WALL_FACTOR) >= self.limit_seconds:
                self._stuck_seconds, entry = max(cpu, wall), -1
                _interrupt_main()


def _interrupt_main() -> None:
    main = threading.main_thread().ident
    if hasattr(signal, "pthread_kill") and main:
        signal.pthread_kill(main, _SIGNAL)  # a real signal also breaks a blocking call
    else:
        _thread.interrupt_main(_SIGNAL)
