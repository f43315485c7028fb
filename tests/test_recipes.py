"""Recipes keep their originals' inputs and networks, and users can write their own."""

import re
import tomllib
from pathlib import Path

import gymnasium
import nbclient
import nbformat
import numpy as np
import pytest
from gym_games import Match
from test_training import metrics

import playlearn
from playlearn.core.controls import Controls
from playlearn.runs.layers import layer_settings
from playlearn.show.displays import Window

FEW = {
    "copies": 2,
    "workers": 0,
    "eval.episodes": 1,
    "eval.final_episodes": 1,
    "eval.periodic": False,
}


def parameters(run):
    weights = playlearn.load(run).policy.weights
    return sum(array.size for name, array in weights.items() if name.startswith("network"))


@pytest.mark.parametrize(
    ("game", "recipe", "count"),
    [
        ("asteroids", "asteroids-dqn", 41_223),
        ("platformer", "platformer-dqn", 537_092),
        ("platformer", "platformer-pixels", 4_112 + 8_224 + 663_808 + 512 + 1_028),
        ("pong", "pong-ppo", 288 + 2_320 + 332_032 + 257),
    ],
)
def test_each_network_has_its_originals_parameters(tmp_path, game, recipe, count):
    assert (
        parameters(playlearn.train(game, recipe=recipe, steps=50, out=tmp_path, set=FEW)) == count
    )


def test_pong_reinforce_sees_the_scripts_input_prints_each_game_and_renders(command, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []
    monkeypatch.setattr(Window, "show", lambda _, screen: shown.append(screen.shape))
    changes = [f"{name}={value}" for name, value in FEW.items()]
    status, _, error = command(
        "train",
        "pong",
        "--recipe",
        "pong-reinforce",
        "--steps",
        2600,
        "--render",
        "--set",
        *changes,
    )
    (first, _), (second, mean) = re.findall(r"Game \d: (\S+), running mean (\S+)", error)[:2]
    assert float(mean) == pytest.approx(0.99 * float(first) + 0.01 * float(second))
    assert (status, shown[0], parameters("runs/pong")) == (0, (210, 160, 3), 6400 * 200 + 200)

    env, player, last = gymnasium.make("ale_py:ALE/Pong-v5"), playlearn.load("runs/pong"), None
    frame, _ = env.reset(seed=0)
    for _ in range(40):
        lit = ~np.isin(frame[35:195:2, ::2, 0], (144, 109)) * 1
        action = player.act(frame)
        assert action in (2, 3)
        seen = player._pilot.senses.obs[0, 0] / 127
        assert np.array_equal(seen, lit - (lit if last is None else last))
        last, frame = lit, env.step(action)[0]


def test_trials_stop_at_the_first_target_network_that_survives(tmp_path):
    changes = {"game.step_limit": 5, "dqn.warmup": 100, "eval.trials_from": 400, "net.hidden": [8]}
    run = playlearn.train("platformer", recipe="platformer-dqn", out=tmp_path, set=changes)
    *_, last = (line for line in metrics(run) if line["kind"] == "training")
    assert (run.reached_target, last["updates"], run.env_steps < 500) == (True, 20, True)


def test_a_file_of_ones_own_lies_between_the_preset_and_the_command(command):
    text = 'steps = 99\r\nseed = 4\r\ngame.step_limit = 6\r\n["with ppo"]\r\nppo.clip = 0.3\r\n'
    Path("My recipe.TOML").write_text(text + '["with dqn"]\r\ncopies = 3\r\n', "utf-8-sig")
    assert command("train", "platformer", "--recipe", "My recipe.TOML", "--seed", 5)[0] == 0
    config = tomllib.loads(Path("runs/platformer/config.toml").read_text())
    assert (config["steps"], config["seed"], config["ppo"]["clip"]) == (99, 5, 0.3)
    assert (config["game"]["options"], config["copies"] > 3) == ({"step_limit": "6"}, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = ", "not valid TOML"),
        ("ppo.clipp = 1", "Did you mean 'ppo.clip'"),
        ("ppo.clip = -1", "ppo.clip cannot be -1"),
        ('"with ppp".steps = 1', "Unknown condition 'ppp'"),
        ("# " + "x" * 200_000, "over 100,000 bytes"),
        (None, "Cannot read the recipe"),
    ],
    ids=range(6),
)
def test_a_bad_recipe_gets_one_message(command, text, message):
    if text:
        Path("mine.toml").write_text(text)
    status, _, error = command("train", "platformer", "--recipe", "mine.toml")
    assert (status, message in error, Path("runs").exists()) == (2, True, False)
    assert "Did you mean 'pong-ppo'" in command("train", "pong", "--recipe", "pong_ppo")[2]


def test_a_budget_on_the_clock_replaces_an_earlier_one_in_steps():
    def budget(*layers):
        settings = layer_settings("objects", Controls((2,)), *layers)
        return settings.steps, settings.seconds

    assert budget({"steps": 5}, {"seconds": 9}) == (None, 9)
    assert budget({"seconds": 9}, {"steps": 5}) == (5, None)
    assert budget({"seconds": 9, "steps": 5}) == (5, 9)


def test_the_pong_notebook_runs_and_shows_play_before_and_after(tmp_path):
    notebook = nbformat.read(Path(__file__).parent.parent / "examples" / "pong_ppo.ipynb", 4)
    (budget,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    budget.source = f"steps, clip_seconds, changes = 300, 1, {FEW}"
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/gif" in output.get("data", ()) for output in outputs) == 2


def test_vision_settings_for_pixels_count_where_the_survey_picks_pixels(tmp_path):
    changes = {"with pixels": {"vision.stack": 2}, "game.sees": "screen"}
    run = playlearn.train(lambda **options: Match(**options), steps=32, out=tmp_path, set=changes)
    assert playlearn.load(run).policy.sight.describe() == "pixels (2 x 28 x 24)"
