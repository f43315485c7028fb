"""Exported files, run by ONNX Runtime alone, against the players that they came from."""

import json
import re
import subprocess
import sys
from pathlib import Path

import gym_games
import numpy as np
import onnxruntime
import pytest
import torch
from toy_games import Catch

import playlearn
from playlearn.core.errors import RunError, UserError
from playlearn.runs.exhibits import read_samples
from playlearn.runs.export import comparison, export_policy
from playlearn.runs.export.graph import Graph
from playlearn.runs.folder import RunFolder

ROOT = Path(__file__).parent.parent
QUICK = {"report": False, "eval.periodic": False, "eval.final_episodes": 1, "workers": 0}
SMALL = {"net.hidden": [16], "net.convolutions": [[4, 4, 4]], "precision": "float32"}


def train(folder, game, algo, changes, steps=1200, **options):
    changes = QUICK | SMALL | changes
    playlearn.train(game, algo=algo, steps=steps, out=folder, set=changes, quiet=True, **options)
    return folder


def exported(run):
    file = run / "player.onnx"
    printed = playlearn.export(run, file)
    session = onnxruntime.InferenceSession(file)
    assert printed.endswith(session.get_modelmeta().custom_metadata_map["description"])
    for role, ends in (("Input", session.get_inputs()), ("Output", session.get_outputs())):
        for end in ends:
            dtype = end.type[len("tensor(") : -1].replace("float", "float32")
            assert f"{role} {end.name!r}: {dtype} [{', '.join(map(str, end.shape))}]" in printed
    assert b"graph.py" not in file.read_bytes()
    return session, printed


def act(session, observation):
    return session.run(["action"], {"observation": observation[None]})[0][0]


def flat_dict(obs):
    switches, (two, three) = obs["more"]
    return np.float32([*switches, *np.eye(2)[two], *np.eye(3)[three], *obs["view"].ravel()])


@pytest.mark.parametrize(
    ("algo", "sees", "plays", "build", "says"),
    [
        ("td3", "vector", "box", np.float32, "from [0.0, -30.0] to [1.0, 10.0]"),
        ("ppo", "stack", "box", lambda obs: np.uint8(255 * obs).ravel(), "times 255"),
        ("dqn", "discrete", "discrete", lambda obs: np.eye(3, dtype="f")[obs - 5], "over 5 to 7"),
        ("ppo", "dict", "multi-discrete", flat_dict, "2 to 6: observation['more'][1], one-hot"),
        ("reinforce", "vector", "multi-binary", np.float32, "0 to 1, 0 to 1, 0 to 1"),
    ],
)
def test_a_file_gives_an_environments_own_actions(tmp_path, algo, sees, plays, build, says):
    run = train(tmp_path, "gym:gym_games:Match-v0", algo, {"game.sees": sees, "game.plays": plays})
    (session, printed), player = exported(run), playlearn.load(run)
    assert says in printed
    env = gym_games.Match(sees, plays)
    for seed in range(6):
        obs, _ = env.reset(seed=seed)
        action = act(session, build(obs))
        assert action.shape == env.action_space.shape
        assert np.allclose(action, player.act(obs), atol=1e-3)


def screens():
    game = Catch()
    game.reset(0)
    for action in np.random.default_rng(0).integers(3, size=40):
        yield game.screen()
        game.step(action)


def test_the_manual_builds_the_input_of_a_player_of_pixels(toys, tmp_path):
    changes = {"vision.size": [20, 14], "actions": ["right", "left"]}
    run = train(tmp_path, "toy:catch", "dqn", changes, obs="pixels")
    (session, printed), player = exported(run), playlearn.load(run)
    assert "2 right, 1 left" in printed
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["actions"]) == ["stay", "left", "right"]
    manual = {"np": np}
    exec(re.search(r"(def frame_of.*?)```", (ROOT / "docs/export.md").read_text(), re.S)[1], manual)
    frames = []
    for screen in screens():
        frames = manual["stacked"](frames, manual["frame_of"](screen, 20, 14), 4)
        assert act(session, np.stack(frames)) == player.act(screen)
        assert np.array_equal(frames, player._pilot.senses.obs[0])


SPARSE = {"net.sparse": True, "net.convolutions": [], "vision.difference": True}
ATTENTION = {"net.encoder": "attention", "net.attention_width": 8, "vision.table_rows": 6}


