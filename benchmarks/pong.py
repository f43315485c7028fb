"""The headline: plain `playlearn train pong` against the bare emulator and Stable-Baselines3."""

import argparse
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms
from measuring import gymnasium_scores, playlearn_command

ALLOWED_BARE_STEPS = 260_000
GAMES = range(10_000, 10_020)


def bare_steps_per_second(steps: int = 30_000) -> float:
    """The emulator alone on one core: v5 rules, random actions, reading the palette screen."""
    ALEInterface.setLoggerMode(LoggerMode.Error)
    ale = ALEInterface()
    ale.setInt("frame_skip", 4)
    ale.setFloat("repeat_action_probability", 0.25)
    ale.loadROM(roms.get_rom_path("pong"))
    screen, choices = np.empty(ale.getScreenDims(), np.uint8), ale.getMinimalActionSet()
    actions = [choices[index] for index in np.random.default_rng(0).integers(6, size=steps)]
    started = time.perf_counter()
    for action in actions:
        ale.act(action)
        ale.getScreen(screen)
        if ale.game_over():
            ale.reset_game()
    return steps / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--no-peer", action="store_true", help="leave out Stable-Baselines3")
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    options = parser.parse_args()

    print("| Seed | Mean of 20 games | Worst | Time | Bare 260,000 steps | Ratio | Peak memory |")
    print("|---|---|---|---|---|---|---|")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        # Compiles whatever Numba's cache lacks.
        few = "eval.episodes=1", "eval.final_episodes=1"
        playlearn_command(
            "train", "pong", "--steps", 3000, "--out", f"{scratch}/warm", "--set", *few
        )
        for seed in options.seeds:
            run = Path(options.keep or scratch, str(seed))
            bare = ALLOWED_BARE_STEPS / bare_steps_per_second()
            seconds, megabytes, _ = playlearn_command("train", "pong", "--seed", seed, "--out", run)
            with multiprocessing.get_context("spawn").Pool(2) as pool:
                halves = [(run, "Pong", GAMES[half::2]) for half in range(2)]
                scores = np.concatenate(pool.starmap_async(gymnasium_scores, halves).get(3600))
            times.append(seconds)
            print(
                f"| {seed} | {scores.mean():+.2f} | {scores.min():+.0f} | {seconds:.0f} s "
                f"| {bare:.0f} s | {seconds / bare:.2f} | {megabytes:.0f} MB |",
                flush=True,
            )
    if not options.no_peer:
        peer = Path(__file__).with_name("sb3_pong.py")
        subprocess.run(
            [sys.executable, peer, str(statistics.median(times))], check=True, timeout=3600
        )


if __name__ == "__main__":
    main()
