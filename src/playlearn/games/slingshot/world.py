"""A scene in motion: collisions, damage, explosions and the score for them."""

import math
from typing import NamedTuple

import pymunk

from playlearn.games.slingshot.bodies import LOOSE_SHAPES, fixed_shape, moving_parts
from playlearn.games.slingshot.flight import TICK
from playlearn.games.slingshot.kinds import BIRDS, GRAVITY, Blast, Category, Kind, platform
from playlearn.games.slingshot.scene import GROUND_Y, Piece, Scene

_LEAST_BOUNCING_SPEED = 1.0
_CALM_BODIES, _CALM_SPEED = 5, 3.0
_IDLE_SPEED, _IDLE_SECONDS = 0.08, 0.2
# A new space knows no contact forces, so its first step is solved with care.
_ITERATIONS, _FIRST_ITERATIONS = 8, 30
# As in Science Birds. Some of its levels are balancing acts that fall with fewer.
_SETTLING_ITERATIONS = 100
# A chip of ice beside TNT would otherwise cross a platform between two steps.
_FASTEST_DEBRIS = 20.0
# Less movement than this is the solver's noise, which must not add up from shot to shot.
_UNMOVED = 0.01
_GROUND_DEPTH = 10.0
_EVERYTHING = pymunk.ShapeFilter()


class Burst(NamedTuple):
    """Something was destroyed here."""

    piece: Piece
    seconds: float


class Thing:
    """A piece that has a body."""

    __slots__ = ("body", "damage", "kind", "parts", "piece", "struck_at")

    def __init__(
        self, piece: Piece, body: pymunk.Body, *parts: pymunk.Shape | pymunk.Constraint
    ) -> None:
        self.piece, self.kind, self.damage = piece, piece.kind, piece.damage
        self.body, self.parts = body, parts
        self.struck_at = math.inf

    def now(self) -> Piece:
        if self.kind.category is Category.PLATFORM:
            return self.piece
        _, x, y, angle, _ = self.piece
        (new_x, new_y), new_angle = self.body.position, self.body.angle
        if max(abs(new_x - x), abs(new_y - y), abs(new_angle - angle)) > _UNMOVED:
            x, y, angle = new_x, new_y, new_angle
        return Piece(self.kind, x, y, angle, self.damage)


