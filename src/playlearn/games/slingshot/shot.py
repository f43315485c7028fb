"""One shot, from the release until everything is at rest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pymunk

from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.flight import TICK, free_flight
from playlearn.games.slingshot.kinds import Category, Kind, Point
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.world import Burst, Thing, World

_TAP_DISTANCE = 2.0
_BLUE_TURNS = tuple(math.radians(degrees) for degrees in (15, 5, -5))
_YELLOW_IMPULSE, _WHITE_IMPULSE, _EGG_IMPULSE = 4.0, 10.0, 6.0
_FUSE_SECONDS = 0.6
_BIRD_SECONDS, _MOST_SECONDS = 20.0, 25.0
_CHECK_SECONDS = 0.2
# Pymunk does not sweep fast bodies, so a tick is split until a bird moves less than its radius.
_LONGEST_STRIDE = 0.15


class Moment(NamedTuple):
    """All that a picture shows."""

    scene: Scene
    flying: tuple[Piece, ...] = ()
    trail: tuple[Point, ...] = ()
    bursts: tuple[Burst, ...] = ()
    seconds: float = 0.0


class Shot:
    """The next bird of `scene`, released. Stepping and finishing at once give the same result."""

    def __init__(self, scene: Scene, pull: Pull) -> None:
        self.over = False
        self._scene, self._pull, self._bird = scene, pull, scene.birds[0]
        free_ticks, self._leaves = free_flight(scene, pull)
        self._free_seconds = free_ticks * TICK
        self._seconds = self._shown_seconds = 0.0
        self._tap_seconds = pull.tap_seconds if self._may_tap_at(pull.tap_seconds) else math.inf
        self._tapped = self._tap_seconds < math.inf
        self._world: World | None = None
        self._steps: Iterator[float] | None = None
        self._trail: list[Point] = []

    def tap(self) -> None:
        """Tap now, as a person does. Only the first tap that is not too early counts."""
        if not self._tapped and self._may_tap_at(self._seconds):
            self._tap_seconds, self._tapped = self._seconds, True

    def finish(self) -> Scene:
        """The scene that the shot leaves."""
        self._run_until(math.inf)
        scene = self._scene_now()
        bonus = scene.rules.unused_bird_points * len(scene.birds) if scene.won else 0
        return scene._replace(score=scene.score + bonus)

    def advance(self, seconds: float) -> Moment:
        """Go on a little. Once the shot is over, the moment's scene is the one `finish` gives."""
        self._shown_seconds += seconds
        self._run_until(self._shown_seconds)
        world = self._world
        flying = tuple(bird.now() for bird in world.birds) if world else (self._bird_in_flight(),)
        if not world or (world.birds and world.birds[0].struck_at == math.inf):
            self._trail.append((flying[0].x, flying[0].y))
        bursts = tuple(world.bursts) if world else ()
        scene, flying = (self.finish(), ()) if self.over else (self._scene_now(), flying)
        return Moment(scene, flying, tuple(self._trail), bursts, self._seconds)

    def _run_until(self, seconds: float) -> None:
        if self._steps is None:
            # Until the bird is tapped or near something, its arc is known and nothing else moves.
            handover = min(self._free_seconds, self._tap_seconds)
            self._seconds = min(seconds, handover)
            self.over = self._leaves and self._seconds == self._free_seconds
            if self.over or seconds < handover:
                return
            self._world = World(self._scene, handover)
            bird = self._world.add(self._bird_in_flight())
            bird.body.velocity = self._pull.velocity(handover)
            self._steps = self._simulate(self._world, bird)
        for now in self._steps:
            self._seconds = now
            if now >= seconds:
                return
        self.over = True

    def _simulate(self, world: World, bird: Thing) -> Iterator[float]:
        """Yields the time after each step."""
        exploded = False
        while world.seconds < _MOST_SECONDS:
            if world.seconds >= min(self._tap_seconds, _fuse_end(world)):
                self._tap_seconds, exploded = math.inf, True
                if bird in world.birds:
                    _use_ability(world, bird, self._scene.rules.egg)
            # Much of a shot is its slow end, which can take two ticks at a step.
            if not exploded and world.is_calm():
                step = 2 * TICK
            else:
                speed = max((math.hypot(*each.body.velocity) for each in world.birds), default=0)
                step = TICK / (1 + int(speed * TICK / _LONGEST_STRIDE))
            check = min(world.seconds + _CHECK_SECONDS - step / 2, _fuse_end(world))
            exploded = False
            while not exploded and world.seconds < check and world.seconds < self._tap_seconds:
                exploded = world.step(step)
                yield world.seconds
            if _wind_down(world):
                return

    def _scene_now(self) -> Scene:
        scene = self._scene._replace(birds=self._scene.birds[1:])
        if self._world is None:
            return scene
        return scene._replace(pieces=self._world.pieces(), score=scene.score + self._world.points)

    def _bird_in_flight(self) -> Piece:
        return Piece(self._bird, *self._pull.position(self._scene.pivot, self._seconds))

    def _may_tap_at(self, seconds: float) -> bool:
        flown = math.hypot(*self._pull.position((0, 0), seconds))
        return self._bird.category is not Category.RED_BIRD and flown >= _TAP_DISTANCE


def _fuse_end(world: World) -> float:
    lit = world.birds and world.birds[0].kind.category is Category.BLACK_BIRD
    return world.birds[0].struck_at + _FUSE_SECONDS if lit else math.inf


def _wind_down(world: World) -> bool:
    """Take away the birds that are done. Returns whether the shot is over."""
    still = world.is_still()
    if still and not world.birds:
        return True
    world.clear_outside()
    # What leans on a bird falls when it goes, so the shot lasts until the next check.
    for bird in tuple(world.birds):
        spent = still and not bird.kind.blast and world.is_spent(bird)
        if spent or world.seconds > _BIRD_SECONDS:
            world.destroy(bird)
    return False


def _use_ability(world: World, bird: Thing, egg: Kind) -> None:
    body, category = bird.body, bird.kind.category
    if category is Category.BLACK_BIRD:
        world.destroy(bird)
    elif bird.struck_at < math.inf:
        return
    elif category is Category.YELLOW_BIRD:
        body.velocity += body.velocity.normalized() * (_YELLOW_IMPULSE / bird.kind.mass)
    elif category is Category.BLUE_BIRD:
        for turn in _BLUE_TURNS:
            world.add(bird.now()).body.velocity = body.velocity.rotated(turn)
        world.remove(bird)
    elif category is Category.WHITE_BIRD:
        world.add(Piece(egg, *body.position)).body.velocity = 0, -_EGG_IMPULSE / egg.mass
        body.velocity += pymunk.Vec2d(0, _WHITE_IMPULSE / bird.kind.mass)


def shoot(scene: Scene, pull: Pull) -> Scene:
    """The scene after the next bird. The same arguments always give the same result."""
    return Shot(scene, pull).finish()


def settle(scene: Scene) -> Scene:
    """The scene once its pieces have come to rest unharmed, as at the start of a level."""
    world = World(scene, settling=True)
    while not world.is_still() and world.seconds < _MOST_SECONDS:
        for _ in range(round(_CHECK_SECONDS / TICK)):
            world.step(TICK)
        world.clear_outside()
    return scene._replace(pieces=world.pieces())
