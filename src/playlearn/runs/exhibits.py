"""What a run keeps for `report` and `export`, so that neither has to start its game."""

import numpy as np

from playlearn.core.game import Array
from playlearn.runs.baselines import Baselines
from playlearn.runs.folder import RunFolder
from playlearn.runs.pupil import Pupil
from playlearn.runs.storage import load_json, loading, save_state

_MOST_SAMPLES, _LEAST_SAMPLES = 256, 8
_SAMPLE_BYTES = 2**20


def write_samples(folder: RunFolder, pupil: Pupil) -> None:
    """Observations from all over the replay."""
    replay, samples = pupil.agent.replay, pupil.senses.obs
    count = int(np.clip(_SAMPLE_BYTES // samples[0].nbytes, _LEAST_SAMPLES, _MOST_SAMPLES))
    if replay.written > count:
        # An agent that is offered several rows keeps the one it took, so these are regrouped.
        rows = count * (pupil.sight.offers or 1)
        # The oldest frames have lost the earlier ones of their stacks.
        oldest = max(0, replay.written - len(replay.frames) // 2)
        numbers = np.linspace(oldest, replay.written - 1, rows).astype(np.int64)
        samples = replay.stacks(numbers % len(replay.frames)).reshape(count, *samples.shape[1:])
    save_state(folder.samples, "sample file", {"obs": samples[:count]})


def read_samples(folder: RunFolder) -> Array | None:
    """Real observations, encoded as the network takes them."""
    if not folder.samples.exists():
        return None
    with loading(folder.samples, "sample file") as state:
        return np.asarray(state["obs"])


def write_still(folder: RunFolder, screen: Array | None, seen: Array) -> None:
    save_state(folder.still, "still", {"screen": screen, "seen": seen})


def read_still(folder: RunFolder) -> tuple[Array | None, Array] | None:
    """A screen from play, and the features, object list or stack of frames that go with it."""
    if not folder.still.exists():
        return None
    with loading(folder.still, "still") as state:
        return state["screen"], state["seen"]


def read_baselines(folder: RunFolder) -> Baselines | None:
    return load_json(folder.baselines, Baselines) if folder.baselines.exists() else None


def read_times(folder: RunFolder) -> dict[str, float]:
    """Seconds by activity, up to the last checkpoint."""
    return load_json(folder.times, dict[str, float]) if folder.times.exists() else {}
