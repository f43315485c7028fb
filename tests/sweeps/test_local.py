"""Sweeps in real worker processes."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
from sweeps.wages import GAME, QUICK

import playlearn
from playlearn.runs.folder import RunFolder

DEADLINE = 180


def test_a_run_that_kills_its_worker_is_tried_again(tmp_path, capsys):
    (mine := tmp_path / "mine").touch()
    vary = {"game.mine": ["", mine]}
    found = playlearn.sweep(GAME, vary=vary, steps=40, set=QUICK, jobs=1, out=tmp_path / "sweep")
    assert [trial.state for trial in found.trials] == ["finished"] * 2
    assert capsys.readouterr().err.count("tried again") == 1


def test_ctrl_c_leaves_nothing_running_and_the_sweep_resumes(command, tmp_path):
    changes = [f"{name}={value}" for name, value in QUICK.items()]
    arguments = ["sweep", GAME, "--seeds", "2", "--jobs", "2", "--seconds", "3", "--out", "sweep"]
    sweeper = psutil.Popen(
        [sys.executable, "-m", "playlearn", *arguments, "--set", *changes],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        give_up = time.monotonic() + DEADLINE
        while not (saved := list(tmp_path.glob("sweep/*/*/policy.safetensors"))):
            assert sweeper.poll() is None
            assert time.monotonic() < give_up
            time.sleep(0.02)
        family = sweeper.children(recursive=True)
        os.killpg(sweeper.pid, signal.SIGINT)
        errors = sweeper.communicate(timeout=DEADLINE)[1]
        assert (sweeper.returncode, "playlearn resume sweep" in errors) == (130, True)
        assert "Traceback" not in errors
        assert not running(family)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(sweeper.pid, signal.SIGKILL)
    stopped = RunFolder(saved[0].parent)
    assert not stopped.result.exists()
    planned_at = stopped.config.stat().st_mtime_ns
    status, out, _ = command("resume", "sweep")
    assert (status, "best.toml" in out) == (0, True)
    assert len(list(Path("sweep").glob("*/*/result.json"))) == 2
    assert stopped.config.stat().st_mtime_ns == planned_at


def running(processes):
    """Orphans that nothing has reaped yet do not count."""
    give_up = time.monotonic() + 20
    while processes and time.monotonic() < give_up:
        processes = [each for each in processes if not is_over(each)]
        time.sleep(0.02)
    return processes


def is_over(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
