"""Whole runs on a toy game: learning, repeating, and keeping the best policy."""

import json
import time

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from toy_games import ToySource, play

import playlearn
from playlearn.runs.evaluation import Cutoff
from playlearn.runs.judge import Judge, Moment
from playlearn.runs.planning import plan
from playlearn.runs.scores import Scores

pytestmark = pytest.mark.usefixtures("toys")

PIXELS = {
    "obs": "pixels",
    "vision.size": [24, 24],
    "vision.stack": 2,
    "vision.pooling": "max",
    "net.convolutions": [[8, 4, 2]],
    "dqn.rate": 3e-3,
}


def weights(run):
    return {
        name: array.tobytes() for name, array in load_file(run.path / "latest.safetensors").items()
    }


def metrics(run):
    return [json.loads(line) for line in (run.path / "metrics.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("changes", "steps"), [({}, 10_000), (PIXELS, 24_000)], ids=["objects", "pixels"]
)
def test_it_learns_and_the_loaded_player_plays_from_the_screen(tmp_path, changes, steps):
    run = playlearn.train("toy:catch", steps=steps, out=tmp_path, set=changes)
    assert run.score >= 8
    assert play(playlearn.load(run)) >= 8
    assert run.scores.lengths == [110] * 10


def test_a_seed_fixes_the_weights_whatever_the_workers_and_evaluation(tmp_path):
    def train(name, seed, **changes):
        changes |= {"net.dropout": 0.1, "eval.episodes": 1, "eval.final_episodes": 1}
        return playlearn.train("toy:catch", steps=3000, seed=seed, out=tmp_path / name, set=changes)

    global_state = torch.get_rng_state()
    first, again = train("a", 0), train("b", 0, workers=2, eval={"periodic": False})
    assert weights(first) == weights(again) != weights(train("c", 1))
    kinds = [[line["kind"] for line in metrics(run)].count("evaluation") for run in (first, again)]
    assert kinds[0] > kinds[1] == 1
    assert torch.equal(torch.get_rng_state(), global_state)


def test_a_target_stops_the_run_early(tmp_path):
    run = playlearn.train("toy:catch", steps=60_000, target=8, out=tmp_path)
    assert run.reached_target
    assert run.env_steps < 30_000
    assert [line for line in metrics(run) if line["kind"] == "evaluation"][-1]["mean"] >= 8


def test_a_time_budget_counts_from_the_given_start(tmp_path):
    run = playlearn.train("toy:catch", seconds=1000, out=tmp_path, started=time.monotonic() - 1000)
    assert run.env_steps == 0
    assert run.scores.lengths == [110] * 10


def test_the_best_policy_is_kept_unless_its_lead_could_be_luck():
    judge = Judge(plan(ToySource("catch"), {}).config)
    for name, scores, kept in [("a", [9, 11], "a"), ("b", [1, 3], "a"), ("c", [8, 10], "c")]:
        judge.weigh(name, Scores(np.mean(scores), scores, [1, 1], 0), Moment(), Cutoff())
        assert judge.best == kept


def test_a_score_that_never_moves_stops_the_run(tmp_path, capsys):
    with pytest.raises(playlearn.UserError, match="score has not moved in 800 steps"):
        playlearn.train("toy:pointless", out=tmp_path, set={"patience": 800})
    assert "The score did not move" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("quirk", "message"), [("deaf", "controls changed nothing"), ("broken", "ValueError: seven")]
)
def test_a_game_that_cannot_be_learnt_is_refused_before_training(tmp_path, quirk, message):
    with pytest.raises(playlearn.UserError, match=message):
        playlearn.train(f"toy:{quirk}", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_crashes_are_listed_and_can_be_seen_again(command):
    status, out, _ = command("train", "toy:brittle", "--steps", 3000, "--out", "run")
    assert status == 0
    assert out.count("Crash: ValueError: seven (catch.py:7") == 1
    assert "playlearn watch run --crash 1" in out
    status, out, _ = command("watch", "run", "--crash", 1, "--video", "crash.gif")
    assert (status, out.splitlines()[-2]) == (0, "ValueError: seven")


def test_games_cut_off_by_the_clock_do_not_reach_a_target():
    judge = Judge(plan(ToySource("catch"), {"target": -5}).config)
    for hurried in (True, False):
        judge.weigh(
            "policy", Scores(-3, [-3], [9], 1), Moment(), Cutoff(0) if hurried else Cutoff()
        )
        assert judge.satisfied != hurried
