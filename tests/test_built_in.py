"""The built-in games through every interface: make, train, eval, watch and play."""

import itertools
import json
import os

import gymnasium
import numpy as np
import pytest
from gym_games import play
from gymnasium.utils.env_checker import check_env
from PIL import Image

import playlearn
from playlearn.adapters.builtin import Fleet
from playlearn.adapters.contract import Needs
from playlearn.adapters.registry import find_game
from playlearn.show.displays import Window
from playlearn.show.play import action_named

GAMES = ["asteroids", "platformer"]
SHAPES = {"objects": (512, 7), "pixels": (84, 84, 3)}


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("obs", ["features", "objects", "pixels"])
def test_every_observation_passes_gymnasiums_checks_and_suits_its_player(tmp_path, game, obs):
    env = playlearn.make(game, obs=obs, render_mode="rgb_array")
    check_env(env)
    assert env.observation_space.shape == SHAPES.get(obs, (28 if game == "asteroids" else 18,))
    assert env.render().shape[1] in (504, 600)
    few = {"copies": 4, "eval.episodes": 1, "eval.final_episodes": 1}
    run = playlearn.train(game, obs=obs, steps=100, out=tmp_path, set=few)
    assert env.action_space.contains(playlearn.load(run).act(env.reset(seed=0)[0]))


def test_gymnasium_knows_them_and_passes_options():
    assert gymnasium.make("playlearn/Asteroids-v0").observation_space.shape == (84, 84, 3)
    hard = gymnasium.make("playlearn.envs:playlearn/Platformer-v0", difficulty="hard")
    assert hard.reset(seed=0)[0].shape == (45,)


def test_a_game_restarts_in_the_step_that_ends_it_and_resting_copies_wait():
    source = find_game("platformer", {"idle_frames": 0, "step_limit": 3})
    fleet = Fleet(source, Needs(features=True), copies=2)
    start = fleet.reset(np.random.SeedSequence(0)).copy()
    for _ in range(3):
        fleet.send(np.array([1, 1]), playing=np.array([True, False]))
        step = fleet.receive()
    assert (step.truncated.tolist(), step.won.tolist()) == ([True, False], [True, False])
    assert (step.reward.tolist(), step.final_obs[0, 0]) == ([0.1, 0], start[0, 0] + 18)
    assert np.array_equal(step.obs, start)


@pytest.mark.parametrize("action", [-1, 4, 2**40, 1.5, [1], "left", None])
def test_an_action_outside_the_space_is_refused(action):
    env = playlearn.make("platformer")
    env.reset(seed=0)
    with pytest.raises(playlearn.UserError, match=r"(?i)action"):
        env.step(action)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("game.dificulty=hard", "Did you mean 'game.difficulty'"),
        ("game.difficulty=easy", "Choose from: normal, hard"),
        ("game.step_limit=0", "game.step_limit cannot be 0"),
        ("game.idle_frames=1e99", "game.idle_frames cannot be"),
    ],
)
def test_a_bad_option_is_refused(command, change, message):
    for arguments in ("train", "check", "eval", "watch", "play"):
        status, _, error = command(arguments, "platformer", "--set", change)
        assert (status, message in error) == (2, True), error


def test_the_platformer_is_survived_within_a_step_budget(command):
    assert command("train", "platformer", "--steps", 800_000, "--out", "run")[0] == 0
    assert json.loads(command("eval", "run", "--json")[1])["win_rate"] >= 0.9
    hard = json.loads(command("eval", "run", "--json", "--set", "game.difficulty=hard")[1])
    assert hard["win_rate"] < 0.5


def test_a_player_takes_the_features_of_the_other_difficulty(tmp_path):
    hard = {"game.difficulty": "hard"}
    row, _ = playlearn.make("platformer", set=hard).reset(seed=0)
    player = playlearn.load("platformer")
    assert player.act(row) == player.act(row[:18])
    with pytest.raises(playlearn.UserError, match="18 numbers"):
        player.act(row[:28])
    player = playlearn.load(playlearn.train("platformer", steps=100, out=tmp_path, set=hard))
    assert player.act(row[:18]) == player.act(row * (np.arange(45) < 18))


def test_the_options_of_training_are_those_of_evaluation(tmp_path):
    run = playlearn.train("platformer", steps=100, out=tmp_path, set={"game.step_limit": 7})
    assert playlearn.evaluate(run, episodes=2).lengths == [7, 7]
    assert playlearn.evaluate(run, episodes=2, set={"game.step_limit": 9}).lengths == [9, 9]


@pytest.mark.parametrize(("game", "least"), [("asteroids", 250), ("platformer", 200), ("pong", 15)])
def test_the_shipped_players_play_well_with_no_training(command, game, least):
    os.mkdir(game)  # noqa: PTH102
    assert play(playlearn.load(game), playlearn.make(game), games=1 + 2 * (game != "pong")) >= least
    assert command("watch", game, "--video", "clip.gif", "--seconds", 0.4)[0] == 0
    assert 5 <= Image.open("clip.gif").n_frames <= 12


@pytest.mark.parametrize(
    "arguments", [("play", "asteroids"), ("watch", "asteroids"), ("train", "asteroids", "--render")]
)
def test_no_display_points_to_video(command, monkeypatch, arguments):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER":
        monkeypatch.delenv(name, raising=False)
    status, _, error = command(*arguments)
    assert (status, "--video" in error) == (2, True)


@pytest.mark.parametrize(
    ("game", "keys", "score"),
    [("platformer", set(), "26.2"), ("platformer", {"left"}, "3"), ("gym:CartPole-v1", {"1"}, "")],
)
def test_a_person_plays_until_the_window_closes(command, monkeypatch, game, keys, score):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frames = itertools.count()
    monkeypatch.setattr(Window, "held", lambda _: keys)
    monkeypatch.setattr(Window, "show", lambda window, *_: next(frames) < 400 or window.close())
    options = ["--set", "game.idle_frames=0"] if score else []
    status, out, _ = command("play", game, "--seed", 0, *options)
    assert (status, out.splitlines()[1].startswith(f"Score: {score}")) == (0, True), out


def test_a_person_plays_a_script_from_its_workdir(command, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    (tmp_path / "code").mkdir()
    (tmp_path / "code/main.py").write_text("open('here', 'w').close()")
    (tmp_path / "game.toml").write_text("script='code/main.py'\nworkdir='.'\nkeys=['a']\nscore='0'")
    assert (command("play", "game.toml")[0], (tmp_path / "here").exists()) == (0, True)


def test_keys_pick_the_atari_action_that_they_spell():
    names = ("noop", "fire", "up", "right", "upright", "rightfire")
    held = [set(), {"space"}, {"up", "right"}, {"left"}, {"up", "space"}, {"right", "space"}]
    assert [action_named(keys, names) for keys in held] == [0, 1, 4, 0, 1, 5]
