"""Plots how far plain and double DQN's values exceed the returns that they really earn."""

import argparse
import json
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import playlearn

STEPS, BINS = 200_000, 10
# The platformer's own DQN, with a smaller network and normalised inputs to make it quick.
CHANGES = {"net.hidden": [128, 128], "net.normalise": True, "dqn.rate": 1e-3, "dqn.batch": 64}
KINDS = {"Plain DQN": (False, "#c2410c"), "Double DQN": (True, "#1d4ed8")}
NAMES = "value_predicted", "value_realised", "start_predicted", "start_realised"


def honesty(double: bool, seed: int) -> np.ndarray:
    """[NAMES, BINS]: the log's means over each part of the run."""
    with tempfile.TemporaryDirectory() as run:
        changes = CHANGES | {"dqn.double": double}
        playlearn.train(
            "platformer",
            recipe="platformer-dqn",
            steps=STEPS,
            seed=seed,
            out=run,
            set=changes,
            quiet=True,
        )
        lines = list(map(json.loads, Path(run, "metrics.jsonl").read_text("utf-8").splitlines()))
    parts = [
        [line for line in lines if (line["env_steps"] - 1) * BINS // STEPS == part]
        for part in range(BINS)
    ]
    return np.array(
        [
            [np.mean([line[name] for line in part if name in line]) for part in parts]
            for name in NAMES
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--out", type=Path, default=Path("docs/images/overestimate.png"))
    options = parser.parse_args()

    figure, (ratios, starts) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    steps = (np.arange(BINS) + 0.5) * STEPS / BINS / 1000
    for label, (double, colour) in KINDS.items():
        runs = np.array([honesty(double, seed) for seed in options.seeds])
        predicted, realised, start_predicted, start_realised = runs.mean(axis=0)
        ratios.plot(steps, (runs[:, 0] / runs[:, 1]).T, color=colour, alpha=0.25, linewidth=0.8)
        ratios.plot(steps, predicted / realised, color=colour, label=label)
        starts.plot(steps, start_predicted, color=colour, label=f"{label}: highest Q")
        starts.plot(steps, start_realised, "--", color=colour, label=f"{label}: earned")
        late = runs[:, :, BINS // 2 :].mean(axis=2)
        print(label, "second half, by seed: ratio", (late[:, 0] / late[:, 1]).round(2))
        print("  start's highest Q", late[:, 2].round(1), "earned", late[:, 3].round(1))
    ratios.axhline(1, color="grey", linewidth=0.8)
    for axes, title in (
        (ratios, "Predicted value over realised return"),
        (starts, "The start state"),
    ):
        axes.set(title=title, xlabel="Thousands of steps")
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(options.out, dpi=90)


if __name__ == "__main__":
    main()
