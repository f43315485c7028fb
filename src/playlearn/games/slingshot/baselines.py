"""Players that do not learn, to measure levels and agents against."""

import math
import random
from collections.abc import Callable, Iterator
from itertools import islice

from playlearn.games.slingshot.aim import CONTROLS, Pull, arcs_through
from playlearn.games.slingshot.flight import TICK, free_flight
from playlearn.games.slingshot.kinds import Category
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.shot import shoot

Strategy = Callable[[Scene, random.Random], Pull]

SEARCH_TRIES = 1000


def play(scene: Scene, strategy: Strategy, rng: random.Random) -> Scene:
    """One attempt at a level. Shots go through actions, as an agent's do."""
    while not scene.over:
        scene = shoot(scene, Pull.from_action(strategy(scene, rng).action()))
    return scene


def random_shot(scene: Scene, rng: random.Random) -> Pull:
    return Pull.from_action([rng.uniform(-1, 1) for _ in CONTROLS])


def aimed_shot(scene: Scene, rng: random.Random) -> Pull:
    """Full power at a pig, on whichever arc at whichever pig gets nearest before it hits."""

    def shortfall(pig: Piece, pull: Pull) -> float:
        ticks, _ = free_flight(scene, pull)
        return math.dist(pull.position(scene.pivot, ticks * TICK), (pig.x, pig.y))

    shots = [(pig, arc) for pig in scene.pigs for arc in arcs_through(scene.pivot, (pig.x, pig.y))]
    return min(shots, key=lambda shot: shortfall(*shot))[1] if shots else Pull.at(math.pi / 4)


def searched_shot(scene: Scene, rng: random.Random, tries: int = SEARCH_TRIES) -> Pull:
    """The first of `tries` simulated shots that wins, or else the one that hurts the pigs most."""
    best, best_rank = Pull(0, 0), (-math.inf, -math.inf, 0)
    for pull in islice(candidates(scene, rng), tries):
        after = shoot(scene, Pull.from_action(pull.action()))
        if after.won:
            return pull
        life = sum(pig.kind.life - pig.damage for pig in after.pigs)
        if (rank := (-len(after.pigs), -life, after.score)) > best_rank:
            best, best_rank = pull, rank
    return best


def candidates(scene: Scene, rng: random.Random) -> Iterator[Pull]:
    """Endless shots worth trying: most pass near something, and are tapped on the way there."""
    loose = [piece for piece in scene.pieces if piece.kind.category is not Category.PLATFORM]
    while True:
        piece = rng.choice(loose)
        spread = rng.choice((0.25, 0.6, 2.0))
        target = rng.gauss(piece.x, spread), rng.gauss(piece.y, spread)
        arcs = arcs_through(scene.pivot, target, min(1.0, rng.uniform(0.6, 1.6)))
        if arcs and rng.random() < 0.85:
            pull = rng.choice(arcs)
            arrival = pull.seconds_to(target[0] - scene.pivot[0])
            yield pull._replace(tap_seconds=arrival * min(1.0, rng.uniform(0.4, 1.3)))
        else:
            yield Pull.at(rng.uniform(-0.1, 1.4), 1.0, rng.uniform(0.0, 4.0))
