"""One shot, from the release until everything is at rest."""

import math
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
_BIRD_TICKS, _MOST_TICKS = 1000, 1250
_TICKS_BETWEEN_CHECKS = 10
# Pymunk does not sweep fast bodies, so a tick is split until a bird moves less than its radius.
_LONGEST_STRIDE = 0.12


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
        self._free_ticks, self._leaves = free_flight(scene, pull)
        self._ticks = 0
        self._tap_tick = _MOST_TICKS
        self._world: World | None = None
        self._trail: list[Point] = []
        if self._may_tap_at(pull.tap_seconds):
            self._tap_tick = round(pull.tap_seconds / TICK)

    def tap(self) -> None:
        """Tap now, as a person does. Only the first tap that is not too early counts."""
        if self._tap_tick == _MOST_TICKS and self._may_tap_at(self._ticks * TICK):
            self._tap_tick = self._ticks

    def finish(self) -> Scene:
        """The scene that the shot leaves."""
        self._ticks = max(self._ticks, min(self._free_ticks, self._tap_tick))
        while not self.over:
            self._tick()
        scene = self._scene_now()
        bonus = scene.rules.unused_bird_points * len(scene.birds) if scene.won else 0
        return scene._replace(score=scene.score + bonus)

    def advance(self, ticks: int) -> Moment:
        """Go on a little. Once the shot is over, the moment's scene is the one `finish` gives."""
        for _ in range(ticks):
            if not self.over:
                self._tick()
        world, seconds = self._world, self._ticks * TICK
        flying = tuple(bird.now() for bird in world.birds) if world else (self._bird_in_flight(),)
        if not world or (world.birds and world.birds[0].struck_at == math.inf):
            self._trail.append((flying[0].x, flying[0].y))
        bursts = tuple(world.bursts) if world else ()
        scene, flying = (self.finish(), ()) if self.over else (self._scene_now(), flying)
        return Moment(scene, flying, tuple(self._trail), bursts, seconds)

    def _tick(self) -> None:
        if self._world is None and self._ticks >= min(self._free_ticks, self._tap_tick):
            if self._leaves and self._ticks >= self._free_ticks:
                self.over = True
                return
            self._world = World(self._scene, self._ticks * TICK)
            velocity = self._pull.velocity(self._ticks * TICK)
            self._world.add(self._bird_in_flight()).body.velocity = velocity
        if self._world is not None:
            self._simulate(self._world)
        self._ticks += 1

    def _scene_now(self) -> Scene:
        scene = self._scene._replace(birds=self._scene.birds[1:])
        if self._world is None:
            return scene
        return scene._replace(pieces=self._world.pieces(), score=scene.score + self._world.points)

    def _bird_in_flight(self) -> Piece:
        return Piece(self._bird, *self._pull.position(self._scene.pivot, self._ticks * TICK))

    def _may_tap_at(self, seconds: float) -> bool:
        flown = math.hypot(*self._pull.position((0, 0), seconds))
        return self._bird.category is not Category.RED_BIRD and flown >= _TAP_DISTANCE

    def _simulate(self, world: World) -> None:
        if self._ticks == self._tap_tick and world.birds:
            _use_ability(world, world.birds[0], self._scene.rules.egg)
        speed = 0.0
        for bird in tuple(world.birds):
            speed = max(speed, math.hypot(*bird.body.velocity))
            if bird.kind.blast:
                fuse = _FUSE_SECONDS if bird.kind.category is Category.BLACK_BIRD else 0.0
                if world.seconds >= bird.struck_at + fuse:
                    world.destroy(bird)
        world.tick(1 + int(speed * TICK / _LONGEST_STRIDE))
        if self._ticks % _TICKS_BETWEEN_CHECKS == 0:
            self._check_rest(world)

    def _check_rest(self, world: World) -> None:
        still = world.sweep()
        self.over = (still and not world.birds) or self._ticks >= _MOST_TICKS
        # What leans on a bird falls when it goes, so the shot lasts until the next check.
        for bird in tuple(world.birds):
            if self._ticks >= _BIRD_TICKS or (
                still and not bird.kind.blast and world.is_spent(bird)
            ):
                world.destroy(bird)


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
    for _ in range(_MOST_TICKS // _TICKS_BETWEEN_CHECKS):
        for _ in range(_TICKS_BETWEEN_CHECKS):
            world.tick()
        if world.sweep():
            break
    return scene._replace(pieces=world.pieces())
