"""Stable-Baselines3 or SBX on RL Zoo's settings: seconds of training until a score is reached.

Imports, building the model and all evaluation are off the clock. So is the first update, in which
SBX compiles.
"""

import argparse
import importlib
import inspect
import json
import math
import time
import tomllib
from pathlib import Path

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecNormalize, sync_envs_normalization

ZOO = tomllib.loads(Path(__file__).with_name("zoo.toml").read_text("utf-8"))
GAMES = 10
# The clock between evaluations: this share of the limit, plus this share of the time so far.
_INTERVAL = 0.015, 0.08


class Stopwatch(BaseCallback):
    def __init__(self, trial_env, target: float, limit: float) -> None:
        super().__init__()
        self.seconds, self.reached = 0.0, False
        self._trial_env, self._target, self._limit = trial_env, target, limit
        self._due = self._judged_updates = 0

    def _on_training_start(self) -> None:
        self._last = time.perf_counter()

    def _on_step(self) -> bool:
        updates = self.model._n_updates
        first_update = updates and not self._judged_updates
        if self.n_calls > 1 and not first_update:
            self.seconds += time.perf_counter() - self._last
        if updates > self._judged_updates and self.seconds >= min(self._due, self._limit):
            self._judged_updates = updates
            self._due = _INTERVAL[0] * self._limit + (1 + _INTERVAL[1]) * self.seconds
            sync_envs_normalization(self.training_env, self._trial_env)
            self.reached = evaluate_policy(self.model, self._trial_env, GAMES)[0] >= self._target
        self._last = time.perf_counter()
        return not self.reached and self.seconds < self._limit


def seconds_to_target(
    library: str, task: str, algorithm: str, target: float, seed: int, limit: float
) -> float:
    """Infinite if the score is not reached within `limit` seconds or RL Zoo's steps."""
    tuned = ZOO[task][algorithm]
    kind = getattr(importlib.import_module(library), algorithm)
    settings = dict(tuned["settings"])
    for name in tuned.get("falling", ()):
        settings[name] = LinearSchedule(settings[name], 0, 1)
    if "hidden" in tuned:
        settings["policy_kwargs"] = {"net_arch": tuned["hidden"]}
    env = make_vec_env(task, tuned.get("copies", 1), seed)
    trial_env = make_vec_env(task, GAMES, 10_000 + seed)
    if "noise" in tuned:
        spread = np.full(env.action_space.shape, tuned["noise"])
        settings["action_noise"] = NormalActionNoise(0 * spread, spread)
    if tuned.get("normalise"):
        env = VecNormalize(env)
        trial_env = VecNormalize(trial_env, training=False, norm_reward=False)
    known = inspect.signature(kind).parameters
    model = kind("MlpPolicy", env, seed=seed, **{k: v for k, v in settings.items() if k in known})
    watch = Stopwatch(trial_env, target, limit)
    model.learn(tuned["steps"], watch)
    return watch.seconds if watch.reached else math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["stable_baselines3", "sbx"])
    parser.add_argument("task", choices=ZOO)
    parser.add_argument("algorithm")
    parser.add_argument("target", type=float)
    parser.add_argument("limit", type=float)
    parser.add_argument("seeds", type=int, nargs="+")
    options = parser.parse_args()
    times: list[float] = []
    for seed in options.seeds:
        # Once most seeds have run out of time, the rest cannot change the median.
        if 2 * times.count(math.inf) < len(options.seeds):
            what = options.library, options.task, options.algorithm, options.target
            times.append(seconds_to_target(*what, seed, options.limit))
    print(json.dumps(times))


if __name__ == "__main__":
    main()
