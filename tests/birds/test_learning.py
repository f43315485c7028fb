"""Attention over object lists, the description of shots, and learning from them, online and off."""

import json
import math
import signal

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from test_resume import before_call, essence
from toy_games import play

import playlearn
from playlearn.agents.contract import Agent
from playlearn.core.controls import Controls
from playlearn.core.game import Spec
from playlearn.core.tables import COLUMNS, Aiming, Course
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.flight import TICK, free_flight
from playlearn.games.slingshot.generator import generate
from playlearn.games.slingshot.observation import aiming_guide, observe
from playlearn.nets.attention import AttentionLSTM
from playlearn.nets.settings import NetSettings
from playlearn.runs import trainer
from playlearn.vision.geometry import FIXED, RAYS, Guide, cast_rays, first_touch, prepare
from playlearn.vision.shots import FEATURES, offer_shots

FEW = {"workers": 0, "eval.periodic": False, "eval.episodes": 2, "eval.final_episodes": 2}
SMALL = FEW | {"net.attention_width": 8, "net.hidden": [16], "ddpg.warmup": 100, "ddpg.batch": 16}


def table(categories, rows=8, seed=0):
    things = torch.zeros(rows, COLUMNS)
    things[:, 2:] = torch.randn(rows, 8, generator=torch.Generator().manual_seed(rows))
    for row, category in enumerate(categories):
        things[row] = torch.tensor(
            [1, category, *np.random.default_rng([seed, row]).normal(size=8)]
        )
    return things


def slowly(encoder, things):
    """One list at a time, with no padding, straight from the description."""
    vectors = {}
    for category in sorted({int(thing[1]) for thing in things if thing[0]}):
        rows = things[(things[:, 0] == 1) & (things[:, 1] == category), 2:]
        embedded = rows @ encoder.maps[category - 1] + encoder.offsets[category - 1]
        vectors[category] = encoder.reader(embedded)[0][-1]
    output = cell = torch.zeros(encoder.width)
    for _ in range(3):
        stacked = torch.stack([*vectors.values()] or [0 * cell])
        weights = (stacked @ cell).softmax(0)
        output, cell = encoder.attender(weights @ stacked, (output, cell))
    return output, dict(zip(vectors, weights.tolist(), strict=False))


@given(
    st.lists(st.lists(st.integers(1, 4), max_size=8), min_size=1, max_size=4), st.integers(8, 20)
)
def test_attention_matches_a_slow_twin_whatever_the_padding_and_neighbours(lists, rows):
    torch.manual_seed(0)
    encoder = AttentionLSTM(
        Spec((1, 120), "float32", Controls(dials=1), categories=6),
        NetSettings(embedding=5, attention_width=7, attention_steps=3),
    )
    tables = torch.stack([table(each, rows, seed) for seed, each in enumerate(lists)])
    encodings, weights = encoder.attend(tables.flatten(1))
    for seed, each in enumerate(lists):
        output, last_weights = slowly(encoder, table(each, seed=seed))
        assert torch.allclose(encodings[seed], output, atol=1e-5)
        expected = [last_weights.get(category, 0) for category in range(1, 7)]
        assert weights[seed, -1].tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.usefixtures("toys")
def test_attention_learns_objects_found_on_a_screen_and_can_be_read_out(tmp_path):
    changes = {"net.encoder": "attention", "net.attention_width": 16, "net.attention_steps": 2}
    run = playlearn.train("toy:catch", steps=24_000, out=tmp_path, set=changes | FEW)
    player = playlearn.load(run)
    assert play(player) >= 7
    weights = player.attention()
    assert (weights.shape, np.count_nonzero(weights[-1])) == ((2, 16), 2)
    assert weights.sum(axis=1) == pytest.approx([1, 1])


def test_attention_needs_objects(tmp_path):
    with pytest.raises(playlearn.UserError, match="Attention reads objects"):
        playlearn.train("gym:CartPole-v1", set={"net.encoder": "attention"}, out=tmp_path)
    with pytest.raises(playlearn.UserError, match="game of shots"):
        playlearn.train("gym:Pendulum-v1", algo="aim", out=tmp_path)


