"""However a run is stopped, resuming it gives the weights, replay and log of an unbroken one."""

import errno
import itertools
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from test_training import PIXELS, metrics, weights

import playlearn
from playlearn.agents.dqn import DQN
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.folder import RunFolder

pytestmark = pytest.mark.usefixtures("toys")

OFTEN = {"workers": 1, "checkpoint_seconds": 0.05, "dqn.replay": 700, "dqn.priority": 0.5}
PONG = [
    "copies=2",
    "workers=1",
    "local_copies=1",
    "dqn.warmup=100",
    "eval.episodes=1",
    "eval.final_episodes=1",
]
PONG += ["dqn.batch=32", "checkpoint_seconds=0.1", "report=false"]


def essence(run):
    folder = RunFolder(run.path)
    pupil, _ = Checkpoint(folder).load(folder.read_config())
    log = [line | {"seconds": 0} for line in metrics(run)]
    return weights(run), pupil.agent.replay.frames.tobytes(), log, run.scores


def before_call(monkeypatch, owner, name, number, act):
    original, calls = getattr(owner, name), itertools.count(1)

    def hooked(*arguments):
        if next(calls) == number:
            act()
        return original(*arguments)

    monkeypatch.setattr(owner, name, hooked)


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def kill_a_worker():
    workers = [
        child for child in psutil.Process().children() if "spawn_main" in str(child.cmdline())
    ]
    min(workers, key=lambda worker: worker.pid).kill()


@pytest.mark.parametrize("changes", [OFTEN, OFTEN | PIXELS], ids=["objects", "pixels"])
def test_a_full_disk_or_dead_worker_loses_nothing(tmp_path, monkeypatch, changes):
    unbroken = playlearn.train("toy:catch", steps=4000, out=tmp_path / "a", set=changes)
    out = tmp_path / "b"
    with monkeypatch.context() as patch:
        before_call(patch, os, "fsync", 7, fill_disk)
        with pytest.raises(playlearn.RunError, match=r"(?s)No space left.*playlearn resume"):
            playlearn.train("toy:catch", steps=4000, out=out, set=changes)
    assert not list(out.rglob("*.partial"))
    with monkeypatch.context() as patch:
        before_call(patch, DQN, "observe", 90, kill_a_worker)
        with pytest.raises(playlearn.RunError, match="worker died"):
            playlearn.resume(out)
    assert essence(playlearn.resume(out)) == essence(unbroken)
    assert len(list((out / "checkpoint").iterdir())) < 60


def test_a_game_that_does_not_replay_restarts_its_episodes_and_says_so(
    tmp_path, monkeypatch, capsys
):
    with monkeypatch.context() as patch:
        before_call(patch, DQN, "observe", 20, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt, match="Stopped and saved"):
            playlearn.train("toy:unseeded", steps=1000, out=tmp_path)
    assert playlearn.resume(tmp_path).env_steps == 1008
    assert "episodes restart" in capsys.readouterr().err


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pong_survives_kills_and_signals_in_other_processes(tmp_path, command):
    unbroken = playlearn.train("pong", steps=3000, out=tmp_path / "a", set=PONG)
    out = tmp_path / "b"
    log = out / "metrics.jsonl"
    arguments = ["train", "pong", "--steps", "3000", "--out", out, "--set", *PONG]
    stops = [(1, signal.SIGKILL, -9), (40, signal.SIGTERM, 143), (80, signal.SIGKILL, -9)]
    for lines, number, status in stops:
        with subprocess.Popen([sys.executable, "-m", "playlearn", *arguments]) as process:
            wait_for(lambda: log.exists() and log.read_text().count("\n") >= lines)  # noqa: B023
            with pytest.raises(playlearn.UserError, match="Another process"):
                playlearn.resume(out)
            children = psutil.Process(process.pid).children()
            process.send_signal(number)
            assert process.wait(60) == status
        assert children
        wait_for(lambda: all(map(is_gone, children)))  # noqa: B023
        arguments = ["resume", out]
    assert essence(playlearn.resume(out)) == essence(unbroken)
    assert "already finished" in command("resume", out)[2]


def test_a_run_killed_before_its_first_checkpoint_starts_again(tmp_path, monkeypatch):
    unbroken = playlearn.train("toy:catch", steps=500, out=tmp_path / "a")
    with monkeypatch.context() as patch:
        before_call(patch, os, "fsync", 2, fill_disk)
        with pytest.raises(playlearn.RunError):
            playlearn.train("toy:catch", steps=500, out=tmp_path / "b")
    assert essence(playlearn.resume(tmp_path / "b")) == essence(unbroken)


@pytest.mark.parametrize("pattern", ["state.*", "frames-*"])
def test_a_missing_part_of_the_checkpoint_is_refused_not_restarted(tmp_path, pattern):
    playlearn.train("toy:catch", steps=100, out=tmp_path)
    (tmp_path / "result.json").unlink()
    next((tmp_path / "checkpoint").glob(pattern)).unlink()
    with pytest.raises(playlearn.UserError, match="is missing"):
        playlearn.resume(tmp_path)
