import os
from pathlib import Path

# Bounds-checked code is compiled apart, so that it never stands in for the fast build.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent.parent / ".numba_cache")
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="module")
def no_nursery_left():
    """Tests that look for workers among this process's children must not find an earlier one."""
    yield
    from playlearn.adapters import nursery

    nursery._nurseries.clear()


@pytest.fixture
def toys(monkeypatch):
    """Makes the games in toy_games.py available as toy:NAME."""
    from toy_games import ToySource

    from playlearn.adapters.registry import SCHEMES

    monkeypatch.setitem(SCHEMES, "toy", ToySource)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder. Returns the exit status, output and errors."""
    from playlearn.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
