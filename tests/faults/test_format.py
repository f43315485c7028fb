"""Runs of format version 1 are still opened and resumed. make_format_runs.py made them."""

import shutil
from pathlib import Path

import pytest
from faults.moments import watching
from faults.tiny import RUNS, assert_whole
from test_training import metrics

import playlearn
from playlearn.agents.registry import AGENTS
from playlearn.core.settings import change
from playlearn.runs.folder import RunFolder

KEPT = Path(__file__).parent.parent / "format-1"


def test_every_algorithm_has_a_tiny_run():
    assert RUNS.keys() == AGENTS.keys()
    assert {run.name for run in KEPT.iterdir()} >= {"dqn", "ppo", "reinforce", "ddpg", "td3", "aim"}


@pytest.mark.parametrize("run", sorted(KEPT.glob("*/")), ids=lambda run: run.name)
def test_an_unfinished_run_is_opened_and_resumed(run, tmp_path):
    folder = RunFolder(shutil.copytree(run, tmp_path / "run"))
    config, log = folder.read_config(), folder.metrics.read_bytes()
    options = [f"game.{name}={text}" for name, text in config.game.options.items()]
    env = playlearn.make(config.game.name, obs=config.obs, set=options)
    assert env.action_space.contains(playlearn.load(folder.path).act(env.reset(seed=0)[0]))
    assert len(playlearn.evaluate(folder.path, episodes=1).scores) == 1
    assert config.algo in playlearn.report(folder.path).read_text("utf-8").lower()

    with watching():
        finished = playlearn.resume(folder.path, quiet=True)
    assert finished.env_steps == config.steps
    assert folder.metrics.read_bytes().startswith(log)
    steps = [line["env_steps"] for line in metrics(finished) if line["kind"] == "training"]
    assert steps == sorted(set(steps))
    assert_whole(folder.path)


def test_a_gpus_run_says_that_it_resumes_without_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    folder = RunFolder(shutil.copytree(KEPT / "reinforce", tmp_path / "run"))
    folder.write_config(change(folder.read_config(), {"device": "cuda", "report": False}))
    playlearn.resume(folder.path)
    assert "continues on the CPU" in capsys.readouterr().err
