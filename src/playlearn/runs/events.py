"""The log as TensorBoard's event files."""

import time
from pathlib import Path

from playlearn.core.errors import require_extra, writing
from playlearn.core.game import State


def require_tensorboard() -> None:
    require_extra("tensorboard", "--tensorboard", "tensorboard")


class EventLog:
    """TensorBoard drops what earlier files hold from `first_step` on, as a resumed log does."""

    def __init__(self, folder: Path, first_step: int) -> None:
        require_tensorboard()
        with writing(folder):
            folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"
        self._append(file_version="brain.Event:2")
        self._append(step=first_step, session_log={"status": "START"})

    def add(self, record: State) -> None:
        values = [
            {"tag": f"{record['kind']}/{name}", "simple_value": float(value)}
            for name, value in record.items()
            if isinstance(value, int | float) and name != "env_steps"
        ]
        self._append(step=record["env_steps"], summary={"value": values})

    def _append(self, **fields: object) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        with writing(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
