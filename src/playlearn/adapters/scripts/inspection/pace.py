"""Chooses how many frames one decision lasts."""

from collections import defaultdict
from itertools import pairwise
from statistics import median

from playlearn.adapters.scripts.inspection.findings import Finding
from playlearn.adapters.scripts.inspection.opening import Scene
from playlearn.adapters.scripts.inspection.trials import Trace, steps
from playlearn.adapters.scripts.session import Session
from playlearn.adapters.scripts.source import DECISIONS_PER_SECOND

_MAX_FRAME_SKIP = 4
_TIMED_FRAMES = 15
_SMALLEST_CELL = 8


def choose_frame_skip(session: Session, scene: Scene) -> Finding:
    session.launch(0, steps(scene.start))
    times = []
    for _ in range(_TIMED_FRAMES):
        session.frame()
        times.append(session.time.now_ms)
    rate = 1000 / max(median(after - before for before, after in pairwise(times)), 1)
    frames = min(max(round(rate / DECISIONS_PER_SECOND), 1), _MAX_FRAME_SKIP)
    reason = f"Frames per decision. The game runs at {rate:.0f} frames a second."
    if (per_cell := _frames_per_cell(scene.idle)) and per_cell < frames:
        return Finding(per_cell, f"{reason} It moves on a grid, and each cell needs a decision.")
    return Finding(frames, reason)


def _frames_per_cell(trace: Trace) -> int | None:
    """How often a square moves by its own size, as a snake does, if any square does."""
    moves = defaultdict(list)
    for frame, (earlier, later) in enumerate(pairwise(trace.shots)):
        last_places = {kind: (x, y) for kind, x, y, _, _ in earlier.boxes}
        for kind, (x, y, width, height) in {box[0]: box[1:] for box in later.boxes}.items():
            old_x, old_y = last_places.get(kind, (x, y))
            short, long = sorted((abs(x - old_x), abs(y - old_y)))
            if width == height >= _SMALLEST_CELL and short == 0 and width <= long <= 1.25 * width:
                moves[kind].append(frame)
    gaps = [[b - a for a, b in pairwise(frames)] for frames in moves.values() if len(frames) > 3]
    return min(map(min, gaps), default=None)
