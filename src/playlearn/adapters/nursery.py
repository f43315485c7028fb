"""Workers for PyGame scripts, forked from one process that has already imported their libraries.

A run needs over a dozen, and a fresh interpreter takes over a second to be ready. Python's own
fork server is shared with the user's program, and needs a socket file with a short path.
"""

import contextlib
import gc
import multiprocessing
import os
import socket
import sys
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import psutil

from playlearn.adapters.worker import (
    DEADLINE_SECONDS,
    ENVIRONMENT,
    Child,
    Worker,
    ignore_stop_signals,
    serve,
    spawn,
    stop,
)
from playlearn.core.errors import RunError


class ScriptWorker(Worker):
    def _start(self, pipe: Connection, scratch: str) -> Child:
        # Only on Linux are the system's libraries safe to use after a fork.
        if sys.platform != "linux":
            return super()._start(pipe, scratch)
        return _Fork(pipe, scratch)


class _Fork:
    """The nursery reports a fork's process id at once, and later its exit status."""

    def __init__(self, pipe: Connection, scratch: str) -> None:
        self.exitcode: int | None = None
        self._reports, far_end = multiprocessing.Pipe()
        try:
            with contextlib.ExitStack() as on_failure:
                # Left open, it could keep the nursery waiting for the rest of this order.
                on_failure.enter_context(self._reports)
                self._process = self._order(pipe, far_end, scratch)
                on_failure.pop_all()
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise RunError("A game worker died as it started.") from None

    def _order(self, pipe: Connection, far_end: Connection, scratch: str) -> psutil.Process:
        with far_end:
            socket.send_fds(_nursery().orders, [b"."], [pipe.fileno(), far_end.fileno()])
        self._reports.send((scratch, Path.cwd(), sys.path, os.environ | ENVIRONMENT))
        if not self._reports.poll(DEADLINE_SECONDS):
            raise RunError(f"No game worker started within {DEADLINE_SECONDS:.0f} s.")
        return psutil.Process(self._reports.recv())

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()

    def join(self, timeout: float | None = None) -> None:
        with contextlib.suppress(EOFError, OSError):
            if self._reports.poll(timeout):
                self.exitcode = self._reports.recv()


class _Nursery:
    def __init__(self) -> None:
        self.orders, far_end = socket.socketpair()
        with far_end:
            self.process = spawn(_tend, far_end)
        # After the workers, whose ends it reports.
        Finalize(self, stop, (self.process, self.orders), exitpriority=5)


# By process id, since a fork of this process must not share its parent's.
_nurseries: dict[int, _Nursery] = {}


def _nursery() -> _Nursery:
    nursery = _nurseries.get(os.getpid())
    if not (nursery and nursery.process.is_alive()):
        nursery = _nurseries[os.getpid()] = _Nursery()
    return nursery


def _tend(orders: socket.socket) -> None:
    ignore_stop_signals()
    _warm_up()
    owner = multiprocessing.parent_process()
    assert owner is not None
    multiprocessing.current_process().daemon = False
    forks: dict[Any, tuple[BaseProcess, Connection]] = {}
    while owner.is_alive():
        for ready in wait([orders, owner.sentinel, *forks]):
            # Whoever gave an order may be gone, or have been interrupted.
            with contextlib.suppress(EOFError, ConnectionError):
                if ready in forks:
                    fork, reports = forks.pop(ready)
                    with reports:
                        fork.join()
                        reports.send(fork.exitcode)
                elif ready is orders and (handles := socket.recv_fds(orders, 1, 2)[1]):
                    pipe: Connection = Connection(handles[0])
                    reports = Connection(handles[1])
                    unneeded = [orders, reports, *(each for _, each in forks.values())]
                    fork = multiprocessing.get_context("fork").Process(
                        target=_begin, args=(unneeded, pipe, *reports.recv())
                    )
                    with pipe:
                        fork.start()
                    forks[fork.sentinel] = fork, reports
                    reports.send(fork.pid)
    # Python would wait for the forks, and they end only once this process has.
    os._exit(0)


def _warm_up() -> None:
    from playlearn.adapters import host, scout  # noqa: F401
    from playlearn.adapters.scripts import episodes, views  # noqa: F401

    # Numba's first call takes half a second, even from its cache.
    views.ObjectLister()
    # Collections in a fork then leave these pages shared.
    gc.freeze()


def _begin(
    unneeded: list[Any],
    pipe: Connection,
    scratch: str,
    folder: Path,
    search_path: list[str],
    environment: dict[str, str],
) -> None:
    for handle in unneeded:
        handle.close()
    os.chdir(folder)
    sys.path[:] = search_path
    os.environ.clear()
    os.environ.update(environment)
    serve(pipe, scratch)
