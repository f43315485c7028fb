"""A run of a fraction of a second for each algorithm, and what it means for two to be the same."""

import os

from safetensors.numpy import load_file
from test_resume import essence

import playlearn
from playlearn.runs.folder import RunFolder
from playlearn.runs.records import read_result
from playlearn.runs.skills import read_skills

FULL_SIZE = os.environ.get("FAULTS") == "full"

SHARED = {"copies": 4, "workers": 0, "threads": 1, "precision": "float32", "net.hidden": [8]}
SHARED |= {"eval.episodes": 2, "eval.final_episodes": 2, "checkpoint_seconds": 0.1}
REPLAYING = {"replay": 150, "warmup": 100, "batch": 16, "steps_per_update": 16}
SWINGING = {"game.max_episode_steps": 20}
# By algorithm: the game, the steps, the algorithm's own settings, and any others.
RUNS = {
    "dqn": ("asteroids", 320, REPLAYING | {"priority": 0.5}, {"obs": "features"}),
    "ppo": ("platformer", 320, {"steps": 64, "batch": 32}, {}),
    "reinforce": ("gym:CartPole-v1", 320, {"steps": 64}, {}),
    "ddpg": ("gym:Pendulum-v1", 320, REPLAYING | {"noise": "ou"}, SWINGING),
    "td3": ("gym:Pendulum-v1", 320, REPLAYING, SWINGING),
    "aim": ("slingshot", 128, REPLAYING | {"replay": 100, "offers": 4, "offers_in_play": 4}, {}),
}


def train(algo, out, **more):
    game, steps, own, others = RUNS[algo]
    changes = SHARED | {f"{algo}.{name}": value for name, value in own.items()} | others | more
    return playlearn.train(game, algo=algo, steps=steps, out=out, set=changes, quiet=True)


def assert_whole(path):
    folder = RunFolder(path)
    files = folder.result, folder.baselines, folder.clip, folder.still, folder.samples, folder.times
    assert [file.name for file in files if not file.exists()] == []
    assert "data:image/webp" in folder.report.read_text("utf-8")
    assert list(read_skills(folder)) == ["easy", "medium", "hard"]
    for skill in read_skills(folder):
        playlearn.load(path, skill=skill)
    assert [*path.rglob("*.partial"), *path.rglob("snapshot-*")] == []


def outcome(path):
    """Of a finished run: the weights, replay, log and scores, and the policy that was kept."""
    assert_whole(path)
    kept = load_file(RunFolder(path).policy)
    return essence(read_result(RunFolder(path))), {name: kept[name].tobytes() for name in kept}
