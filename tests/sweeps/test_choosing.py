"""What a sweep accepts, tries and concludes. Its stations are in this process, to start at once."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from sweeps.wages import GAME, LENGTH, QUICK, Wages

import playlearn
from playlearn.runs import trainer
from playlearn.runs.folder import RunFolder
from playlearn.runs.sweeps import scheduler, sweeping
from playlearn.runs.sweeps.axes import Choices, Span, axis_texts, parse_axis
from playlearn.runs.sweeps.messages import Lost
from playlearn.runs.sweeps.station import Station


class NearPool:
    def __init__(self, size):
        self.size, self.stations, self.calls = size, {}, []

    def open(self, station):
        self.stations[station] = Station()
        self.send(station, "greet")

    def send(self, station, method, *args):
        self.calls.append((station, method, args))

    def wait(self, seconds):
        calls, self.calls = self.calls, []
        return [(call[0], self.answer(*call)) for call in calls]

    def answer(self, station, method, args):
        return getattr(self.stations[station], method)(*args)

    def close(self):
        self.stations.clear()


@pytest.fixture(autouse=True)
def near(monkeypatch, tmp_path):
    monkeypatch.setattr(sweeping, "LocalPool", NearPool)
    monkeypatch.chdir(tmp_path)


def sweep(game=GAME, **options):
    usual = {"steps": 40, "set": QUICK, "out": "sweep", "jobs": 1, "quiet": True}
    return playlearn.sweep(game, **usual | options)


@pytest.mark.parametrize(
    ("text", "axis"),
    [
        ("1e-3, 2,true,None,ppo", Choices((1e-3, 2, True, None, "ppo"))),
        ("[8,8],[16]", Choices(([8, 8], [16]))),
        ("'a,b',../levels", Choices(("a,b", "../levels"))),
        ("-1..1.5", Span(-1, 1.5, False)),
        ("1e-4..1e-2:log", Span(1e-4, 1e-2, True)),
    ],
)
def test_lists_and_ranges(text, axis):
    assert parse_axis("key", text) == axis


def test_python_values_survive_as_text():
    texts = axis_texts({"a": np.arange(2), "game": {"b": [Path("x..y"), (1, 2), "1,2"]}})
    assert parse_axis("a", texts["a"]).values == (0, 1)
    assert parse_axis("game.b", texts["game.b"]).values == ("x..y", (1, 2), "1,2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "nothing to sweep"),
        ("--vary ppo.rate", "KEY=A,B,C"),
        ("--vary ppo.rate=1,,2", "KEY=A,B,C"),
        ("--vary ppo.rate=1e-4:1e-2", "LOW..HIGH"),
        ("--vary ppo.rate=1,1", "same value twice"),
        ("--vary ppo.rate=1,2 ppo.rate=3", "varied twice"),
        ("--vary ppo.rat=1,2", "Did you mean 'ppo.rate'"),
        ("--vary ppo.discount=0.9,2", "cannot be 2"),
        ("--vary ppo.discount=0..2 --trials 3", "cannot be 2"),
        ("--vary ppo.discount=0..1", "--trials"),
        ("--vary ppo.discount=1..0 --trials 3", "lower number to a higher"),
        ("--vary ppo.discount=0..1:log --trials 3", "above 0"),
        ("--vary ppo.discount=0..1:cubic --trials 3", ":log"),
        ("--vary ppo.discount=0..inf --trials 3", "at each end"),
        ("--vary ppo.epochs=1.5..3 --trials 3", "cannot be 1.5"),
        ("--vary unstall=0..1 --trials 3", "not a number"),
        ("--vary game.difficulty=hard,silly", "silly"),
        ("--vary algo=ppo,td3", "td3 cannot play"),
        ("--vary dqn.rate=0.1,0.2", "--algo dqn"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary steps=1,2 --steps 3", "both set and varied"),
        ("--seeds 0", "seeds cannot be 0"),
        ("--seeds 2 --jobs 0", "jobs cannot be 0"),
        ("--vary copies=1,2 --seeds 10000", "10,000 at most"),
        ("--seeds 2 --ray local", "HOST:PORT"),
    ],
)
def test_mistakes_are_refused_before_anything_is_made(command, monkeypatch, arguments, message):
    monkeypatch.delattr(sweeping, "LocalPool")
    status, out, err = command("sweep", "platformer", *arguments.split())
    assert (status, out, list(Path().iterdir())) == (2, "", [])
    assert message in err


def test_the_best_recipe_repeats_the_best_run():
    Path("mine.toml").write_text('seconds = 99\n["with ppo"]\nppo = { rate = 0.5, steps = 16 }')
    vary = {"game.pay": [1, 3], "ppo.rate": [0.01]}
    found = sweep(vary=vary, seeds=2, seed=5, recipe="mine.toml")
    assert [trial.score for trial in found.trials] == [3 * LENGTH, LENGTH]
    assert found.report.exists()
    assert not RunFolder(found.best.runs[0].path).report.exists()
    assert [run.path.name for run in found.best.runs] == ["seed-5", "seed-6"]
    alone = {"report": False, "threads": 1, "workers": 0}
    again = playlearn.train(GAME, recipe=found.recipe, seed=6, set=alone, quiet=True)
    ours, theirs = RunFolder(found.best.runs[1].path), RunFolder(again.path)
    assert ours.read_config() == theirs.read_config()
    assert ours.policy.read_bytes() == theirs.policy.read_bytes()


def test_runs_get_their_own_pages_on_request():
    (run,) = sweep(vary={"report": [True]}).best.runs
    assert RunFolder(run.path).report.exists()


def test_a_sweep_grows_but_is_never_overwritten():
    first = sweep(seeds=2).best.runs
    assert sweep(seeds=3).best.runs[:2] == first
    with pytest.raises(playlearn.UserError, match="other settings"):
        sweep(seeds=3, steps=41)
    with pytest.raises(playlearn.UserError, match="never overwritten"):
        sweep(seeds=3, out=first[0].path)
    with RunFolder(Path("sweep")).locked(), pytest.raises(playlearn.UserError, match="Another"):
        sweep(seeds=3)


def test_a_failed_run_is_recorded_and_tried_again_on_resume(command):
    Path("trap").touch()
    found = sweep(vary={"game.trap": ["trap", ""]})
    assert [trial.state for trial in found.trials] == ["finished", "failed"]
    assert "failure.txt" in str(found)
    (failure,) = found.path.glob("*/*/failure.txt")
    assert "trapped" in failure.read_text()
    with pytest.raises(playlearn.PlaylearnError, match=r"(?s)No trial.*trapped"):
        sweep(vary={"game.trap": ["trap"]}, out="hopeless")
    Path("trap").unlink()
    status, out, _ = command("resume", "sweep")
    assert (status, "failed" in out, failure.exists()) == (0, False, False)


def test_a_search_prunes_poor_trials_and_resumes(monkeypatch):
    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 0)
    options = {"vary": ["game.pay=1.0..9", "ppo.clip=0.1..1:log", "ppo.epochs=1..3"], "steps": 160}
    before = sweep(trials=5, seeds=2, **options).trials
    found = sweep(trials=9, seeds=2, **options)
    assert len({trial.values["game.pay"] for trial in found.trials}) == 9
    assert all(trial in found.trials for trial in before)
    assert {type(trial.values["ppo.epochs"]) for trial in found.trials} == {int}
    best = max(trial.values["game.pay"] for trial in found.trials)
    assert tomllib.loads(found.recipe.read_text())["game"] == {"pay": best}
    pruned = found.trials[-1]
    assert (pruned.state, [path.name for path in pruned.path.iterdir()]) == ("pruned", ["seed-0"])
    last = RunFolder(pruned.path / "seed-0").metrics.read_text().splitlines()[-1]
    assert json.loads(last)["env_steps"] < 160


def test_a_search_tries_nothing_twice():
    found = sweep(vary={"net.leak": [0.0, 0.1]}, trials=5)
    assert sorted(trial.values["net.leak"] for trial in found.trials) == [0.0, 0.1]


def test_a_function_can_build_the_game(command):
    found = sweep(lambda pay=1: Wages(pay), vary={"game.pay": [1, 2]})
    assert found.best.score == 2 * LENGTH
    assert "playlearn.sweep again" in command("resume", "sweep")[2]


@pytest.mark.parametrize(
    ("fatal", "message"), [("greet", "No worker could start"), ("advance", "worker 3 times")]
)
def test_workers_that_keep_dying_end_the_sweep(monkeypatch, fatal, message):
    answer = NearPool.answer
    monkeypatch.setattr(
        NearPool, "answer", lambda *call: Lost("gone") if call[2] == fatal else answer(*call)
    )
    with pytest.raises(playlearn.RunError, match=f"(?s){message}.*gone"):
        sweep(seeds=2)


def test_workers_that_never_come_end_the_sweep(monkeypatch):
    monkeypatch.setattr(NearPool, "open", lambda *_: None)
    monkeypatch.setattr(scheduler, "_STARVED_SECONDS", 0)
    with pytest.raises(playlearn.RunError, match=r"(?s)No worker became free.*resume"):
        sweep(seeds=2)
