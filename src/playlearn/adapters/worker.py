"""An object that lives in a child process, with a deadline on every answer."""

import contextlib
import functools
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import traceback
import types
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from shutil import rmtree
from socket import socket
from typing import Any, Protocol

from playlearn.core.errors import PlaylearnError, RunError, writing

DEADLINE_SECONDS = 60.0
_GRACE_SECONDS = 2.0
# Each worker is one core's work, and a game's sets must iterate alike in every process.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}


class Child(Protocol):
    @property
    def exitcode(self) -> int | None: ...
    def kill(self) -> None: ...
    def join(self, timeout: float | None = None) -> None: ...


class Worker:
    """Builds `factory(*args)` in a new process. `send` calls a method and `receive` answers.

    The process ends with its parent, however the parent ends, and its temporary files go too.
    """

    def __init__(self, factory: Callable[..., Any], *args: Any) -> None:
        with writing("a temporary folder"):
            scratch = tempfile.mkdtemp(prefix="playlearn-")
        self._pipe, child_end = multiprocessing.Pipe()
        try:
            with child_end:
                self._process = self._start(child_end, scratch)
        except BaseException:
            rmtree(scratch, ignore_errors=True)
            raise
        # Also runs at exit, before multiprocessing would wait for ever on a child that ignores it.
        self.close = Finalize(self, _dismiss, (self._process, self._pipe, scratch), exitpriority=10)
        # Sent apart, so that the child is deaf to Ctrl-C before its slow imports begin.
        self.send("", factory, *args)

    def _start(self, pipe: Connection, scratch: str) -> Child:
        return spawn(serve, pipe, scratch)

    def send(self, method: str, *args: Any) -> None:
        # If the child has died, `receive` says so.
        with contextlib.suppress(ConnectionError):
            self._pipe.send((method, args))

    def receive(self, deadline: float = DEADLINE_SECONDS) -> Any:
        try:
            if not self._pipe.poll(deadline):
                raise RunError(f"The game gave no answer for {deadline:.0f} s and was stopped.")
            failed, answer = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(_GRACE_SECONDS)
            status = self._process.exitcode
            raise RunError(f"A game worker died (exit status {status}).") from None
        if failed:
            raise answer
        return answer

    def call(self, method: str, *args: Any, deadline: float = DEADLINE_SECONDS) -> Any:
        self.send(method, *args)
        return self.receive(deadline)


def spawn(target: Callable[..., None], *args: Any) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=target, args=args, daemon=True)
    with _child_setting():
        process.start()
    return process


def stop(process: Child, pipe: Connection | socket) -> None:
    process.kill()
    process.join(_GRACE_SECONDS)
    pipe.close()


def _dismiss(process: Child, pipe: Connection, scratch: str) -> None:
    stop(process, pipe)
    rmtree(scratch, ignore_errors=True)


class LocalWorker:
    """The same interface with the object in this process. It does its work in `receive`."""

    def __init__(self, factory: Callable[..., Any], *args: Any) -> None:
        self._host = functools.cache(lambda: factory(*args))

    def send(self, method: str, *args: Any) -> None:
        self._request = method, args

    def receive(self, deadline: float = DEADLINE_SECONDS) -> Any:
        method, args = self._request
        return getattr(self._host(), method)(*args)

    def call(self, method: str, *args: Any, deadline: float = DEADLINE_SECONDS) -> Any:
        return getattr(self._host(), method)(*args)

    def close(self) -> None:
        self._host.cache_clear()


@contextlib.contextmanager
def _child_setting() -> Iterator[None]:
    """Set what a spawned child inherits.

    The main module is hidden because spawning would run the user's script again in the child.
    """
    main, environment = sys.modules["__main__"], dict(os.environ)
    # Vector environments run in daemons, which may have no children lest these outlive them.
    parent = multiprocessing.current_process()
    was_daemon, parent.daemon = parent.daemon, False
    sys.modules["__main__"] = types.ModuleType("__main__")
    os.environ.update(ENVIRONMENT)
    try:
        yield
    finally:
        sys.modules["__main__"], parent.daemon = main, was_daemon
        for name in ENVIRONMENT:
            del os.environ[name]
        os.environ.update(environment)


def ignore_stop_signals() -> None:
    """A terminal signals the whole group. The parent needs its workers until it has saved."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def serve(pipe: Connection, scratch: str) -> None:
    ignore_stop_signals()
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    orphan_watch = threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True)
    orphan_watch.start()
    hosted = None
    with contextlib.suppress(EOFError, OSError):
        _, (factory, *args) = pipe.recv()
        while True:
            method, method_args = pipe.recv()
            try:
                if hosted is None:
                    hosted = factory(*args)
                answer = False, getattr(hosted, method)(*method_args)
            except (PlaylearnError, KeyboardInterrupt) as error:
                answer = True, error
            except Exception:
                answer = True, RunError(f"A game worker failed:\n{traceback.format_exc()}")
            pipe.send(answer)
    _leave(scratch)


def _end_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _leave(scratch)


def _leave(scratch: str) -> None:
    rmtree(scratch, ignore_errors=True)
    os._exit(0)
