"""Gymnasium games: every kind of space, functions, workers, and environments that misbehave."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
import tomllib

import gymnasium
import numpy as np
import pygame
import pytest
from gym_games import ACTIONS, OBSERVATIONS, Match, play
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation
from test_resume import before_call, essence
from test_training import metrics, weights

import playlearn
from playlearn.adapters.gym import copy as gym_copy
from playlearn.adapters.gym.spaces import Actions, Observations
from playlearn.agents.contract import Agent
from playlearn.runs import judge, planning, trainer

MATCH = "gym:gym_games:Match-v0"
SMALL = {"ppo.steps": 256, "ppo.rate": 0.003, "ppo.discount": 0.1, "eval.periodic": False}


@pytest.mark.parametrize(
    ("sees", "plays"),
    [
        *((sees, "discrete") for sees in OBSERVATIONS),
        *(("vector", plays) for plays in ACTIONS),
        ("screen", "box"),
    ],
)
def test_every_space_is_learnt_and_played_in_the_games_own_terms(tmp_path, sees, plays):
    options = {"game.sees": sees, "game.plays": plays}
    # Under wide noise that the bounds clip, the best mean lies beyond the right action.
    changes = SMALL | options | {"ppo.spread": 0.2}
    run = playlearn.train(MATCH, algo="ppo", steps=4000, out=tmp_path, set=changes)
    assert run.score > -0.4
    assert play(playlearn.load(run), playlearn.make(MATCH, set=options)) > -0.4
    assert playlearn.evaluate(run).mean > -0.4


def test_dials_reach_lopsided_bounds_exactly():
    actions = Actions.of(ACTIONS["box"][0])
    assert [actions.to_game(each).tolist() for each in ([-1, 1], [1, -1], [0, 0.5])] == [
        [0, 10],
        [1, -30],
        [0.5, 0],
    ]


@pytest.mark.parametrize(
    ("game", "algo", "target", "steps"),
    [
        ("CartPole-v1", "ppo", 475, 30_000),
        ("CartPole-v1", "dqn", 475, 60_000),
        ("CartPole-v1", "reinforce", 200, 100_000),
        ("Pendulum-v1", "td3", -250, 20_000),
        ("Pendulum-v1", "ddpg", -250, 20_000),
    ],
)
def test_classic_tasks_reach_a_target_within_a_step_budget(tmp_path, game, algo, target, steps):
    run = playlearn.train(f"gym:{game}", algo=algo, target=target, out=tmp_path)
    assert run.reached_target
    assert run.env_steps <= steps
    assert run.score >= target


@pytest.mark.parametrize(
    ("game", "algo"),
    [
        *(("gym:CartPole-v1", algo) for algo in ("dqn", "ppo", "reinforce")),
        *(("gym:Pendulum-v1", algo) for algo in ("ppo", "ddpg", "td3")),
        ("asteroids", "ppo"),
        ("platformer", "dqn"),
    ],
)
def test_each_algorithm_resumes_exactly(tmp_path, monkeypatch, game, algo):
    # A signal is heeded at the next report.
    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 0)
    changes = {"copies": 8, "ppo.steps": 300, "ddpg.noise": "ou", "eval.final_episodes": 2}

    def train(name):
        return playlearn.train(
            game, algo=algo, steps=6000, out=tmp_path / name, set=changes, quiet=True
        )

    unbroken = train("a")
    for number, go_on in (333, lambda: train("b")), (201, lambda: playlearn.resume(tmp_path / "b")):
        with monkeypatch.context() as patch:
            before_call(patch, Agent, "observe", number, lambda: signal.raise_signal(signal.SIGINT))
            with pytest.raises(KeyboardInterrupt):
                go_on()
    assert essence(playlearn.resume(tmp_path / "b")) == essence(unbroken)


def test_a_function_is_a_game_that_must_be_passed_again(tmp_path, monkeypatch):
    def build():
        return Match(plays="box")

    with monkeypatch.context() as patch:
        before_call(patch, Agent, "observe", 9, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt, match=r"playlearn.resume\(.*game="):
            playlearn.train(build, steps=1500, out=tmp_path)
    for call in playlearn.resume, playlearn.evaluate:
        with pytest.raises(playlearn.UserError, match="Pass the function again"):
            call(tmp_path)
    with pytest.raises(playlearn.UserError, match="whose action space is not"):
        playlearn.resume(tmp_path, game=Match)
    assert playlearn.resume(tmp_path, game=build).env_steps == 1504
    assert playlearn.evaluate(tmp_path, game=build, episodes=3).lengths == [5, 5, 5]


def test_a_slow_game_goes_to_workers_and_gives_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "core_count", lambda: 2)
    lock = threading.Lock()

    def train(name, build):
        run = playlearn.train(build, steps=600, out=tmp_path / name, set=SMALL)
        return tomllib.loads((run.path / "config.toml").read_text())["workers"], weights(run)

    apart = train("a", lambda: Match(fault="slow"))
    # A function that cannot travel stays in this process.
    together = train("b", lambda: lock and Match(fault="slow"))
    assert (apart[0], together[0], apart[1] == together[1]) == (1, 0, True)


def test_a_module_in_the_current_folder_works_from_the_command_line(tmp_path):
    source = "import gymnasium; gymnasium.register('Mine-v0', 'gym_games:Match')"
    (tmp_path / "mine.py").write_text(f"import sys; sys.path += {sys.path!r}\n{source}")
    script = """
        from playlearn.cli import main
        main("train gym:mine:mine-v0 --steps 500 --out run --set workers=1".split())
        main("eval run --json --episodes 2".split())
    """
    line = [sys.executable, "-P", "-c", textwrap.dedent(script)]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert json.loads(done.stdout.splitlines()[-1])["lengths"] == [5, 5], done.stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("nan obs", "observation had the value nan at step 3 of"),
        ("infinite reward", "reward had the value inf at step 3 of"),
        ("short obs", "step 3 of .* did not fit its space"),
        ("raises", r"step 3 of .* KeyError: 'no such tile' \(.*gym_games.py:\d+\)"),
    ],
)
def test_a_fault_in_mid_run_is_named_and_the_checkpoint_survives(command, fault, message):
    with pytest.raises(playlearn.RunError, match=f"(?s){message}.*after 832 steps.*intact"):
        playlearn.train(lambda: Match(fault=fault, after=52), out="run", set={"workers": 0})
    assert command("eval", "run", "--game", MATCH)[0] == 0


def with_spaces(**replaced):
    def build():
        env = Match()
        vars(env).update(replaced)
        return env

    return build


class NoSeed(Match):
    def reset(self):
        return np.zeros(2)


class OldGym:
    def step(self, action):
        return 0, 0, False, {}


SHARED = Match()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("gym:Pendulum-v1", {"algo": "dqn"}, "Use --algo ppo, reinforce, ddpg or td3"),
        ("gym:CartPole-v1", {"algo": "td3"}, "Use --algo dqn, ppo or reinforce"),
        (lambda: Match(plays="multi-binary"), {"algo": "dqn"}, "Use --algo ppo or reinforce"),
        (with_spaces(action_space=spaces.Box(0, np.inf, (1,))), {}, "unbounded"),
        (with_spaces(action_space=spaces.Dict(a=spaces.Discrete(2))), {}, "cannot play"),
        (with_spaces(action_space=spaces.Discrete(10**9)), {}, "30,000 actions"),
        (with_spaces(observation_space=spaces.Dict(a=spaces.Text(5))), {}, "has a Text"),
        (with_spaces(observation_space=spaces.Discrete(10**12)), {}, "2,000,000"),
        (MATCH, {"set": {"game.fault": "four values"}}, "old Gym API: step returns four"),
        (lambda: Match(fault="four values"), {}, "old Gym API: step returns four"),
        (lambda: Match(fault="bare reset"), {}, "old Gym API: reset returns no info"),
        (NoSeed, {}, "old Gym API: reset takes no seed"),
        (OldGym, {}, "old Gym API: it is not a gymnasium.Env"),
        (lambda: SHARED, {}, "same environment twice"),
        (SHARED, {}, "lambda: MyEnv"),
        (lambda: None, {}, "must return one gymnasium.Env"),
        (lambda: 1 / 0, {}, "ZeroDivisionError"),
        (MATCH, {"set": {"game.colour": 1}}, "colour"),
        (MATCH, {"obs": "pixels"}, "draws nothing"),
        ("gym:CartPol-v1", {}, "Did you mean 'CartPole-v1'"),
        ("CartPole-v1", {}, "Did you mean 'gym:CartPole-v1'"),
        ("gym:absent_module:Game-v0", {}, "Cannot import absent_module"),
    ],
)
def test_mistakes_are_refused_before_a_run_folder_is_made(tmp_path, game, options, message):
    with pytest.raises(playlearn.UserError, match=message):
        playlearn.train(game, steps=100, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_a_game_with_no_end_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(gym_copy, "STEP_LIMIT", 3)
    scores = playlearn.train(Match, steps=50, out=tmp_path).scores
    assert (scores.lengths, scores.truncated) == ([3] * 10, 1)


def test_a_player_refuses_another_games_observation(tmp_path):
    player = playlearn.load(playlearn.train(MATCH, steps=50, out=tmp_path))
    for wrong in np.zeros(3), [0, np.nan], {"a": 1}:
        with pytest.raises(playlearn.UserError, match="game it was trained on"):
            player.act(wrong)


def test_check_and_watch_draw_a_game_that_is_learnt_from_features(command):
    status, out, _ = command("check", "gym:Pendulum-v1", "--json")
    found = json.loads(out)
    assert (status, found["responds"], found["repeats"], found["obs"]) == (
        0,
        True,
        True,
        "features",
    )
    assert found["idle"]["lengths"] == [200] * 10
    command("train", "gym:CartPole-v1", "--steps", 100, "--out", "run")
    assert command("watch", "run", "--video", "a.gif", "--seconds", 0.2)[0] == 0
    assert isinstance(
        playlearn.make("gym:CartPole-v1").unwrapped, gymnasium.envs.classic_control.CartPoleEnv
    )


def test_luck_does_not_reach_a_target_that_no_policy_can(tmp_path):
    for seed in range(2):
        out = tmp_path / str(seed)
        run = playlearn.train("gym:Blackjack-v1", steps=8_000, target=0.35, seed=seed, out=out)
        assert not run.reached_target


def test_a_player_that_stands_still_does_not_hold_up_training(tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "_LEAST_STEPS", 100)
    monkeypatch.setattr(gym_copy, "STEP_LIMIT", 3000)
    few = {"eval.episodes": 1, "eval.final_episodes": 1}
    run = playlearn.train("gym:CliffWalking-v1", steps=512, out=tmp_path, set=few)
    assert (metrics(run)[-1]["lengths"], run.scores.lengths) == ([160], [3000])


@pytest.mark.parametrize(
    ("shape", "dtype", "high", "picture"),
    [
        ((4, 30, 24, 3), np.uint8, 255, (12, 30, 24)),
        ((30, 24, 3), np.float32, 255, (3, 30, 24)),
        ((24, 30), np.uint8, 4, (1, 24, 30)),
        ((7, 7, 3), np.uint8, 255, None),
        ((30, 30), np.float32, np.inf, None),
    ],
)
def test_pictures_are_recognised_and_scaled_by_their_bounds(shape, dtype, high, picture):
    space = Observations.of(spaces.Box(0, high, shape, dtype))
    assert (space.features.picture, space.is_screen) == (picture, False)
    if picture:
        obs = np.zeros(shape, dtype)
        obs[(*[0] * (len(shape) == 4), 2, 5)] = high
        assert space.to_features(obs).reshape(picture)[0, 2, 5] == 255


def test_a_picture_among_features_gets_a_replay_that_fits(tmp_path):
    def build():
        view, env = spaces.Box(0, 255, (96, 96, 3), np.uint8), Match(plays="box")
        space = spaces.Dict(view=view, rest=env.observation_space)
        blank = np.zeros(view.shape, np.uint8)
        return TransformObservation(env, lambda obs: {"view": blank, "rest": obs}, space)

    config = playlearn.load(playlearn.train(build, steps=32, out=tmp_path)).policy.config
    assert (config.td3.replay < 20_000, config.net.hidden) == (True, (256,))


def test_options_come_back_exactly_or_are_refused(tmp_path):
    given, options = [], {"a": None, "b": (1, {2: "3"}), "c": np.inf, "d": "7", "e": {}}

    def build(**options):
        given.append(options)
        return Match()

    run = playlearn.train(build, steps=32, out=tmp_path, set={"game": options, "workers": 0})
    assert tomllib.loads((tmp_path / "config.toml").read_text())["game"]["options"]["a"] == "None"
    playlearn.evaluate(run, game=lambda **options: build(**options))
    assert given[-1] == options
    with pytest.raises(playlearn.UserError, match=r"cannot record game\.a"):
        playlearn.train(build, set={"game.a": print})


def test_filming_keeps_off_the_desktop_and_leaves_it_as_it_was(tmp_path, monkeypatch):
    drivers = set()

    class Loud(gymnasium.Wrapper):
        def render(self):
            pygame.init()
            drivers.add((pygame.display.get_driver(), pygame.mixer.get_driver()))
            return super().render()

        def close(self):
            pass

    def build():
        return Loud(gymnasium.make("CartPole-v1", render_mode="rgb_array"))

    pygame.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    monkeypatch.delenv("SDL_AUDIODRIVER", raising=False)
    run = playlearn.train(build, steps=100, out=tmp_path / "run", set={"workers": 0})
    playlearn.watch(run, game=build, video=tmp_path / "clip.gif", seconds=0.1)
    assert drivers == {("dummy", "dummy")}
    assert (pygame.display.get_init(), pygame.mixer.get_init()) == (False, None)
    assert (os.environ["SDL_VIDEODRIVER"], os.environ.get("SDL_AUDIODRIVER")) == ("offscreen", None)


def test_an_environment_seen_as_pixels_keeps_its_own_actions(tmp_path):
    small = {"copies": 1, "eval.episodes": 1, "eval.final_episodes": 1, "game.max_episode_steps": 3}
    env = playlearn.make("gym:Pendulum-v1", obs="pixels")
    run = playlearn.train("gym:Pendulum-v1", obs="pixels", steps=2, out=tmp_path, set=small)
    assert env.action_space.high == 2
    assert env.step(playlearn.load(run).act(env.reset(seed=0)[0]))[0].shape == (500, 500, 3)
    for space, right in ACTIONS.values():
        actions = Actions.of(space)
        assert actions.to_game(actions.from_game(right[0]).tolist()) == pytest.approx(
            np.array(right[0])
        )
