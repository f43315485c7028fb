"""Builds tiny games and plays them in worker processes, as training does."""

import textwrap

import pytest
import tomli_w

from playlearn.adapters.contract import Needs
from playlearn.adapters.nursery import ScriptWorker
from playlearn.adapters.scripts.source import load_source

PREAMBLE = """\
import random, sys, time
import pygame
pygame.init()
screen = pygame.display.set_mode((200, 100))
clock = pygame.time.Clock()
score = 0
"""
LOOP = """
while True:
    events = pygame.event.get()
    keys = pygame.key.get_pressed()
    screen.fill("black")
{frame}
    pygame.display.flip()
    clock.tick(50)
"""


class RemoteCopy:
    def __init__(self, worker):
        self._worker = worker

    def __getattr__(self, method):
        return lambda *args: self._worker.call(method, *args)

    def rewards(self, *actions):
        return [self.step(action).reward for action in actions]

    def listed(self):
        objects = self.objects()
        return objects[objects[:, 0] != 0]


@pytest.fixture
def write_game(tmp_path):
    """Write a script from `setup` and, if given, the body of an ordinary 50 frames/s loop."""

    def write(setup="", frame=None, **fields):
        script = PREAMBLE + textwrap.dedent(setup)
        if frame is not None:
            script += LOOP.format(frame=textwrap.indent(textwrap.dedent(frame), "    "))
        (tmp_path / "main.py").write_text(script)
        fields = {"script": "main.py", "keys": ["left"], "score": "score", "frame_skip": 1} | fields
        (tmp_path / "game.toml").write_text(tomli_w.dumps(fields))
        return tmp_path / "game.toml"

    return write


@pytest.fixture
def open_copy():
    workers = []

    def open_(path, **needs):
        workers.append(ScriptWorker(load_source(path).open, Needs(**needs)))
        copy = RemoteCopy(workers[-1])
        copy.reset(0)
        return copy

    yield open_
    for worker in workers:
        worker.close()


@pytest.fixture
def play(write_game, open_copy):
    def play_(setup="", frame=None, needs=None, **fields):
        return open_copy(write_game(setup, frame, **fields), **needs or {})

    return play_