@pytest.mark.parametrize(
    ("algo", "obs", "changes"),
    [("dqn", "objects", {}), ("reinforce", "pixels", SPARSE), ("ppo", "objects", ATTENTION)],
    ids=["slots", "sparse", "attention"],
)
def test_a_file_rates_actions_as_its_encoder_does(toys, tmp_path, algo, obs, changes):
    run = train(tmp_path, "toy:catch", algo, changes | {"vision.size": [24, 24]}, obs=obs)
    (session, _), graph = exported(run), Graph(playlearn.load(run).policy)
    samples = read_samples(RunFolder(run))
    # Shuffled tables have gaps and repeated categories, and the last is empty.
    if changes is ATTENTION:
        rows = np.random.default_rng(0).permutation(samples.reshape(-1, 10))
        samples = np.concatenate([rows.reshape(samples.shape), 0 * samples[:1]])
    (ratings,) = session.run(["ratings"], {"observation": graph.as_input(samples)})
    assert np.allclose(ratings, graph.ratings(torch.from_numpy(samples)).detach(), atol=1e-5)


def test_an_aiming_player_takes_any_number_of_offers(tmp_path):
    changes = {"aim.offers": 8, "aim.offers_in_play": 16, "copies": 2}
    run = train(tmp_path, "slingshot", "aim", changes, steps=20)
    (session, _), policy = exported(run), playlearn.load(run).policy
    rows = np.random.default_rng(0).integers(-99, 99, (30, session.get_inputs()[0].shape[2]), "i1")
    assert act(session, rows) == policy.choose(rows[None], None)[0]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    run = train(tmp_path_factory.mktemp("run"), "gym:gym_games:Match-v0", "ppo", {}, steps=2000)
    return playlearn.load(run).policy, read_samples(RunFolder(run))


def test_a_file_that_plays_differently_is_not_written(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(Graph, "as_input", lambda self, obs: obs[::-1, 0].copy())
    with pytest.raises(RunError, match="another action than the player"):
        export_policy(*trained, tmp_path / "player.onnx")
    assert not list(tmp_path.iterdir())


def test_only_options_that_tie_may_be_swapped(trained, monkeypatch):
    policy, samples = trained
    graph = Graph(policy)
    monkeypatch.setattr(graph.strategy, "forward", lambda obs: torch.zeros(3, dtype=torch.long))
    monkeypatch.setattr(graph, "ratings", lambda obs: torch.tensor([[1, 1 - 1e-6, 0.99]] * 3))
    found = np.array([-1, 0, 1])
    assert comparison._choices_agree(graph, samples[:3], found).tolist() == [True, True, False]


def test_mistakes_are_named(trained, tmp_path, monkeypatch):
    policy, samples = trained
    with pytest.raises(UserError, match=r"ends in \.onnx"):
        export_policy(policy, samples, tmp_path / "policy.safetensors")
    with pytest.raises(UserError, match="no folder"):
        export_policy(policy, samples, tmp_path / "missing/player.onnx")
    with pytest.raises(UserError, match="another run's"):
        export_policy(policy, samples[..., :1], tmp_path / "player.onnx")
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    with pytest.raises(UserError, match=r"extra \[onnx\]"):
        export_policy(policy, samples, tmp_path / "player.onnx")


# Holds the up key for 600 frames, without the wait between them and without playlearn.
HEADLESS = """
import collections, itertools, runpy, sys, types, pygame
sys.modules["playlearn"] = sys.modules["torch"] = None
frames = itertools.count()
pygame.time.Clock = lambda: types.SimpleNamespace(tick=lambda rate: None)
pygame.event.get = lambda: [pygame.Event(pygame.QUIT)] * (next(frames) == 600)
pygame.key.get_pressed = lambda: collections.defaultdict(bool, {pygame.K_UP: True})
runpy.run_path("play.py", run_name="__main__")
"""


def test_the_duel_is_played_against_an_exported_opponent(command, tmp_path, monkeypatch):
    duel = ROOT / "examples/duel"
    monkeypatch.syspath_prepend(duel)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    run = train(tmp_path / "run", "gym:practice:Duel-v0", "ppo", {"report": True}, steps=3000)
    status, printed, _ = command("export", run, "--skill", "easy", "--out", "easy.onnx")
    assert (status, "float32 [batch, 6]" in printed) == (0, True)
    arguments = [sys.executable, "-c", HEADLESS, tmp_path / "easy.onnx"]
    played = subprocess.check_output(arguments, cwd=duel, text=True)
    assert sum(map(int, re.search(r"You (\d+), the opponent (\d+)", played).groups())) > 0