class World:
    """Built anew for each shot, so that nothing but the scene and the pull decides the result.

    Pieces are taken to be at rest, unless they are `settling`: then they fall, and take no harm.
    """

    def __init__(self, scene: Scene, seconds: float = 0.0, settling: bool = False) -> None:
        self.seconds, self.points = seconds, 0
        self.bursts: list[Burst] = []
        self.birds: list[Thing] = []
        self._rules, self._half_width = scene.rules, scene.half_width
        self._outside = (
            pymunk.BB(-math.inf, -math.inf, -scene.half_width, math.inf),
            pymunk.BB(scene.half_width, -math.inf, math.inf, math.inf),
        )
        self._things: dict[pymunk.Shape, Thing] = {}
        self._moving: list[Thing] = []
        self._doomed: list[Thing] = []
        self._space = space = pymunk.Space()
        space.gravity = 0, -GRAVITY
        space.collision_slop = 0.005
        ground = platform(4 * scene.half_width, _GROUND_DEPTH)
        self._ground = self.add(Piece(ground, 0, GROUND_Y - _GROUND_DEPTH / 2))
        for piece in scene.pieces:
            self.add(piece)
        if not settling:
            self._fall_asleep()
            space.on_collision(begin=self._meet)
        space.iterations = _SETTLING_ITERATIONS if settling else _ITERATIONS
        space.idle_speed_threshold, space.sleep_time_threshold = _IDLE_SPEED, _IDLE_SECONDS

    def add(self, piece: Piece) -> Thing:
        anchor, skin = self._space.static_body, self._rules.skin
        if piece.kind.category is Category.PLATFORM:
            shape = fixed_shape(piece, anchor, skin)
            thing = Thing(piece, anchor, shape)
            self._space.add(shape)
        else:
            body, shape, drags = moving_parts(piece, anchor, skin)
            thing = Thing(piece, body, shape, *drags)
            self._space.add(body, *thing.parts)
            (self.birds if piece.kind.category in BIRDS else self._moving).append(thing)
        self._things[shape] = thing
        return thing

    def remove(self, thing: Thing) -> None:
        (self.birds if thing.kind.category in BIRDS else self._moving).remove(thing)
        self._things = {shape: other for shape, other in self._things.items() if other is not thing}
        self._space.remove(*thing.parts, thing.body)

    def destroy(self, thing: Thing) -> None:
        """Remove and score a thing, and let it explode if it does."""
        piece = thing.now()
        self.remove(thing)
        self.points += thing.kind.points
        self.bursts.append(Burst(piece, self.seconds))
        if thing.kind.blast:
            self._explode(piece, thing.kind.blast)

    def step(self, seconds: float) -> bool:
        """Returns whether anything exploded."""
        self.seconds += seconds
        self._space.step(seconds)
        exploded = False
        while self._doomed:
            thing = self._doomed.pop()
            self.destroy(thing)
            exploded |= bool(thing.kind.blast)
        return exploded

    def pieces(self) -> tuple[Piece, ...]:
        """Everything but the birds and the ground."""
        return tuple(
            thing.now()
            for thing in self._things.values()
            if thing is not self._ground and thing not in self.birds
        )

    def clear_outside(self) -> None:
        """Destroy what has left the world."""
        for region in self._outside:
            shapes = self._space.bb_query(region, LOOSE_SHAPES)
            for thing in [self._things[shape] for shape in shapes]:
                if abs(thing.body.position.x) - thing.kind.width / 2 > self._half_width:
                    if thing in self.birds:
                        self.remove(thing)
                    else:
                        self._hurt(thing, thing.kind.life)

    def is_still(self) -> bool:
        """Whether all but the birds are at rest."""
        return not self._doomed and all(thing.body.is_sleeping for thing in self._moving)

    def is_calm(self) -> bool:
        """Whether only a few slow things are awake. A tall stack would sway at a longer step."""
        awake = [each.body for each in (*self.birds, *self._moving) if not each.body.is_sleeping]
        few = len(awake) <= _CALM_BODIES
        return few and all(math.hypot(*body.velocity) < _CALM_SPEED for body in awake)

    def is_spent(self, bird: Thing) -> bool:
        """Whether it is at rest, or rolls along the ground with nothing in its way."""
        if bird.body.is_sleeping:
            return True
        (x, y), (speed_x, speed_y), size = bird.body.position, bird.body.velocity, bird.kind.width
        if y > GROUND_Y + size or abs(speed_y) > _LEAST_BOUNCING_SPEED:
            return False
        # Damping stops a rolling ball within 3 / damping seconds' travel. Its spin may add to that.
        coast = (3 * speed_x - bird.body.angular_velocity * size / 2) / bird.kind.angular_damping
        left, right = sorted((x, x + coast))
        ahead = pymunk.BB(left - size, GROUND_Y + size / 4, right + size, GROUND_Y + 2 * size)
        shapes = self._space.bb_query(ahead, _EVERYTHING)
        return all(self._things[shape] in (*self.birds, self._ground) for shape in shapes)

    def _fall_asleep(self) -> None:
        """Sleep in heaps that know their contacts, so that what nothing touches cannot move."""
        space = self._space
        space.iterations = _FIRST_ITERATIONS
        space.step(TICK)
        space.idle_speed_threshold, space.sleep_time_threshold = _FASTEST_DEBRIS, TICK / 2
        space.step(TICK)

    def _meet(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        first_shape, second_shape = arbiter.shapes
        first, second = self._things[first_shape], self._things[second_shape]
        (first_x, first_y), (second_x, second_y) = first.body.velocity, second.body.velocity
        x, y = first_x - second_x, first_y - second_y
        speed = math.hypot(x, y)
        if speed > _LEAST_BOUNCING_SPEED and (bounce := max(first.kind.bounce, second.kind.bounce)):
            normal_x, normal_y = arbiter.normal
            if abs(x * normal_x + y * normal_y) > _LEAST_BOUNCING_SPEED:
                arbiter.restitution = bounce
        first_attacks = abs(first_x * x + first_y * y) > abs(second_x * x + second_y * y)
        mass = (first if first_attacks else second).kind.mass if speed else 0.0
        self._strike(first, second.kind, speed, mass)
        self._strike(second, first.kind, speed, mass)

    def _strike(self, victim: Thing, other: Kind, speed: float, attacker_mass: float) -> None:
        if victim.kind.life == math.inf:
            if victim.kind is self._rules.egg and victim.struck_at == math.inf:
                self._doomed.append(victim)
            victim.struck_at = min(victim.struck_at, self.seconds)
        elif damage := self._rules.damage(victim.kind, other, speed, attacker_mass):
            self._hurt(victim, damage)
            if other.damage_factors:
                self.points += self._rules.hit_points(damage, victim.kind.life - victim.damage)

    def _hurt(self, thing: Thing, damage: float) -> None:
        if thing.damage < thing.kind.life <= thing.damage + damage:
            self._doomed.append(thing)
        thing.damage += damage

    def _explode(self, source: Piece, blast: Blast) -> None:
        centre = pymunk.Vec2d(source.x, source.y)
        found = self._space.point_query(centre, blast.radius, _EVERYTHING)
        reached = {self._things[hit.shape] for hit in found}
        for thing in self._moving:
            if thing in reached:
                away = thing.body.position - centre
                damage, impulse = self._rules.blast_effect(blast, max(away.length, _UNMOVED))
                self._hurt(thing, damage)
                kick = min(impulse / thing.kind.mass, _FASTEST_DEBRIS)
                thing.body.velocity += away.normalized() * kick
