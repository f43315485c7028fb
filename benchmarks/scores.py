"""Train with the real command on several seeds, and score each run on fresh games.

Everything after the options goes to `playlearn train`, as in:
scores.py --seeds 0 1 --games 100 -- platformer --seconds 20
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from measuring import playlearn_command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--set", nargs="*", default=[], help="changes for the scoring only")
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    parser.add_argument("train", nargs="+")
    options = parser.parse_args()

    print(f"`playlearn train {' '.join(options.train)}`, scored on {options.games} games:\n")
    print("| Seed | Mean | Deviation | Won | Steps | Time |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for seed in options.seeds:
            run = Path(options.keep or scratch, str(seed))
            trained = playlearn_command("train", *options.train, "--seed", seed, "--out", run)
            changes = ["--set", *options.set] * bool(options.set)
            judged = playlearn_command("eval", run, "--episodes", options.games, "--json", *changes)
            found = json.loads(judged.output)
            steps = json.loads((run / "result.json").read_text("utf-8"))["env_steps"]
            won = f"{found['win_rate']:.0%}" if "win_rate" in found else ""
            print(
                f"| {seed} | {found['mean']:.1f} | {statistics.pstdev(found['scores']):.1f} "
                f"| {won} | {steps:,} | {trained.seconds:.1f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
