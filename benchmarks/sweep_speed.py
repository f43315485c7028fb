"""Times a sweep of short trials with two jobs against the same trials one after another."""

import argparse
import statistics
import tempfile
from pathlib import Path

from measuring import playlearn_command

GAME = "platformer"
RATES = 1e-3, 2e-3, 5e-3, 1e-2


def sweep(jobs: int, seeds: int, steps: int) -> float:
    vary = "ppo.rate=" + ",".join(map(str, RATES))
    with tempfile.TemporaryDirectory() as out:
        options = "--vary", vary, "--seeds", seeds, "--steps", steps, "--jobs", jobs, "--out", out
        return playlearn_command("sweep", GAME, *options).seconds


def train(rate: float, seed: int, steps: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = "--steps", steps, "--seed", seed, "--out", Path(out, "run")
        changes = f"ppo.rate={rate}", "report=false"
        return playlearn_command("train", GAME, *options, "--set", *changes).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--repeats", type=int, default=1, help="of each sweep, for a median")
    parser.add_argument("--commands", action="store_true", help="also time a train for each run")
    options = parser.parse_args()
    seeds, steps = options.seeds, options.steps

    # Fills Numba's cache.
    train(RATES[0], 0, 10_000)
    rounds = [[sweep(jobs, seeds, steps) for jobs in (2, 1)] for _ in range(options.repeats)]
    two, one = map(statistics.median, zip(*rounds, strict=True))
    times = {"`sweep --jobs 2`": two, "`sweep --jobs 1`": one}
    if options.commands:
        each = (train(rate, seed, steps) for rate in RATES for seed in range(seeds))
        times["One `train` after another"] = sum(each)
    print(f"| {len(RATES) * seeds} {GAME} runs of {steps:,} steps | Seconds | Against two jobs |")
    print("|---|---|---|")
    for way, seconds in times.items():
        print(f"| {way} | {seconds:.1f} | {seconds / two:.2f} times |")


if __name__ == "__main__":
    main()
