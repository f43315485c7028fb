import contextlib

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from toy_games import Catch, ToySource

import playlearn
from playlearn.adapters import atari
from playlearn.adapters.batch import Batch, NotRepeatableError
from playlearn.adapters.contract import Needs
from playlearn.adapters.nursery import ScriptWorker
from playlearn.adapters.registry import find_game
from playlearn.adapters.worker import Worker
from playlearn.core.errors import RunError, UserError


def trace(game, steps, seed=0):
    rng = np.random.default_rng(seed)
    played = (
        game.step(rng.integers(game.spec.controls.count, size=game.copies)) for _ in range(steps)
    )
    return [(s.obs.tobytes(), s.reward.tolist(), s.ended.tolist()) for s in played]


@pytest.mark.parametrize("name", ["toy:catch", "atari:Breakout"])
def test_a_seed_gives_the_same_play_with_any_number_of_workers(toys, name):
    traces = []
    for workers, seed in ((0, 0), (2, 0), (0, 1)):
        with Batch(find_game(name), Needs(), copies=3, workers=workers) as game:
            game.reset(np.random.SeedSequence(seed))
            traces.append(trace(game, 250))
    assert traces[0] == traces[1] != traces[2]
    assert any(any(ended) for _, _, ended in traces[0])


def test_an_episode_restarts_in_the_same_step_and_keeps_its_last_screen():
    twin = Catch()
    twin.reset(5)
    with Batch(ToySource("catch"), Needs(), copies=3) as game:
        first = game.start([5, 6, 7]).copy()
        for _ in range(110):
            game.send(np.array([1, 0, 2]), playing=np.array([True, False, True]))
            outcome, step = twin.step(1), game.receive()
            assert step.terminated.tolist() == [outcome.terminated, False, outcome.terminated]
        assert outcome.terminated
        assert np.array_equal(step.final_obs[0], twin.screen())
        assert np.array_equal(step.obs[0, -3:], first[0, -3:])
        assert np.array_equal(step.obs[1], first[1])
        assert not np.array_equal(step.obs[0], step.obs[2])


@pytest.mark.parametrize("name", ["toy:catch", "atari:Assault"])
def test_a_restored_game_continues_exactly(toys, name):
    source = find_game(name)
    with Batch(source, Needs(), copies=2) as game, Batch(source, Needs(), copies=2) as restored:
        game.reset(np.random.SeedSequence(0))
        trace(game, 900)
        restored.load_state_dict(game.state_dict())
        assert trace(restored, 300, seed=1) == trace(game, 300, seed=1)


def test_a_game_that_ignores_its_seed_is_noticed_on_restoring():
    with Batch(ToySource("unseeded"), Needs(), copies=8) as game:
        game.reset(np.random.SeedSequence(0))
        with pytest.raises(NotRepeatableError):
            game.load_state_dict(game.state_dict())


def test_an_action_out_of_range_never_reaches_the_game():
    with (
        Batch(ToySource("dies"), Needs(), workers=1) as game,
        pytest.raises(UserError, match="0 to 2"),
    ):
        game.send(np.array([3]))


@pytest.mark.parametrize(
    ("quirk", "action", "deadline", "message"),
    [("dies", 0, 60, "exit status 9"), ("hangs", 0, 0.2, "no answer"), ("", 9, 60, "IndexError")],
)
@pytest.mark.parametrize("kind", [Worker, ScriptWorker])
def test_a_failing_worker_is_reported(kind, quirk, action, deadline, message):
    with contextlib.closing(kind(Catch, quirk)) as worker:
        worker.call("reset", 0)
        with pytest.raises(RunError, match=message):
            worker.call("step", action, deadline=deadline)


def test_atari_plays_as_gymnasium_does(monkeypatch):
    monkeypatch.setattr(atari, "STICKY", 0.0)
    ours = playlearn.make("atari:breakout")
    theirs = gymnasium.make("ALE/Breakout-v5", repeat_action_probability=0.0)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert np.array_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    rng, over = np.random.default_rng(0), False
    while not over:
        action = rng.integers(4)
        (frame, *outcome, _), (expected, *expected_outcome, _) = (
            ours.step(action),
            theirs.step(action),
        )
        assert np.array_equal(frame, expected)
        assert outcome == expected_outcome
        over = outcome[1]


def test_atari_rules_are_those_of_v5():
    find_game("pong")
    rules = gymnasium.spec("ALE/Pong-v5").kwargs
    assert rules["repeat_action_probability"] == atari.STICKY
    assert rules["frameskip"] == atari.FRAME_SKIP
    assert rules["max_num_frames_per_episode"] == atari.MAX_FRAMES


def test_each_frame_repeats_the_last_action_a_quarter_of_the_time():
    class Spy:
        def __getattr__(self, name):
            return getattr(emulator, name)

        def act(self, action, strength):
            frames.append(action)
            return 0

    copy, frames = atari.AtariCopy("pong"), []
    copy.reset(0)
    emulator, copy._ale = copy._ale, Spy()
    for step in range(4000):
        copy.step(2 + step % 2)
    stuck = np.array([action.value for action in frames]).reshape(-1, 2, 4) != [[3], [4]]
    assert stuck.mean(axis=(0, 1)) == pytest.approx([1 / 4, 1 / 16, 1 / 64, 1 / 256], abs=0.015)


@pytest.mark.parametrize("obs", [None, "objects"])
def test_make_passes_gymnasiums_checker(obs):
    with playlearn.make("pong", obs=obs, render_mode="rgb_array") as env:
        check_env(env, skip_render_check=True)
        assert env.observation_space.shape == ((512, 7) if obs else (210, 160, 3))
        assert env.render().shape == (210, 160, 3)
