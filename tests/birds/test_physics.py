import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playlearn.games.slingshot import observation as columns
from playlearn.games.slingshot.aim import Pull, arcs_through
from playlearn.games.slingshot.generator import generate
from playlearn.games.slingshot.kinds import Category, platform
from playlearn.games.slingshot.observation import observe
from playlearn.games.slingshot.rules import ORIGINAL, PHYQ
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.shot import Shot, settle, shoot
from playlearn.games.slingshot.world import World

WOOD, ICE, STONE = Category.WOOD, Category.ICE, Category.STONE
PIG = PHYQ.pigs["BasicSmall"]
FAR_PIG = Piece(PIG, 17, -3.255)
actions = st.tuples(*[st.floats(-1, 1)] * 3)


def level(*pieces, birds=("BirdRed",), rules=PHYQ):
    return settle(Scene(pieces, tuple(rules.birds[name] for name in birds), rules=rules))


def sealed_pig(x, kind=PIG):
    walls = [Piece(platform(0.2, 1.2), x + side * 0.65, -2.9) for side in (-1, 1)]
    return Piece(kind, x, -3), *walls, Piece(platform(1.5, 0.2), x, -2.3)


def flying_after(seconds, bird, pull):
    return Shot(level(FAR_PIG, birds=[bird]), pull).advance(seconds).flying


def test_actions_are_pulls():
    assert Pull.from_action([0, 0, 0]) == pytest.approx((0.6, 0.45, 2))
    assert Pull.from_action([1, 1, -1]) == pytest.approx((0.5**0.5, 0.5**0.5, 0))
    assert Pull(0.6, 0.45, 2).action() == pytest.approx([0, 0, 0], abs=1e-6)


def test_a_full_pull_at_45_degrees_carries_21_units():
    pull, seconds = Pull.at(math.pi / 4), 2 * 7.0711 / 4.7088
    (start_x, start_y), (x, y) = pull.position((0, 0), 0), pull.position((0, 0), seconds)
    assert (x - start_x, y - start_y) == pytest.approx((21.237, 0), abs=0.001)


@given(st.floats(3, 15), st.floats(-2, 3))
def test_both_arcs_pass_through_their_target(x, y):
    low, high = arcs_through((0, 0), (x, y))
    assert low.down < high.down
    for arc in (low, high):
        assert arc.position((0, 0), arc.seconds_to(x)) == pytest.approx((x, y), abs=0.02)


def test_a_pig_and_an_unused_bird_score():
    scene = level(Piece(PIG, 0, -3.25), birds=["BirdRed"] * 2)
    after = shoot(scene, arcs_through(scene.pivot, (0, -3.25))[0])
    assert (after.won, after.score, len(after.birds)) == (True, 15_000, 1)


def test_a_miss_with_the_last_bird_loses():
    after = shoot(level(FAR_PIG), Pull(0.3, 0.3))
    assert (after.over, after.won, after.score) == (True, False, 0)


@pytest.mark.parametrize(
    ("rules", "bird", "material", "damage", "points"),
    [
        (PHYQ, "BirdRed", STONE, 11.22 * 4 * 0.545 - 15, 90),
        (PHYQ, "BirdYellow", WOOD, 11.22 * 4 * 0.483 * 2.4 - 2.5, 500),
        (ORIGINAL, "BirdBlue", WOOD, 4 * 0.25, 0),
    ],
)
def test_a_bird_damages_a_block_by_its_speed(rules, bird, material, damage, points):
    scene = level(Piece(rules.blocks["SquareHole", material], 0, -3.05), rules=rules)
    world, kind = World(scene), rules.birds[bird]
    touching = -(scene.pieces[0].kind.width + kind.width) / 2
    world.add(Piece(kind, touching, -3.1)).body.velocity = 4, 0
    world.step(0.001)
    assert (world.pieces()[0].damage, world.points) == (pytest.approx(damage), points)


def test_a_fall_hurts_by_the_mass_of_what_falls():
    world = World(level())
    world.add(Piece(PHYQ.pigs["BasicBig"], 0, -3.5 + 0.485 + 0.02 + 2))
    for _ in range(500):
        world.step(0.002)
    speed = math.sqrt(2 * 4.7088 * 2)
    assert world.pieces()[0].damage == pytest.approx(5.61 * speed * 1.4 - 1, rel=0.01)


@pytest.mark.parametrize(
    ("rules", "kind", "speed"),
    [
        (PHYQ, PHYQ.blocks["RectFat", WOOD], 4.7088),
        (PHYQ, PHYQ.tnt, 9.81),
        (ORIGINAL, ORIGINAL.blocks["RectFat", WOOD], 4.905 * (1 - math.exp(-1))),
    ],
)
def test_each_thing_has_its_own_gravity_and_damping(rules, kind, speed):
    world = World(level(rules=rules))
    body = world.add(Piece(kind, 0, 10)).body
    body.angular_velocity = 1
    for _ in range(50):
        world.step(0.02)
    assert -body.velocity.y == pytest.approx(speed, rel=0.02)
    assert body.angular_velocity == pytest.approx(math.exp(-kind.angular_damping), rel=0.01)


