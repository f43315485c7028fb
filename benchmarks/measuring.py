"""What the benchmarks share: timing the real command, and playing its result independently."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

_MEMORY_POLL_SECONDS = 1.0


class Measured(NamedTuple):
    seconds: float
    peak_megabytes: float
    """Resident memory summed over all processes, so shared libraries count in each."""
    output: str


def playlearn_command(*arguments: object, deadline: float = 3600) -> Measured:
    """Run the command from process start to exit."""
    started, peak = time.monotonic(), 0
    line = [sys.executable, "-m", "playlearn", *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        while time.monotonic() - started < deadline:
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(_MEMORY_POLL_SECONDS)
                break
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
        seconds = time.monotonic() - started
        if process.is_running():
            process.kill()
        if process.wait() != 0:
            raise SystemExit(f"Failed: playlearn {' '.join(line[3:])}")
        return Measured(seconds, peak / 1e6, process.stdout.read())


def gymnasium_scores(run: Path, game: str, seeds: range) -> list[float]:
    """Whole games in Gymnasium's own environment, through the public player."""
    import ale_py
    import gymnasium

    import playlearn

    gymnasium.register_envs(ale_py)
    player, env, scores = playlearn.load(run), gymnasium.make(f"ALE/{game}-v5"), []
    for seed in seeds:
        frame, _ = env.reset(seed=seed)
        player.reset()
        score, over = 0.0, False
        while not over:
            frame, reward, terminated, truncated, _ = env.step(player.act(frame))
            score, over = score + float(reward), terminated or truncated
        scores.append(score)
    return scores
