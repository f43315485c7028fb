"""Separate random streams for each purpose, so that no two ever share games."""

import enum

import numpy as np


class Purpose(enum.IntEnum):
    AGENT = 0
    TRAINING = 1
    SELECTION = 2
    FINAL_SCORE = 3
    EVALUATION = 4
    BASELINE = 5
    SKILL = 6
    CLIP = 7


def stream(seed: int, purpose: Purpose, number: int = 0) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(purpose, number))
