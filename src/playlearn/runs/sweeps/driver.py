"""The process that talks to Ray, and the actor that holds each station."""

import logging
import os
import pickle
import time
from typing import Any

from playlearn.core.errors import UserError
from playlearn.runs.sweeps.messages import ANSWER_SECONDS, Answers, Lost, Needs

CLOSED = "closed"
_TIDY_SECONDS = 3.0
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def unreachable(address: str, cause: str) -> UserError:
    return UserError(
        f"Cannot reach a Ray cluster at {address}: {cause.rstrip('.')}. Start one with "
        "`ray start --head`, and sweep from a machine that has joined it."
    )


class Host:
    """Imports PyTorch on the cluster's node, so that the driver need not."""

    def __init__(self, parcel: bytes) -> None:
        os.environ.update(_ONE_THREAD)
        from playlearn.runs.sweeps.station import Station

        self._station = Station(pickle.loads(parcel))

    def call(self, method: str, *args: Any) -> Any:
        return getattr(self._station, method)(*args)


class Driver:
    """The far end of a `ClusterPool`. Its actors end with it, however it ends."""

    def __init__(self) -> None:
        import ray

        # Ray prints news of lost nodes, and standard output is for results.
        os.dup2(2, 1)
        self._ray: Any = ray
        self._actors: dict[int, Any] = {}
        self._calls: dict[Any, tuple[int, float]] = {}

    def connect(self, address: str, parcel: bytes, needs: Needs) -> int:
        """Returns how many runs fit in the cluster at once."""
        ray = self._ray
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            raise unreachable(address, " ".join(str(error).split())) from None
        self._parcel = ray.put(parcel)
        self._host = ray.remote(num_cpus=needs.cores, num_gpus=int(needs.gpu))(Host)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        rooms = ((node.get("CPU", 0) // needs.cores, node.get("GPU", 0)) for node in nodes)
        return int(sum(min(cpus, gpus) if needs.gpu else cpus for cpus, gpus in rooms))

    def open(self, station: int) -> None:
        self._actors[station] = self._host.remote(self._parcel)
        self.send(station, "greet")

    def send(self, station: int, method: str, *args: Any) -> None:
        # A new station waits for a free core, which may never come. The others go on without it.
        seconds = float("inf") if method == "greet" else ANSWER_SECONDS
        call = self._actors[station].call.remote(method, *args)
        self._calls[call] = station, time.monotonic() + seconds

    def wait(self, seconds: float) -> Answers:
        calls = list(self._calls)
        self._ray.wait(calls, timeout=seconds)
        ready = self._ray.wait(calls, num_returns=len(calls), timeout=0)[0]
        late = [call for call in calls if self._calls[call][1] < time.monotonic()]
        return [self._answer(call) for call in dict.fromkeys(ready + late)]

    def _answer(self, call: Any) -> tuple[int, Any]:
        station, _ = self._calls.pop(call)
        try:
            return station, self._ray.get(call, timeout=_TIDY_SECONDS)
        except self._ray.exceptions.RayError as error:
            self._ray.kill(self._actors.pop(station))
            return station, Lost(str(error))

    def close(self) -> str:
        calls = [actor.call.remote("close") for actor in self._actors.values()]
        self._ray.wait(calls, num_returns=len(calls), timeout=_TIDY_SECONDS)
        self._ray.shutdown()
        return CLOSED
