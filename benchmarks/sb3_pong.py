"""Stable-Baselines3's PPO on Pong for a given number of seconds, with RL Zoo's Atari settings."""

import sys
import time

import ale_py
import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack


def pong(copies: int, seed: int) -> VecEnv:
    # The wrapper skips frames itself. Sticky actions stay at v5's 0.25.
    return VecFrameStack(
        make_atari_env("ALE/Pong-v5", copies, seed, env_kwargs={"frameskip": 1}), 4
    )


def main() -> None:
    gymnasium.register_envs(ale_py)
    seconds = float(sys.argv[1])
    model = PPO(
        "CnnPolicy",
        pong(8, seed=0),
        n_steps=128,
        n_epochs=4,
        batch_size=256,
        learning_rate=lambda left: 2.5e-4 * left,
        clip_range=lambda left: 0.1 * left,
        ent_coef=0.01,
        seed=0,
    )
    # Its start-up is left out, in its favour.
    deadline = time.monotonic() + seconds
    model.learn(10_000_000, callback=lambda *_: time.monotonic() < deadline)
    mean, _ = evaluate_policy(model, pong(4, seed=10_000), 20, deterministic=False)
    print(
        f"\nStable-Baselines3 PPO after {seconds:.0f} s and {model.num_timesteps:,} steps: "
        f"{mean:+.1f} over 20 games"
    )


if __name__ == "__main__":
    main()
