"""Whatever stops a run, and whenever, resuming it leaves the folder of an unbroken one."""

import contextlib
import functools
import multiprocessing
import os
import random
import shutil
import signal
import struct
import tempfile
from pathlib import Path

import psutil
import pytest
from faults.children import forked, status_of
from faults.moments import Moment, pick, watching
from faults.tiny import FULL_SIZE, RUNS, outcome, train
from test_resume import fill_disk, is_gone, wait_for

import playlearn
from playlearn.adapters.worker import Worker
from playlearn.runs.folder import RunFolder
from playlearn.show.report import rendering

CHEAPEST = "reinforce"
WORKER = {"workers": 1, "local_copies": 2}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """For an algorithm: the moments of its run, and how that turns out."""

    @functools.cache
    def run(algo):
        with watching() as moments:
            path = train(algo, tmp_path_factory.mktemp(algo)).path
        return moments, outcome(path)

    return run


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files."""
    # The first report of a process makes Jinja's cache folder, which is meant to stay.
    rendering._environment()
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


def go_on(algo, out, number=None, fault=None, **changes):
    """Resume, or train if there is no run yet."""
    with watching(number, fault):
        if RunFolder(out).config.exists():
            playlearn.resume(out, quiet=True)
        else:
            train(algo, out, **changes)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def workers_of(pid):
    return [each for each in psutil.Process(pid).children() if "spawn_main" in str(each.cmdline())]


def assert_resumes(algo, out, expected, moment):
    go_on(algo, out)
    same = outcome(out) == expected
    assert same, moment
    shutil.rmtree(out)


@pytest.mark.parametrize("algo", RUNS)
def test_a_kill_at_any_moment_loses_nothing(algo, unbroken, tmp_path):
    moments, expected = unbroken(algo)
    for number in pick(moments, 20 if FULL_SIZE else 1, random.Random(algo)):
        out = tmp_path / str(number)
        assert status_of(go_on, algo, out, number, die) == -signal.SIGKILL
        assert_resumes(algo, out, expected, moments[number])


def test_a_kill_at_each_part_of_the_wrap_up_loses_nothing(unbroken, tmp_path):
    moments, expected = unbroken(CHEAPEST)
    numbers = range(moments.index(Moment("grading", "write")), len(moments))
    kinds = {moments[number]: number for number in numbers if moments[number].act != "write"}
    for number in numbers if FULL_SIZE else kinds.values():
        if moments[number].act != "step" or number in kinds.values():
            out = tmp_path / str(number)
            assert status_of(go_on, CHEAPEST, out, number, die) == -signal.SIGKILL
            assert_resumes(CHEAPEST, out, expected, moments[number])


def test_a_full_disk_at_any_write_loses_nothing(unbroken, tmp_path):
    moments, expected = unbroken("ddpg")
    writes = [number for number, moment in enumerate(moments) if moment.act == "write"]
    lines = [number for number, moment in enumerate(moments) if moment.act == "log"]
    few = moments.index(Moment("clip", "write")), lines[50]
    for number in (*writes, *lines[::10]) if FULL_SIZE else few:
        out = tmp_path / str(number)
        # The report can be written at any time, so its failure is only a note.
        stops = pytest.raises(playlearn.RunError, match="No space left")
        with contextlib.nullcontext() if moments[number].stage == "report" else stops:
            go_on("ddpg", out, number, fill_disk)
        assert_resumes("ddpg", out, expected, moments[number])


@pytest.mark.parametrize(("owner", "name"), [(tempfile, "mkdtemp"), (Path, "write_bytes")])
def test_no_room_for_temporary_files_is_one_line(command, monkeypatch, scratch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_, **__: fill_disk())
    with pytest.raises(playlearn.RunError, match="No space left"):
        train(CHEAPEST, "run")
    assert not list(scratch.iterdir())


def test_a_full_disk_under_a_library_is_one_line(command, monkeypatch):
    monkeypatch.setattr("playlearn.api.report", lambda *_, **__: fill_disk())
    status, _, errors = command("report", "run")
    assert (status, errors.count("\n"), "No space left" in errors) == (1, 1, True)


@pytest.mark.skipif(not FULL_SIZE, reason="test_resume.py has the quick one")
@pytest.mark.parametrize("stage", ["training", "final games", "grading"])
def test_a_dead_worker_loses_nothing(stage, unbroken, tmp_path, scratch):
    def kill_workers():
        for worker in workers_of(os.getpid()):
            worker.kill()

    out = tmp_path / "run"
    with watching() as moments:
        expected = outcome(train(CHEAPEST, tmp_path / "unbroken", **WORKER).path)
    assert expected == unbroken(CHEAPEST)[1]
    with pytest.raises(playlearn.RunError, match=r"(?s)worker died.*playlearn resume"):
        go_on(CHEAPEST, out, moments.index(Moment(stage, "step")), kill_workers, **WORKER)
    assert_resumes(CHEAPEST, out, expected, stage)
    assert (workers_of(os.getpid()), list(scratch.iterdir())) == ([], [])


def test_a_worker_that_dies_in_mid_answer_is_reported():
    worker, (ours, theirs) = Worker(int), multiprocessing.Pipe()
    with contextlib.closing(worker), ours:
        worker._process.kill()
        worker._pipe = ours
        with theirs:
            os.write(theirs.fileno(), struct.pack("!i", 1000) + bytes(10))
        with pytest.raises(playlearn.RunError, match="worker died"):
            worker.receive()


@pytest.mark.parametrize("stage", ["start", "save", "clip", "end"] if FULL_SIZE else ["end"])
def test_a_second_writer_is_refused_and_a_killed_first_leaves_nothing(
    stage, unbroken, tmp_path, scratch
):
    def pause():
        os.kill(os.getpid(), signal.SIGSTOP)

    def writer():
        go_on(CHEAPEST, out, moments.index(Moment(stage, "write")), pause, **changes)

    changes, out = WORKER if FULL_SIZE else {}, tmp_path / "run"
    moments, expected = unbroken(CHEAPEST)
    if changes:
        with watching() as moments:
            train(CHEAPEST, tmp_path / "unbroken", **changes)
    with forked(writer) as first:
        wait_for(lambda: psutil.Process(first.pid).status() == psutil.STATUS_STOPPED)
        before = {path: path.read_bytes() for path in out.rglob("*.*")}
        with pytest.raises(playlearn.UserError, match="Another process"):
            go_on(CHEAPEST, out)
        with pytest.raises(playlearn.UserError, match=r"Another process|never overwritten"):
            train(CHEAPEST, out)
        assert {path: path.read_bytes() for path in out.rglob("*.*")} == before
        children = psutil.Process(first.pid).children()
    wait_for(lambda: all(map(is_gone, children)))
    assert not list(scratch.iterdir())
    assert_resumes(CHEAPEST, out, expected, stage)


def test_runs_that_start_together_take_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with RunFolder(Path("runs/CartPole-v1")).locked():
        assert train(CHEAPEST, None, report=False).path == Path("runs/CartPole-v1-2")
