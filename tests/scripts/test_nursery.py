import contextlib
import os
import signal
import subprocess
import sys

import psutil
import pytest
from test_resume import is_gone, wait_for
from toy_games import Witness

from playlearn import RunError
from playlearn.adapters.nursery import ScriptWorker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forks on Linux alone")


def ask(method):
    with contextlib.closing(ScriptWorker(Witness)) as worker:
        return worker.call(method)


def test_a_fork_has_the_surroundings_of_now_and_not_of_the_first(tmp_path, monkeypatch):
    monkeypatch.setenv("COLOUR", "red")
    *_, first_hash = ask("surroundings")
    monkeypatch.delenv("COLOUR")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("elsewhere")
    assert ask("surroundings") == (tmp_path, None, "elsewhere", first_hash)


def test_forks_share_a_nursery_which_keeps_nothing_of_them():
    nursery = psutil.Process(ask("parent"))
    wait_for(lambda: not nursery.children())
    handles = nursery.num_fds()
    assert {ask("parent") for _ in range(20)} == {nursery.pid}
    wait_for(lambda: not nursery.children() and nursery.num_fds() <= handles)


def test_a_killed_nursery_takes_its_forks_and_is_replaced():
    with contextlib.closing(ScriptWorker(Witness)) as worker:
        nursery = psutil.Process(worker.call("parent"))
        family = nursery, *nursery.children()
        nursery.kill()
        wait_for(lambda: all(map(is_gone, family)))
        with pytest.raises(RunError, match="worker died"):
            worker.call("parent")
    assert ask("parent") != nursery.pid


@pytest.mark.parametrize("killed", [False, True])
def test_nothing_outlives_the_program(killed, tmp_path):
    program = (
        "from playlearn.adapters.nursery import ScriptWorker\n"
        "workers = [ScriptWorker(list) for _ in range(3)]\n"
        "print([each.call('copy') for each in workers], flush=True)\n"
        "input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", program], env=environment, **pipes) as process:
        assert process.stdout.readline() == b"[[], [], []]\n"
        family = process.children(recursive=True)
        if killed:
            process.send_signal(signal.SIGKILL)
        assert process.communicate(b"\n", timeout=60) == (b"", b"")
    wait_for(lambda: all(map(is_gone, family)))
    assert not list(tmp_path.iterdir())