def test_a_red_bird_bounces_back_at_43_percent():
    world = World(level())
    body = world.add(Piece(PHYQ.birds["BirdRed"], 0, -3.33)).body
    body.velocity = 0, -5
    world.step(0.001)
    assert body.velocity.y == pytest.approx(0.43 * 5, rel=0.01)


def test_tnt_chains_and_hurts_through_walls():
    tnt = [Piece(PHYQ.tnt, x, -3.16) for x in (-3.5, -1.5)]
    scene = level(*sealed_pig(0, PHYQ.pigs["BasicBig"]), *tnt)
    world = World(scene)
    world.destroy(world.add(Piece(PHYQ.tnt, -5.5, -3.16)))
    world.step(0.001)
    (pig,) = (piece for piece in world.pieces() if piece.kind.category is not Category.PLATFORM)
    assert pig.damage == pytest.approx(100 * (1 - math.hypot(1.5, 0.165) / 2.5), abs=0.5)


def test_a_yellow_bird_dashes_but_not_if_tapped_at_the_sling():
    dashed, early = (flying_after(0.7, "BirdYellow", Pull(0.8, 0.6, tap))[0] for tap in (0.5, 0.1))
    assert (early.x, early.y) == pytest.approx(Pull(0.8, 0.6).position((-12.15, -1.7), 0.7))
    assert math.dist(dashed[1:3], early[1:3]) == pytest.approx(4 / 0.483 * 0.2, abs=0.15)


def test_a_blue_bird_splits_in_three():
    pull = Pull(0.8, 0.6, 0.5)
    x, y = pull.position((-12.15, -1.7), 0.5)
    birds = flying_after(0.6, "BirdBlue", pull)
    headings = [math.degrees(math.atan2(bird.y - y, bird.x - x)) for bird in birds]
    assert np.diff(headings) == pytest.approx([-10, -10], abs=0.3)


@pytest.mark.parametrize("bird", ["BirdRed", "BirdBlack", "BirdWhite"])
def test_only_explosions_reach_a_sealed_pig(bird):
    scene = level(*sealed_pig(0), birds=[bird])
    over = arcs_through(scene.pivot, (0, -1.2))[0]
    tapped = shoot(scene, over._replace(tap_seconds=over.seconds_to(12.15)))
    assert tapped.won == (bird != "BirdRed")
    assert not shoot(scene, over).won


def test_a_black_bird_explodes_soon_after_it_lands():
    scene = level(*sealed_pig(0), birds=["BirdBlack"])
    assert shoot(scene, arcs_through(scene.pivot, (-0.75, -3))[0]).won


@given(st.floats(-0.2, 0.2), st.floats(0.31, 0.6))
def test_the_fastest_bird_cannot_cross_a_thin_wall(angle, tap):
    scene = level(Piece(platform(0.06, 40), -4, 0), FAR_PIG, birds=["BirdYellow"])
    shot = Shot(scene, Pull.at(angle, 1, tap))
    while not shot.over:
        assert all(bird.x < -4 for bird in shot.advance(0.2).flying)


def test_a_pig_that_leaves_the_world_dies():
    assert level(Piece(PIG, 18, -3.25)).won


def test_what_stands_on_a_destroyed_block_falls():
    post = Piece(PHYQ.blocks["RectBig", ICE], -6, -2.54, math.pi / 2)
    scene = level(post, Piece(PIG, -6, -1.3), birds=["BirdBlue"])
    assert shoot(scene, arcs_through(scene.pivot, (-6, -2.8))[0]).won


@given(st.integers(0, 2**32), actions)
def test_a_shot_is_the_same_watched_or_not_and_after_other_shots(seed, action):
    scene, pull = generate(seed), Pull.from_action(action)
    first = shoot(scene, pull)
    shoot(scene, Pull.at(random.Random(seed).random()))
    shot = Shot(scene, pull)
    while not shot.over:
        last = shot.advance(0.12)
    assert last.scene == first
    assert np.isfinite(observe(first)).all()


def test_the_observation_lists_everything_from_the_sling():
    pieces = (
        Piece(platform(4, 1), 7.85, 0.3, math.radians(30)),
        Piece(PHYQ.blocks["RectBig", WOOD], -0.15, -1.7, math.radians(-100)),
        Piece(PHYQ.blocks["TriangleHole", WOOD], -2.15, -1.7, math.radians(270)),
        Piece(PIG, -2.15, 0.3, 1),
    )
    table = observe(Scene(pieces, (PHYQ.birds["BirdWhite"], PHYQ.birds["BirdRed"])))
    table[:, columns.X : columns.ANGLE] *= 20
    expected = [
        [1, 5, 0, 0, 0.5, 0.5, 0, 1, 0, 0],
        [1, 1, -0.5, 0, 0.5, 0.5, 0, 1, 0, 0],
        [1, 6, 10, 2, 0.47, 0.45, 0, 1, 0, 0],
        [1, 8, 10, 0, 0.79, 0.78, -0.5, 0, 1, 1],
        [1, 8, 12, 0, 0.184, 1.886, -10 / 180, 0, 0, 0],
        [1, 11, 20, 2, 4, 1, 30 / 180, 0, 0, 0],
        [1, 12, 0, -1.8, 0, 0, 0, 0, 0, 0],
    ]
    assert table[:7] == pytest.approx(np.array(expected), abs=1e-5)
    assert not table[7:].any()
