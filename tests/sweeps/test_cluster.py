"""Sweeps on a real Ray cluster of two nodes, which stays on loopback."""

import pickle
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from birds.test_levels import LEVEL
from sweeps import wages
from test_own_game import walker

import playlearn
from playlearn.adapters.registry import find_game
from playlearn.core.wishes import gather_wishes
from playlearn.runs.folder import RunFolder
from playlearn.runs.records import Note
from playlearn.runs.sweeps import cluster
from playlearn.runs.sweeps.definition import Definition, Effort
from playlearn.runs.sweeps.parcel import Parcel
from playlearn.runs.sweeps.scheduler import Headway
from playlearn.runs.sweeps.space import Space
from playlearn.runs.sweeps.sweeping import start_sweep

LOOPBACK = "127.0.0.1"


@pytest.fixture(autouse=True)
def private_ray(monkeypatch):
    # pytest's own folders are too long for the paths of Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        monkeypatch.setenv("HOME", home)
        monkeypatch.setenv("RAY_TMPDIR", home)
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # On any system, this makes Ray use loopback instead of looking for a route outside.
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        yield


@pytest.fixture
def nodes(monkeypatch):
    import ray
    from ray.cluster_utils import Cluster

    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER
    # Even with the dashboard and statistics off, this process would call outside addresses.
    monkeypatch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
    quiet = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
    started = Cluster()
    try:
        for _ in range(2):
            started.add_node(node_ip_address=LOOPBACK, **quiet)
        yield started
    finally:
        for node in started.list_all_nodes()[::-1]:
            started.remove_node(node, allow_graceful=False)
        started.shutdown()


def test_a_pygame_folder_travels_and_a_killed_nodes_run_is_retried(nodes, tmp_path):
    (folder := tmp_path / "game").mkdir()
    game = walker(folder)
    changes = gather_wishes(wages.QUICK, obs="objects", algo="ppo", steps=40, copies=1)
    effort = Effort(seeds=2, ray=nodes.address)
    notes = []
    for record in start_sweep(game, None, effort, None, changes, tmp_path / "sweep"):
        # The nodes could otherwise read the game from the disk that they do share here.
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(record, Note):
            notes.append(record.text)
        elif isinstance(record, Headway) and record.running == 2 and nodes.worker_nodes:
            nodes.remove_node(next(iter(nodes.worker_nodes)), allow_graceful=False)
    assert "2 at a time" in notes[0]
    assert sum("tried again" in note for note in notes) == 1
    (outcome,) = record.outcomes
    assert outcome.state == "finished"
    for run in outcome.runs:
        assert RunFolder(run.path).read_config().game.name == str(game)
        playlearn.load(run)


def test_a_gymnasium_module_from_the_current_folder_is_packed(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(wages.__file__).parent.parent)
    monkeypatch.setattr(sys, "path", [])
    Parcel.of(find_game(wages.GAME)).unpack(tmp_path)
    assert Path(sys.path[0], "sweeps", "wages.py").read_text() == Path(wages.__file__).read_text()


def test_levels_travel_in_the_job(tmp_path):
    (file := tmp_path / "mine.xml").write_text(LEVEL)
    definition = Definition("slingshot", vary={"game.levels": repr(str(file))})
    job = Space(definition, "slingshot").job({"game.levels": str(file)}, 0, tmp_path, False)
    file.unlink()
    source, _ = pickle.loads(job.game)
    assert len(source.level(0).birds) == 2


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_cluster_is_refused_before_anything_is_made(command, monkeypatch, listening):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 2)
    with socket.socket() as port:
        port.bind((LOOPBACK, 0))
        if listening:
            port.listen()
        address = f"{LOOPBACK}:{port.getsockname()[1]}"
        status, _, err = command("sweep", "platformer", "--seeds", 2, "--ray", address)
    assert (status, list(Path().iterdir())) == (2, [])
    assert f"Cannot reach a Ray cluster at {address}" in err
