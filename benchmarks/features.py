"""Times each feature through the command, Python and `make`, on small and large inputs."""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from measuring import playlearn_command

import playlearn

Rows = Iterator[tuple[str, str]]
CROWD = Path(__file__).with_name("crowd.py")


def each(work: Callable[[], object], times: int) -> str:
    work()
    started = time.perf_counter()
    for _ in range(times):
        work()
    return f"{1e3 * (time.perf_counter() - started) / times:.3g} ms"


def command(*arguments: object) -> str:
    return f"{playlearn_command(*arguments).seconds:.1f} s"


def env_step(game: str | Path, steps: int, **options: object) -> str:
    with playlearn.make(game, **options) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        return each(lambda: any(env.step(env.action_space.sample())[2:4]) and env.reset(), steps)


def starting(scratch: Path) -> Rows:
    yield "`playlearn --help`", command("--help")
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "numba")):
        for cache in "cold", "warm":
            train = "train", "platformer", "--steps", 10_000, "--out", scratch / cache
            yield f"`train platformer --steps 10000`, {cache} Numba cache", command(*train)


def playing(scratch: Path) -> Rows:
    yield "`eval asteroids`, 50 games", command("eval", "asteroids")
    video = "--video", scratch / "play.mp4", "--seconds", 20
    yield "`watch asteroids --video`, 20 s of play", command("watch", "asteroids", *video)
    yield "`export asteroids`", command("export", "asteroids", "--out", scratch / "player.onnx")
    player, (frame, _) = playlearn.load("pong"), playlearn.make("pong", obs="pixels").reset(seed=0)
    yield "`player.act` on a Pong frame", each(lambda: player.act(frame), 2000)
    yield "A step of `make('pong')`", env_step("pong", 2000)


def own_loop(scratch: Path) -> Rows:
    for width, height in (320, 240), (1920, 1080):
        learner, screen = playlearn.Learner(3), np.zeros((height, width, 3), np.uint8)
        ball, basket = np.zeros(2, int), np.array([height - 20, width // 2])

        def step(learner=learner, screen=screen, ball=ball, basket=basket) -> None:
            for (y, x), colour in (ball, (255, 0, 0)), (basket, (0, 255, 0)):
                screen[y : y + 10, x : x + 10] = colour
            action = learner.step(screen, float(ball[0] == 0), False)
            for y, x in ball, basket:
                screen[y : y + 10, x : x + 10] = 0
            ball[:] = (ball + 8) % screen.shape[:2]
            basket[1] = np.clip(basket[1] + 8 * (action - 1), 0, screen.shape[1] - 10)

        looking = each(step, 1700)
        each(step, 2100)
        found = f"{looking} at first, then {each(step, 500)}"
        yield f"`Learner.step`, {width} x {height}", found


def crowds(scratch: Path) -> Rows:
    (game := scratch / "crowd").mkdir()
    shutil.copy(CROWD, game)
    (game / "game.toml").write_text(
        'script = "crowd.py"\nkeys = ["left", "right"]\nscore = "score"'
    )
    for width, height, sprites in (480, 360, 10), (1920, 1080, 10), (800, 600, 500):
        with mock.patch.dict(os.environ, CROWD=f"{width} {height} {sprites}"):
            size = f"PyGame, {width} x {height}, {sprites} sprites"
            yield f"{size}: a step of `make`", env_step(game, 300, obs="objects")
            train = "--steps", 5000, "--out", scratch / str(width)
            yield f"{size}: `train --steps 5000`", command("train", game, *train)


def large_level(scratch: Path) -> Rows:
    blocks = "".join(
        f'<Block type="SquareSmall" material="wood" x="{column * 0.6}" y="{row * 0.44 - 3.28}"/>'
        for column in range(20)
        for row in range(10)
    )
    (level := scratch / "wall.xml").write_text(
        '<Level width="2"><Birds><Bird type="BirdRed"/></Birds>'
        '<Slingshot x="-12" y="-2.5"/><GameObjects>'
        f'<Pig type="BasicSmall" x="-2" y="-3.25"/>{blocks}</GameObjects></Level>'
    )
    env = playlearn.make("slingshot", set={"game.levels": str(level)})
    pull = np.float32([1, 0.1, -1])
    yield "A shot into a wall of 200 blocks", each(lambda: (env.reset(), env.step(pull)), 10)


def long_runs(scratch: Path) -> Rows:
    for steps in 50_000, 500_000:
        run = scratch / str(steps)
        options = "--algo", "dqn", "--steps", steps, "--out", run, "--set", "dqn.replay=50000"
        _, megabytes, _ = playlearn_command("train", "platformer", *options, "checkpoint_seconds=2")
        times = json.loads((run / "times.json").read_text("utf-8"))
        saving = times["saving"] / sum(times.values())
        found = f"{megabytes:.0f} MB, {saving:.1%} saving"
        yield f"DQN for {steps:,} steps, with a checkpoint every 2 s", found
    (run / "result.json").unlink()
    yield "`resume` that run, with its replay full", command("resume", run)
    (run / "metrics.jsonl").write_bytes(10 * (run / "metrics.jsonl").read_bytes())
    yield "`report`, with 10 times the usual log", command("report", run)


def main() -> None:
    parts = {
        part.__name__: part
        for part in (starting, playing, own_loop, crowds, large_level, long_runs)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    print("| What | Takes |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in parser.parse_args().only:
            for what, takes in parts[name](Path(scratch)):
                print(f"| {what} | {takes} |", flush=True)


if __name__ == "__main__":
    main()
