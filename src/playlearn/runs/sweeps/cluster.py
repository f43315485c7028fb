"""Stations on a Ray cluster.

Ray's driver lives in a child process. That puts a deadline on calls that have none, and keeps its
signal handlers, and its habit of ending the process when the head is lost, away from the user's.
"""

import contextlib
import pickle
import socket
from typing import Any
from urllib.parse import urlsplit

from playlearn.adapters.worker import Worker
from playlearn.core.errors import RunError, UserError, require_extra
from playlearn.runs.sweeps.driver import CLOSED, Driver, unreachable
from playlearn.runs.sweeps.messages import Answers, Needs
from playlearn.runs.sweeps.parcel import Parcel

_KNOCK_SECONDS = 5.0
_CONNECT_SECONDS = 30.0
_CLOSE_SECONDS = 8.0


class ClusterPool:
    """As many stations as `jobs`, or else as fit in the cluster, but no more than `most`."""

    def __init__(
        self, address: str, parcel: Parcel, needs: Needs, jobs: int | None, most: int
    ) -> None:
        require_extra("ray", "--ray", "ray")
        _knock(address)
        self._address, self._driver = address, Worker(Driver)
        try:
            room = self._connect(parcel, needs)
        except BaseException:
            self._driver.close()
            raise
        self.size = min(most, jobs or room)

    def _connect(self, parcel: Parcel, needs: Needs) -> int:
        try:
            room: int = self._driver.call(
                "connect", self._address, pickle.dumps(parcel), needs, deadline=_CONNECT_SECONDS
            )
        except RunError:
            cause = f"nothing answered as Ray does within {_CONNECT_SECONDS:g} s"
            raise unreachable(self._address, cause) from None
        if not room:
            raise UserError(
                f"No node of the cluster at {self._address} has the {needs.cores} "
                f"CPU{'s' * (needs.cores > 1)}{' and the GPU' * needs.gpu} that a run needs."
            )
        return room

    def open(self, station: int) -> None:
        self._call("open", station)

    def send(self, station: int, method: str, *args: Any) -> None:
        self._call("send", station, method, *args)

    def wait(self, seconds: float) -> Answers:
        return list(self._call("wait", seconds))

    def _call(self, method: str, *args: Any) -> Any:
        try:
            return self._driver.call(method, *args)
        except RunError as error:
            raise RunError(f"The Ray cluster at {self._address} stopped answering.") from error

    def close(self) -> None:
        with contextlib.closing(self._driver), contextlib.suppress(RunError):
            # After Ctrl-C the answer to an earlier call may come first.
            self._driver.send("close")
            while self._driver.receive(_CLOSE_SECONDS) != CLOSED:
                pass


def _knock(address: str) -> None:
    """Ray itself would keep trying a closed port."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not (parts.hostname and parts.port and parts.scheme in ("", "ray")):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _KNOCK_SECONDS).close()
    except ValueError:
        raise UserError(
            f"--ray takes the head's HOST:PORT, as `ray start` prints it, not {address!r}."
        ) from None
    except OSError as error:
        raise unreachable(address, error.strerror or str(error)) from None