def test_geometry_by_hand():
    level, dropping = Course((0.0,), 0, 5, 10, 0), Course((1.0,), 0, 5, 1, 0)
    guide = Guide.of(Aiming((level, dropping), 10.0, 0.5, 1.0, (1,), (2,), (3,), (4,)))
    # A missile, a wall turned a quarter so that its face is at x = 5.5, and a floor at y = -0.5.
    things = [[1, 1, 0, 0, 1, 1, 0], [1, 4, 6, 3, 8, 1, 0.5], [1, 4, 0, -0.5, 0, 0, 0]]
    bodies, missiles, *_ = prepare(np.pad(np.float32(things), ((0, 1), (0, 3))), guide)
    assert missiles == 1
    assert first_touch(bodies, guide.courses[0], guide) == pytest.approx((0.5, 0), abs=0.005)
    assert first_touch(bodies, guide.courses[1], guide) == pytest.approx((1, 1), abs=0.005)
    rays = np.zeros(RAYS, np.int8)
    cast_rays(bodies, 2.5, 0.5, FIXED, 1.0, rays)
    assert rays[:: RAYS // 4].tolist() == [127 // 4, 0, 0, 127 // 2]


@pytest.mark.parametrize("seed", range(4))
def test_offered_shots_are_valid_and_end_no_sooner_than_the_games_own_flight(seed):
    scene, guide = generate(seed), Guide.of(aiming_guide())
    rows, actions = np.zeros((1, 60, FEATURES), np.int8), np.zeros((1, 60, 3), np.float32)
    offer_shots(observe(scene).reshape(1, -1), guide, rows, actions)
    assert np.abs(actions).max() <= 1
    assert len(np.unique(actions[0], axis=0)) > 50
    bodies, *_ = prepare(observe(scene), guide)
    for action, course in zip(guide.actions[::37], guide.courses[::37], strict=True):
        ticks, left = free_flight(scene, Pull.from_action(action))
        assert left or first_touch(bodies, course, guide)[0] >= ticks * TICK - 0.05


def test_the_default_agent_wins_within_a_step_budget_and_again_offline(command):
    few = [f"{name}={value}" for name, value in FEW.items()]
    command("train", "slingshot", "--steps", 5000, "--out", "a", "--set", *few)
    assert (
        command(
            "train", "slingshot", "--offline", "a", "--steps", 4000, "--out", "b", "--set", *few
        )[0]
        == 0
    )
    for run in "ab":
        found = command("eval", run, "--episodes", 100, "--json", "--set", "game.split=test")[1]
        assert json.loads(found)["win_rate"] >= 0.6
    assert command("train", "slingshot", "--offline", "a", "--algo", "td3")[0] == 2
    assert (
        "cannot be set" in command("train", "slingshot", "--offline", "a", "--set", "copies=3")[2]
    )
    assert "same, or train again" in command("train", "platformer", "--offline", "a")[2]


@pytest.mark.parametrize("kind", ["aim", "ddpg", "offline"])
def test_learning_resumes_exactly(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 0)
    options = {"set": FEW} if kind == "aim" else {"recipe": "slingshot-ddpg", "set": SMALL}
    if kind == "offline":
        options["offline"] = playlearn.train("slingshot", steps=200, out=tmp_path / "c", **options)
    unbroken = playlearn.train("slingshot", steps=800, out=tmp_path / "a", **options)
    with monkeypatch.context() as patch:
        hooked = "rehearse" if kind == "offline" else "observe"
        before_call(patch, Agent, hooked, 19, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            playlearn.train("slingshot", steps=800, out=tmp_path / "b", **options)
    assert essence(playlearn.resume(tmp_path / "b")) == essence(unbroken)


def test_the_shipped_player_wins_through_the_environment():
    env, player, wins = playlearn.make("slingshot"), playlearn.load("slingshot"), 0
    for seed in range(20):
        (obs, _), info = env.reset(seed=seed), {}
        player.reset()
        while not info:
            obs, *_, info = env.step(player.act(obs))
        wins += info["is_success"]
    assert wins >= math.ceil(0.7 * 20)


def test_evaluation_plays_each_level_of_a_folder_once(tmp_path):
    for birds in range(1, 5):
        flock = '<Bird type="BirdRed"/>' * birds
        pig = '<Pig type="BasicSmall" x="16" y="9"/><Platform type="Platform" x="16" y="8.4"/>'
        text = f'<Level width="2"><Birds>{flock}</Birds><Slingshot x="-12" y="-2.5"/>'
        (tmp_path / f"{birds}.xml").write_text(f"{text}<GameObjects>{pig}</GameObjects></Level>")
    scores = playlearn.evaluate("slingshot", episodes=12, set={"game.levels": tmp_path})
    assert sorted(scores.lengths) == sorted([1, 2, 3, 4] * 3)
