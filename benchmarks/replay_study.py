"""Plots how replay capacity and the target-copy interval affect DQN on the platformer."""

import argparse
import shlex
import statistics
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from measuring import playlearn_command

from playlearn.runs.statistics import bootstrap_interval, interquartile_mean
from playlearn.runs.sweeps.folder import SweepFolder

# The platformer's own DQN, with a smaller network and normalised inputs to make it quick.
CHANGES = ["net.hidden=[128,128]", "net.normalise=true", "dqn.rate=1e-3", "dqn.batch=64"]
COLOURS = "#c2410c", "#1d4ed8", "#15803d", "#7e22ce"
MEASURES = {
    "Score": lambda scores: scores.mean,
    "Steps survived, of 2,000": lambda scores: statistics.fmean(scores.lengths),
}


def sweep(options: argparse.Namespace) -> dict[tuple[int, int], list]:
    """The runs of each capacity and interval."""
    arguments = ["sweep", "platformer", "--recipe", "platformer-dqn", "--steps", options.steps]
    arguments += ["--set", *CHANGES, "--vary", f"dqn.replay={options.capacities}"]
    arguments += [f"dqn.target_interval={options.intervals}", "--seeds", options.seeds]
    arguments += ["--out", options.folder]
    print(shlex.join(["playlearn", *map(str, arguments)]), file=sys.stderr)
    playlearn_command(*arguments)
    folder = SweepFolder(options.folder)
    return {
        tuple(trial.values.values()): folder.finished(trial, range(options.seeds))
        for trial in folder.read_trials()
    }


def summary(runs: list, measure: str) -> tuple[float, float, float]:
    values = [MEASURES[measure](run.scores) for run in runs]
    return interquartile_mean(values), *bootstrap_interval(values)


def plot(results: dict[tuple[int, int], list], out: Path) -> None:
    capacities, intervals = (sorted(set(values)) for values in zip(*results, strict=True))
    figure, panels = plt.subplots(1, len(MEASURES), figsize=(10, 3.6), layout="constrained")
    for axes, measure in zip(panels, MEASURES, strict=True):
        for index, interval in enumerate(intervals):
            middle, low, high = np.array(
                [summary(results[capacity, interval], measure) for capacity in capacities]
            ).T
            # Set a little apart, so that the intervals do not hide each other.
            places = np.arange(len(capacities)) + 0.05 * (index - (len(intervals) - 1) / 2)
            colour = COLOURS[index % len(COLOURS)]
            axes.plot(places, middle, "o-", color=colour, label=f"{interval:,}")
            axes.vlines(places, low, high, color=colour, alpha=0.5)
        axes.set_xticks(range(len(capacities)), [f"{capacity:,}" for capacity in capacities])
        axes.set(title=measure, xlabel="Replay capacity, in steps")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(title="Interval, in updates", frameon=False, loc="upper right")
    figure.savefig(out, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--capacities", default="2000,20000,200000")
    parser.add_argument("--intervals", default="1,20,500")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--folder", type=Path, default=Path("runs/replay-study"))
    parser.add_argument("--out", type=Path, default=Path("docs/images/replay-study.png"))
    options = parser.parse_args()

    results = sweep(options)
    plot(results, options.out)
    print("| Capacity | Interval |", " | ".join(MEASURES), "| Games survived |")
    print("|---" * (len(MEASURES) + 3) + "|")
    for (capacity, interval), runs in results.items():
        cells = ["{:,.0f} ({:,.0f} to {:,.0f})".format(*summary(runs, name)) for name in MEASURES]
        survived = statistics.fmean(run.scores.win_rate for run in runs)
        print(f"| {capacity:,} | {interval:,} |", " | ".join(cells), f"| {survived:.0%} |")


if __name__ == "__main__":
    main()
