import importlib.util
import json
import pickle
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
import safetensors.numpy
from numba import njit
from PIL import Image
from toy_games import ToySource

import playlearn
from playlearn.runs import storage

pytestmark = pytest.mark.usefixtures("toys")


@pytest.fixture
def run(command):
    status, out, err = command("train", "toy:catch", "--steps", 300)
    assert status == 0
    assert out.startswith("Score: ")
    assert out.endswith("playlearn watch runs/catch\n")
    assert "The agent sees objects" in err
    return Path("runs/catch")


def test_help_loads_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "playlearn", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, timeout=60)
    assert "train" in done.stdout
    assert " numpy\n" not in done.stderr


def test_list_shows_games_and_settings(command):
    assert all(word in command("list")[1] for word in ("pong", "Breakout", "dqn"))
    assert "dqn.n_step" in command("list", "--settings")[1]


def test_eval_prints_one_object_that_follows_the_seed(command, run):
    first, again, other = (
        json.loads(command("eval", run, "--episodes", 13, "--seed", seed, "--json")[1])
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert first["mean"] == pytest.approx(np.mean(first["scores"]))
    assert (first["lengths"], first["truncated"]) == ([110] * 13, 0)


def test_watch_records_a_whole_game_or_shows_it(command, run, monkeypatch):
    for name in ("my play.GIF", "-play.mp4"):
        assert command("watch", run, f"--video={name}")[0] == 0
    assert Image.open("my play.GIF").n_frames == 110
    assert imageio_ffmpeg.count_frames_and_secs(Path("-play.mp4").resolve())[0] == 110
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert command("watch", run, "--seconds", 0.2)[0] == 0
    monkeypatch.setenv("SDL_VIDEODRIVER", "none-such")
    status, _, err = command("watch", run)
    assert (status, "--video" in err) == (2, True)


@pytest.mark.parametrize("obs", ["objects", "pixels"])
def test_check_reports_baselines_and_saves_a_picture(command, obs):
    found = json.loads(command("check", "toy:catch", "--obs", obs, "--json")[1])
    assert all(found[name] for name in ("responds", "score_moves", "episodes_end", "repeats"))
    assert 1 < found["random"]["mean"] < 5
    assert found["idle"]["lengths"] == [110] * 10
    assert Image.open(found["picture"]).width > 1000


@pytest.mark.parametrize(
    ("quirk", "question"), [("deaf", "controls"), ("pointless", "score"), ("unseeded", "seed")]
)
def test_check_names_what_is_wrong(command, quirk, question):
    (line,) = (line for line in command("check", f"toy:{quirk}")[1].splitlines() if "NO." in line)
    assert question in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train pnog", "Did you mean 'pong'"),
        ("train breakout", "Did you mean 'atari:Breakout'"),
        ("train atari:Brekout", "Did you mean 'Breakout'"),
        ("trian pong", '"train"'),
        ("train pong --step 5", "--steps"),
        ("train pong --steps 0", "steps cannot be 0"),
        ("train pong --seconds nan", "seconds cannot be nan"),
        ("train pong --seed -1", "seed cannot be -1"),
        ("train pong --algo dq", "Did you mean 'dqn'"),
        ("train pong --obs pixel", "Did you mean 'pixels'"),
        ("train pong --set dqn.discont=0.9", "Did you mean 'dqn.discount'"),
        ("train pong --set batch=3", "'dqn.batch'"),
        ("train pong --set dqn.discount=-.5", "dqn.discount cannot be -0.5"),
        ("train pong --set dqn.discount", "KEY=VALUE"),
        ("train pong --set actions=['lefft']", "Did you mean 'left'"),
        ("train toy:catch --set dqn.replay=1e11", "GB of memory"),
        ("train toy:catch --set dqn.replay=100", "at least 128"),
        ("train toy:catch --set net.hidden=[8192,8192]", "the limit is"),
        ("check pong --picture nowhere/a.png", "Cannot write"),
        ("train .", "playlearn inspect"),
        ("train missing.toml", "no file"),
        ("resume nowhere", "not a run folder"),
        ("eval nowhere", "no run at nowhere"),
        ("watch nowhere --video a.avi", ".gif or .mp4"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(command, arguments, message):
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err
    assert not list(Path().iterdir())


def test_a_missing_extra_gives_the_install_command(command, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, _, err = command("train", "pong")
    assert (status, "pip install" in err) == (2, True)


def test_nowhere_to_keep_compiled_code_names_the_setting(command, monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    monkeypatch.setattr("playlearn.api.report", lambda *_, out: njit(cache=True)(lambda: 0))
    status, _, err = command("report", "run")
    assert (status, "NUMBA_CACHE_DIR" in err) == (2, True)


def test_a_run_is_never_overwritten(command, run):
    before = (run / "policy.safetensors").read_bytes()
    status, _, err = command("train", "toy:catch", "--out", run)
    assert (status, "already exists" in err) == (2, True)
    assert "runs/catch-2" in command("train", "toy:catch", "--steps", 1)[1]
    assert (run / "policy.safetensors").read_bytes() == before


def test_cut_off_foreign_and_newer_policies_are_refused(command, run, monkeypatch):
    policy = run / "policy.safetensors"
    whole = policy.read_bytes()
    with monkeypatch.context() as patch:
        loaded = playlearn.load(run).policy
        patch.setattr(storage, "FORMAT", 99)
        loaded.save(policy)
    foreign = safetensors.numpy.save({"weights": np.zeros(3)})
    for content in (policy.read_bytes(), whole[:-9], whole[:99], b"", pickle.dumps({}), foreign):
        policy.write_bytes(content)
        status, _, err = command("eval", run)
        assert (status, err.count("\n"), str(policy) in err) == (2, 1, True)


def test_a_changed_game_or_trained_setting_is_refused(command, run, monkeypatch):
    assert "fixed by training" in command("eval", run, "--set", "dqn.dueling=false")[2]
    monkeypatch.setattr(ToySource, "rules", {"side": 50})
    status, _, err = command("eval", run)
    assert (status, "side = 48" in err) == (2, True)


def test_a_player_refuses_the_wrong_observation(run):
    with pytest.raises(playlearn.UserError, match=r"uint8 \[48, 48, 3\]"):
        playlearn.load(run).act(np.zeros((48, 50, 3), np.uint8))


def test_training_works_from_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text(
        "import playlearn\nprint('once')\n"
        "few = ['copies=2', 'workers=2', 'eval.episodes=1', 'eval.final_episodes=1']\n"
        "playlearn.train('pong', steps=1, set=few)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, timeout=120)
    assert (done.returncode, done.stdout.split()) == (0, [b"once"])


def test_a_player_tries_every_action_when_nothing_changes(run):
    player, screen = playlearn.load(run), np.zeros((48, 48, 3), np.uint8)
    actions = [player.act(screen) for _ in range(600)]
    assert set(actions) == {0, 1, 2}
    player.reset()
    assert [player.act(screen) for _ in range(600)] == actions
