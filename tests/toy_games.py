"""A tiny game of catch with a real screen, and variants of it that misbehave."""

import os
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playlearn.adapters.contract import Copy, Outcome, Source

SIDE = 48
BALLS = 10
QUICK = {"dqn.warmup": 200, "dqn.batch": 64, "dqn.steps_per_update": 16, "net.hidden": [32, 32]}


class Witness:
    """Tells of the process that it is in."""

    def surroundings(self):
        return Path.cwd(), os.environ.get("COLOUR"), sys.path[0], hash("a")

    def parent(self):
        return os.getppid()


class Catch(Copy):
    """A game is ten balls. Random play catches about a quarter of them."""

    def __init__(self, quirk=""):
        self.quirk = quirk

    def reset(self, seed):
        self.random = random.Random(None if self.quirk == "unseeded" else seed)
        self.paddle, self.dropped, self.steps = 20, 0, 0
        self.ball = [self.random.randrange(SIDE - 2), 0]

    def step(self, action):
        self.steps += 1
        if self.quirk == "dies":
            os._exit(9)
        if self.quirk == "hangs":
            time.sleep(600)
        if self.quirk == "broken" or (self.quirk == "brittle" and self.ball == [7, 16]):
            return Outcome(0, False, True, crash='  File "catch.py", line 7\nValueError: seven')
        if self.quirk != "deaf":
            self.paddle = min(SIDE - 10, max(0, self.paddle + (0, -4, 4)[action]))
        self.ball[1] += 4
        reward = 0
        if self.ball[1] == SIDE - 4:
            reward = self.paddle - 2 < self.ball[0] < self.paddle + 10 and self.quirk != "pointless"
            self.ball = [self.random.randrange(SIDE - 2), 0]
            self.dropped += 1
        return Outcome(float(reward), self.dropped == BALLS, False)

    def screen(self):
        screen = np.full((SIDE, SIDE, 3), 30, np.uint8)
        if self.quirk == "noisy":
            screen[:] = np.random.default_rng(self.steps).integers(0, 3, (SIDE, SIDE, 1)) * 40
        screen[-3:, self.paddle : self.paddle + 10] = 90, 220, 90
        screen[self.ball[1] : self.ball[1] + 2, self.ball[0] : self.ball[0] + 2] = 255
        return screen


@dataclass(frozen=True)
class ToySource(Source):
    title: str = ""
    actions = ("stay", "left", "right")
    decisions_per_second = 15.0

    @property
    def name(self):
        return f"toy:{self.title}"

    @property
    def rules(self):
        return {"side": SIDE}

    @property
    def preset(self):
        return QUICK | {"copies": 16, "workers": 0}

    def open(self, needs):
        return Catch(self.title)


def play(player, games=10):
    """The mean score of a loaded player, through its public interface."""
    game, total = Catch(), 0
    for seed in range(games):
        game.reset(seed)
        player.reset()
        outcome = Outcome(0, False, False)
        while not outcome.terminated:
            outcome = game.step(player.act(game.screen()))
            total += outcome.reward
    return total / games
