"""Checkpoints that stay cheap: replay frames are written once, in pieces, as they accumulate."""

from pathlib import Path

from playlearn.agents.replay import Replay
from playlearn.core.errors import UserError, writing
from playlearn.core.game import State
from playlearn.runs.config import Config
from playlearn.runs.exhibits import write_samples
from playlearn.runs.folder import RunFolder
from playlearn.runs.policy import Policy
from playlearn.runs.pupil import Pupil
from playlearn.runs.storage import loading, save_state

_PIECE_BYTES = 16 * 2**20

Piece = tuple[int, int]
"""The number of a piece's first frame, and of the frame after its last."""


class Checkpoint:
    """Replacing the state file commits a checkpoint. Until then the last one stays whole."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self._path = folder.checkpoint / "state.safetensors"
        self._pieces: list[Piece] = []
        self._known_stamp: int | None = None

    def save(self, pupil: Pupil, extra: State, best: Policy | None = None) -> None:
        """Save `pupil` with the caller's `extra` state, and then the policy files."""
        if (stamp := self._stamp()) is None:
            self._pieces = []
        elif stamp != self._known_stamp:
            raise UserError(
                f"Something else has saved to {self.folder.path} since. Save elsewhere."
            )
        latest = pupil.policy()
        with writing(self._path):
            self._path.parent.mkdir(exist_ok=True)
        pieces = self._save_frames(pupil.agent.replay)
        state = {"pupil": pupil.state_dict(), "pieces": pieces, "extra": extra}
        save_state(self._path, "checkpoint", state)
        self._pieces, self._known_stamp = pieces, self._stamp()
        for path in set(self._path.parent.glob("frames-*")) - set(map(self._piece_path, pieces)):
            path.unlink()
        write_samples(self.folder, pupil)
        latest.save(self.folder.latest)
        (best or latest).save(self.folder.policy)

    def load(self, config: Config) -> tuple[Pupil, State] | None:
        """The pupil and the extra state, or None if nothing was ever saved."""
        if not any(path.exists() for path in (self._path, self.folder.latest, self.folder.policy)):
            return None
        self._known_stamp = self._stamp()
        with loading(self._path, "checkpoint") as state:
            pupil = Pupil.from_state(config, state["pupil"])
            frames = pupil.agent.replay.frames
            self._pieces = [(start, stop) for start, stop in state["pieces"]]
            for start, stop in self._pieces:
                with loading(self._piece_path((start, stop)), "replay file") as piece:
                    row = start % len(frames)
                    frames[row : row + stop - start] = piece["frames"]
            return pupil, state["extra"]

    def _stamp(self) -> int | None:
        return self._path.stat().st_mtime_ns if self._path.exists() else None

    def _save_frames(self, replay: Replay) -> list[Piece]:
        """Write the frames that are new. Returns every piece that the replay still needs."""
        capacity = len(replay.frames)
        oldest = max(0, replay.written - capacity)
        pieces = [(start, stop) for start, stop in self._pieces if stop > oldest]
        start = pieces[-1][1] if pieces else oldest
        while start < replay.written:
            row = start % capacity
            most = min(replay.written - start, 1 + _PIECE_BYTES // replay.frames[0].nbytes)
            frames = replay.frames[row : row + most]
            pieces.append((start, start + len(frames)))
            save_state(self._piece_path(pieces[-1]), "replay file", {"frames": frames})
            start += len(frames)
        return pieces

    def _piece_path(self, piece: Piece) -> Path:
        return self._path.with_name(f"frames-{piece[0]}-{piece[1]}.safetensors")
