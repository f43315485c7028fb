"""Seconds of training to a target on Gymnasium's tasks, beside Stable-Baselines3 and SBX.

playlearn's time is a whole `playlearn.train(game, target=...)` call after a warm-up call, so it
includes evaluation and saving. A peer is stopped once it is `--patience` times slower.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import playlearn

TARGETS = {
    "CartPole-v1": 475,
    "Acrobot-v1": -100,
    "Pendulum-v1": -200,
    "LunarLander-v3": 200,
    "LunarLanderContinuous-v3": 200,
}
PEERS = {"stable_baselines3": "Stable-Baselines3", "sbx": "SBX"}
HERE = Path(__file__).parent
ZOO = tomllib.loads((HERE / "zoo.toml").read_text("utf-8"))


def own_seconds(task: str, seed: int, steps: int | None = None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run = playlearn.train(
            f"gym:{task}", target=TARGETS[task], seed=seed, steps=steps, out=folder, quiet=True
        )
        return time.perf_counter() - started if run.reached_target else math.inf


def peer_seconds(
    library: str, task: str, algorithm: str, limit: float, seeds: list[int]
) -> list[float]:
    arguments = library, task, algorithm, TARGETS[task], limit, *seeds
    line = [sys.executable, HERE / "peers.py", *map(str, arguments)]
    done = subprocess.run(
        line, stdout=subprocess.PIPE, check=True, timeout=600 + 20 * limit * len(seeds)
    )
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=TARGETS, choices=TARGETS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3, 4])
    parser.add_argument("--patience", type=float, nargs=2, default=[12, 12], metavar=("SB3", "SBX"))
    parser.add_argument("--algorithms", nargs="*", help="the peers'; by default all that are tuned")
    options = parser.parse_args()

    print("| Task | Library | Median | Times slower | Seeds |\n|---|---|---|---|---|")
    for task in options.tasks:
        own_seconds(task, 0, steps=3000)
        own = [own_seconds(task, seed) for seed in options.seeds]
        median = statistics.median(own)
        print(f"| {task} | playlearn | {median:.2f} s | | {listed(own)} |", flush=True)
        for (library, name), patience in zip(PEERS.items(), options.patience, strict=True):
            for algorithm in ZOO[task]:
                if options.algorithms is None or algorithm in options.algorithms:
                    limit = patience * median
                    times = peer_seconds(library, task, algorithm, limit, options.seeds)
                    skipped = [math.inf] * (len(options.seeds) - len(times))
                    theirs = statistics.median(times + skipped)
                    over, theirs = ("over ", limit) if theirs == math.inf else ("", theirs)
                    print(
                        f"| | {name} {algorithm} | {over}{theirs:.2f} s "
                        f"| {over}{theirs / median:.1f} | {listed(times)} |",
                        flush=True,
                    )


def listed(times: list[float]) -> str:
    return ", ".join("not reached" if each == math.inf else f"{each:.2f}" for each in times)


if __name__ == "__main__":
    main()
