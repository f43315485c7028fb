"""The built-in games' own speed, and a race with Stable-Baselines3 to survive the platformer."""

import argparse
import math
import statistics
import tempfile
import time

import numpy as np
from measuring import playlearn_command
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import playlearn
from playlearn.adapters.builtin import Fleet
from playlearn.adapters.contract import Needs
from playlearn.adapters.registry import find_game

SURVIVAL, GAMES = 0.95, 100
# Surviving pays 200, and a sure-footed player about 20 more for landings.
SCORE_OF_SURVIVING = 210


def steps_per_second(game: str, copies: int = 512, steps: int = 4000) -> float:
    """Random play with features, checks and restarts included."""
    fleet = Fleet(find_game(game), Needs(features=True), copies=copies)
    fleet.reset(np.random.SeedSequence(0))
    actions = fleet.spec.controls.random(copies * steps, np.random.default_rng(0)).reshape(
        steps, -1
    )
    fleet.step(actions[0])
    started = time.perf_counter()
    for row in actions:
        fleet.step(row)
    return copies * steps / (time.perf_counter() - started)


def microseconds_per_env_step(game: str, obs: str, steps: int = 5000) -> float:
    env = playlearn.make(game, obs=obs)
    env.reset(seed=0)
    env.step(0)
    started = time.perf_counter()
    for step in range(steps):
        if any(env.step(step % 3)[2:4]):
            env.reset()
    return 1e6 * (time.perf_counter() - started) / steps


def own_seconds(seed: int) -> float:
    """The whole command, start-up and evaluation included, if its player survives enough."""
    with tempfile.TemporaryDirectory() as run:
        arguments = "--target", SCORE_OF_SURVIVING, "--seed", seed, "--out", run
        seconds = playlearn_command("train", "platformer", *arguments).seconds
        return seconds if playlearn.evaluate(run, episodes=GAMES).win_rate >= SURVIVAL else math.inf


def peer_survives(model: PPO, training: VecNormalize) -> bool:
    env, deaths = playlearn.make("platformer", obs="features"), 0
    for seed in range(GAMES):
        (obs, _), terminated, truncated = env.reset(seed=10_000 + seed), False, False
        while not (terminated or truncated):
            action, _ = model.predict(training.normalize_obs(obs), deterministic=True)
            obs, _, terminated, truncated, _ = env.step(action)
        deaths += terminated
        if deaths > round(GAMES * (1 - SURVIVAL)):
            return False
    return True


def peer_seconds(seed: int, limit: float) -> float:
    """PPO's training alone, with normalisation and RL Zoo's settings for Acrobot."""
    games = make_vec_env(lambda: playlearn.make("platformer", obs="features"), 16, seed)
    training, seconds = VecNormalize(games), 0.0
    model = PPO("MlpPolicy", training, n_steps=256, gae_lambda=0.94, n_epochs=4, seed=seed)
    while seconds < limit:
        started = time.perf_counter()
        model.learn(40_960, reset_num_timesteps=False)
        seconds += time.perf_counter() - started
        if peer_survives(model, training):
            return seconds
    return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--patience", type=float, default=20, help="times slower, to stop the peer")
    options = parser.parse_args()

    print("| Game | Steps a second | A step of `make`: features | Objects | Pixels |")
    print("|---|---|---|---|---|")
    for game in "asteroids", "platformer":
        times = (microseconds_per_env_step(game, obs) for obs in ("features", "objects", "pixels"))
        print(f"| {game} | {steps_per_second(game):,.0f} |", *(f"{t:.0f} µs |" for t in times))
    own = [own_seconds(seed) for seed in options.seeds]
    limit = options.patience * statistics.median(own)
    print(
        "\n| Seed | playlearn, whole command | Stable-Baselines3, training alone |\n|---|---|---|"
    )
    for seed, ours in zip(options.seeds, own, strict=True):
        seconds = peer_seconds(seed, limit)
        found = f"over {limit:.0f}" if seconds == math.inf else f"{seconds:.0f}"
        print(f"| {seed} | {ours:.1f} s | {found} s |", flush=True)


if __name__ == "__main__":
    main()
