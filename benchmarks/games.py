"""Default settings for a fixed time on any games, beside idle and random play."""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import playlearn_command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", help="as for `playlearn train`")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the runs")
    options = parser.parse_args()

    print("| Game | Sees | Idle | Random | Agent | Range | Cut off | Steps | Time | Peak memory |")
    print("|---|---|---|---|---|---|---|---|---|---|")
    for game in options.games:
        folder = Path(tempfile.mkdtemp(dir=options.keep)) if options.keep else None
        with tempfile.TemporaryDirectory() as scratch:
            run, picture = Path(folder or scratch, "run"), Path(folder or scratch, "check.png")
            check = json.loads(
                playlearn_command("check", game, "--json", "--picture", picture).output
            )
            budget = "--seconds", options.seconds, "--seed", options.seed
            seconds, megabytes, _ = playlearn_command("train", game, *budget, "--out", run)
            result = json.loads((run / "result.json").read_text())
        final = result["scores"]
        print(
            f"| {game} | {check['obs']} | {check['idle']['mean']:.1f} "
            f"| {check['random']['mean']:.1f} | {final['mean']:.1f} "
            f"| {min(final['scores']):g} to {max(final['scores']):g} "
            f"| {final['truncated'] * len(final['scores']):.0f} of {len(final['scores'])} "
            f"| {result['env_steps']:,} | {seconds:.0f} s | {megabytes:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
