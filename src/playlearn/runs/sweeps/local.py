"""Stations in worker processes on this machine."""

from concurrent import futures
from typing import Any

from playlearn.adapters.worker import Worker
from playlearn.core.errors import RunError
from playlearn.runs.sweeps.messages import ANSWER_SECONDS, Answers, Lost, Update
from playlearn.runs.sweeps.station import Station


class LocalPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: dict[int, Worker] = {}
        self._calls: dict[futures.Future[Update | Lost], int] = {}
        self._waiters = futures.ThreadPoolExecutor(size)

    def open(self, station: int) -> None:
        self._workers[station] = Worker(Station)
        self.send(station, "greet")

    def send(self, station: int, method: str, *args: Any) -> None:
        self._calls[self._waiters.submit(_ask, self._workers[station], method, *args)] = station

    def wait(self, seconds: float) -> Answers:
        ready, _ = futures.wait(self._calls, seconds, futures.FIRST_COMPLETED)
        answers = [(self._calls.pop(call), call.result()) for call in ready]
        for station, answer in answers:
            if isinstance(answer, Lost):
                self._workers.pop(station).close()
        return answers

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()
        self._waiters.shutdown(wait=False)


def _ask(worker: Worker, method: str, *args: Any) -> Update | Lost:
    try:
        update: Update = worker.call(method, *args, deadline=ANSWER_SECONDS)
    except RunError as error:
        return Lost(str(error))
    except KeyboardInterrupt:
        return Lost("The worker was told to stop.")
    return update
