"""A run's log, read back as series."""

import contextlib
import json
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from playlearn.core.game import Array
from playlearn.runs.folder import RunFolder

_LATE_SHARE = 0.1


class Series(NamedTuple):
    """The lines that have one field, in order."""

    env_steps: Array
    seconds: Array
    values: Array

    @property
    def late(self) -> float | None:
        """The median of the last tenth, which one odd line does not move."""
        last = self.values[-max(3, round(_LATE_SHARE * len(self.values))) :]
        return float(np.median(last)) if len(last) else None


class History:
    """The log may be missing or still growing, so lines that are not whole are passed over."""

    def __init__(self, folder: RunFolder) -> None:
        self._rows: dict[tuple[str, str], list[tuple[float, float, float]]] = defaultdict(list)
        self.env_steps, self.seconds = 0, 0.0
        for line in folder.metrics.read_bytes().splitlines() if folder.metrics.is_file() else ():
            with contextlib.suppress(ValueError, LookupError, TypeError):
                record = json.loads(line)
                self.env_steps, self.seconds = int(record["env_steps"]), float(record["seconds"])
                for name, value in record.items():
                    if isinstance(value, int | float):
                        row = self.env_steps, self.seconds, value
                        self._rows[record["kind"], name].append(row)

    def training(self, name: str) -> Series:
        return self._series("training", name)

    def evaluation(self, name: str) -> Series:
        return self._series("evaluation", name)

    def _series(self, kind: str, name: str) -> Series:
        rows = np.array(self._rows.get((kind, name), ()), float).reshape(-1, 3)
        return Series(*rows[np.isfinite(rows).all(1)].T)
