"""Seeded levels under the Phy-Q rules: a puzzle or two, placed at random among distractions."""

import random
from typing import Literal

from playlearn.games.slingshot.puzzles import PUZZLES, Puzzle
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.shot import settle
from playlearn.games.slingshot.site import Site

Split = Literal["train", "test"]

_NEAREST = -8.0
_HIGHEST_TOP = 9.0
_PAIR_SHARE, _RAISED_SHARE = 0.12, 0.6
_BLOCK_NAMES = tuple(dict.fromkeys(name for name, _ in PHYQ.blocks))


def generate(seed: int, split: Split = "train") -> Scene:
    """The level for a seed. The two splits draw on unrelated streams, whatever the seeds."""
    rng = random.Random(f"{split} {seed}")
    count = 2 if rng.random() < _PAIR_SHARE else 1
    return arrange(rng.choices(PUZZLES, [puzzle.weight for puzzle in PUZZLES], k=count), rng)


def arrange(puzzles: list[Puzzle], rng: random.Random) -> Scene:
    """A level of these puzzles from left to right, leaving out any that there is no room for."""
    pieces: list[Piece] = []
    birds: list[str] = []
    taken: list[tuple[float, float]] = []
    for puzzle in puzzles:
        nearest = taken[-1][1] + 2 if taken else _NEAREST
        if nearest > puzzle.furthest:
            break
        site = Site(rng)
        birds += puzzle.build(site)
        span = site.span()
        leaves_room = len(puzzles) > 1 and not taken
        left = rng.uniform(nearest, _NEAREST + 2 if leaves_room else puzzle.furthest)
        # The further off, the lower a bird can come.
        headroom = min(_HIGHEST_TOP - span.top, 1.5 + 0.6 * (puzzle.furthest - left), 6.0)
        raised = not leaves_room and headroom > 0.3 and rng.random() < _RAISED_SHARE
        pieces += site.place(left, rng.uniform(0.3, headroom) if raised else 0.0)
        taken.append((left, left + span.right - span.left))
    for _ in range(rng.choice((0, 0, 1, 2, 3))):
        pieces += _distraction(Site(rng), taken)
    return settle(Scene(tuple(pieces), tuple(PHYQ.birds[name] for name in birds)))


def _distraction(site: Site, taken: list[tuple[float, float]]) -> list[Piece]:
    """A block that is no part of any puzzle, if the spot drawn for it is free."""
    site.put(site.block(*_BLOCK_NAMES), 0, 0)
    left, span = site.between(_NEAREST, 11), site.span()
    right = left + span.right - span.left
    if any(left < end + 1 and right > start - 1 for start, end in taken):
        return []
    taken.append((left, right))
    return site.place(left, site.between(0.5, 6) if site.chance(0.25) else 0.0)
