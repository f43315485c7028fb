"""The ideas behind generated levels. Each builds on a site and names the birds it needs."""

import math
from collections.abc import Callable
from typing import NamedTuple

from playlearn.games.slingshot.kinds import Category
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.site import Site

RED, YELLOW, BLUE, BLACK, WHITE = "BirdRed", "BirdYellow", "BirdBlue", "BirdBlack", "BirdWhite"
Birds = list[str]


def _any_bird(site: Site) -> Birds:
    return site.rng.choices([RED, YELLOW, BLUE, BLACK, WHITE], [16, 1, 1, 1, 1])


def in_the_open(site: Site) -> Birds:
    """A pig that one arc or both can reach."""
    site.pig(0, medium=0.15)
    if site.chance(0.35):
        site.wall(-site.between(1.2, 2.5), 0, site.between(0.8, 3.5))
    elif site.chance(0.5):
        site.roof(-site.between(0.3, 1.5), site.between(0.4, 1.5), site.between(1.0, 2.2))
    return _any_bird(site)


def tough_pig(site: Site) -> Birds:
    """A big pig, which takes several hits and moves with each."""
    site.put(PHYQ.pigs["BasicBig"], 0, 0)
    if site.chance(0.6):
        site.wall(site.between(0.7, 4), 0, site.between(1, 4))
    return [RED] * site.rng.randint(3, 4)


def tunnel(site: Site) -> Birds:
    """The bird, or something it hits, must roll or slide in under a low roof."""
    length, mouth = site.between(1.2, 3.2), site.between(0.9, 1.4)
    site.pig(length - site.between(0.35, 0.6))
    site.roof(0, length, mouth)
    if site.chance(0.6):
        site.wall(length, 0, mouth + site.thickness)
    porch = site.between(0.6, 2.5)
    site.shelf(-porch, 0, 0)
    if site.chance(0.65):
        pushed = site.block("Circle", "CircleSmall", "SquareHole", "SquareSmall", "RectFat")
        site.put(pushed, site.between(0.4 - porch, length - 1.4), 0)
    return [RED]


def rolling(site: Site) -> Birds:
    """A ball must roll down a ramp to a pig that is walled off from the sling."""
    height, run, ledge = site.between(0.8, 2.4), site.between(1.8, 4), site.between(0.7, 1.6)
    site.shelf(-ledge, 0, height)
    site.slope(0, height, run, 0)
    ball = site.block("Circle", "Circle", "CircleSmall")
    site.put(ball, -site.between(0.15, ledge - 0.3), height)
    pig = run + site.between(0.4, 1.4)
    site.pig(pig)
    clearance = site.between(1.0, 1.3)
    start = site.between(0.1, 0.5)
    site.slope(run, clearance, run * start, height * (1 - start) + clearance)
    site.roof(run, pig + 0.6, clearance)
    return [RED]


def falling(site: Site) -> Birds:
    """Something must be knocked off a high shelf on to a pig behind a wall."""
    height, ledge, gap = site.between(1.3, 3.6), site.between(0.9, 2.6), site.between(1.2, 2.2)
    site.shelf(-ledge, 0, height)
    site.wall(-site.between(site.thickness, ledge), 0, height - site.thickness)
    weight = site.block("Circle", "Circle", "Circle", "CircleSmall", "SquareHole", "SquareSmall")
    site.put(weight, -site.between(0.2, min(ledge - 0.3, 1.0)), height)
    site.pig(gap - site.between(0.3, 0.8))
    lid = height + site.between(1.0, 1.6)
    site.wall(gap, 0, lid if site.chance(0.8) else site.between(0.6, height))
    if site.chance(0.85):
        top = site.roof(-site.between(0, 0.5), gap + site.thickness, lid)
        if site.chance(0.4):
            site.put(site.block("Circle", "Triangle", "SquareHole"), gap / 2, top)
    return [RED]


def trapdoor(site: Site) -> Birds:
    """Of several balls on a roof, one can be rolled off its end into the pig's pen."""
    length, height = site.between(2.5, 6), site.between(1.4, 2.8)
    site.shelf(-length, 0, height)
    balls = site.rng.randint(1, min(3, int(length / 1.2)))
    for place in range(balls):
        x = -(place + site.between(0.35, 0.65)) * length / balls
        site.put(site.block("Circle", "Circle", "CircleSmall"), x, height)
    far, pig = site.between(1.1, 1.9), -site.between(0.2, 0.7)
    site.pig(pig)
    site.wall(pig - site.between(0.4, 0.8) - site.thickness, 0, height - site.thickness)
    site.slope(0.1, 0, far, height * site.between(0.4, 0.7))
    site.wall(far, 0, height + site.between(0.2, 1.2))
    return [RED]


def bouncing(site: Site) -> Birds:
    """The pig is covered, and the bird must come back at it off a wall or a bank."""
    cover, gap = site.between(0.9, 1.8), site.between(0.7, 1.6)
    inside = site.between(0.8, 1.3)
    site.pig(-site.between(0.25, 0.55))
    site.wall(-cover - site.thickness, 0, site.roof(-cover, 0, inside))
    site.wall(gap, 0, inside + site.between(1.2, 3.5))
    if site.chance(0.6):
        site.slope(0.1, 0, gap, gap * site.between(0.5, 1.1))
    return [RED]


def window(site: Site) -> Birds:
    """The way in is a gap in a wall, with the pig somewhere below it."""
    sill, gap, room = site.between(0.5, 2.6), site.between(0.8, 1.5), site.between(1.4, 3.2)
    top = sill + gap + site.between(0.3, 1.5)
    inside = site.wall(0, 0, sill)
    site.wall(0, sill + gap, top)
    site.roof(0, site.wall(inside + room, 0, top), top)
    site.pig(inside + site.between(0.4, room - 0.4))
    return [RED]


def toppling(site: Site) -> Birds:
    """A tall block must be tipped over on to a pig in a covered dip."""
    step = site.between(0.7, 1.1)
    ledge = site.between(0.6, 1.6)
    site.shelf(-ledge, 0, step)
    site.wall(-ledge, 0, step)
    top = site.put(site.block("RectBig", "RectBig", "RectMedium"), -0.2, step, upright=True)
    pig = site.between(0.6, 1.3)
    site.pig(pig)
    site.roof(-site.between(0, 0.8), pig + site.between(0.6, 1.5), top + site.between(0.2, 0.6))
    return [RED]


def _storeys(site: Site, x: float, count: int, pigs: int) -> float:
    """A tower of posts and beams, with pigs on some of its floors. Returns its top."""
    homes, floor = site.rng.sample(range(count + 1), min(pigs, count + 1)), 0.0
    for storey in range(count):
        post = site.block("RectSmall", "RectFat", "RectMedium", "RectBig", "RectSmall")
        beam = site.block("RectBig", "RectBig", "RectMedium")
        reach = site.between(0.5, 0.58)
        if storey in homes:
            site.pig(x, floor)
        site.put(post, x - reach, floor, upright=True)
        floor = site.put(beam, x, site.put(post, x + reach, floor, upright=True))
    if count in homes:
        return site.pig(x, floor, medium=0.3)
    ornament = site.block("Triangle", "TriangleHole", "SquareHole", "CircleSmall", "RectTiny")
    return site.put(ornament, x, floor)


def towers(site: Site) -> Birds:
    """Buildings with pigs in them, to be brought down."""
    count = site.rng.choice((1, 1, 2, 2, 3))
    for place in range(count):
        _storeys(site, place * 2.2, site.rng.randint(1, 3), site.rng.randint(1, 2))
    return site.rng.choices([RED, YELLOW, BLUE, BLACK, WHITE], [5, 2, 1, 1, 1], k=count)


def weak_point(site: Site) -> Birds:
    """Pigs in a stone house on stilts, out of the bird's reach until the stilts go."""
    stilt = site.block(
        "RectBig", "RectMedium", material=site.rng.choice([Category.ICE, Category.WOOD])
    )
    beam = site.block("RectBig", material=Category.STONE)
    site.put(stilt, -0.75, 0, upright=True)
    floor = site.put(beam, 0, site.put(stilt, 0.75, 0, upright=True))
    for x in site.rng.choice([(0.0,), (-0.26, 0.26)]):
        site.pig(x, floor)
    side = site.block("RectFat", material=Category.STONE)
    site.put(side, -0.75, floor, upright=True)
    top = site.put(beam, 0, site.put(side, 0.75, floor, upright=True))
    if site.chance(0.5):
        site.wall(site.between(1.2, 2), 0, top + site.between(-1, 1))
    return [RED]


def barricade(site: Site) -> Birds:
    """One bird clears the doorway and the next goes in."""
    door = site.block(
        "RectBig",
        "RectMedium",
        "RectSmall",
        "SquareHole",
        material=site.rng.choice([Category.ICE, Category.WOOD]),
    )
    top = 0.0
    for x in site.rng.choice([(-0.5,), (-0.5, -1.4)]):
        top = site.put(door, x, 0, upright=True)
    room = site.between(1.6, 2.8)
    site.roof(0, site.wall(room, 0, top + 0.2), top + 0.2)
    site.pig(room - site.between(0.3, 0.6))
    return [*_any_bird(site), RED]


def _sealed_pig(site: Site, left: float, width: float) -> tuple[float, float]:
    """Returns the right side and the top of its box."""
    inside, height = site.wall(left, 0, 0.9), 0.9
    site.pig(inside + width / 2)
    right = site.wall(inside + width, 0, height)
    return right, site.roof(left, right, height)


def dynamite(site: Site) -> Birds:
    """No bird can touch the pig, but TNT lies near it."""
    right, top = _sealed_pig(site, 0, site.between(0.7, 1.3))
    where = site.rng.choice([(-site.between(0.4, 0.9), 0), (right / 2, top), (right + 0.45, 0)])
    site.put(PHYQ.tnt, *where)
    if where[0] < 0 and site.chance(0.5):
        site.put(PHYQ.tnt, where[0] - site.between(0.8, 1.8), 0)
    return _any_bird(site)


def bomb(site: Site) -> Birds:
    """Sealed pigs that a black bird must burst beside, or between."""
    right, top = _sealed_pig(site, 0, site.between(0.8, 3.5))
    if site.chance(0.5):
        if right < 2.6:
            _sealed_pig(site, right + site.between(0.3, 1.4), site.between(0.7, 1.2))
    elif site.chance(0.6):
        site.put(site.block("RectFat", "Circle", "SquareTiny", "RectSmall"), right / 2, top)
    return [BLACK]


def well(site: Site) -> Birds:
    """A pig at the bottom of a shaft, for a white bird's egg."""
    width, depth = site.between(0.6, 1.1), site.between(1.4, 3.2)
    inside = site.wall(0, 0, depth)
    site.wall(inside + width, 0, depth)
    site.pig(inside + width / 2)
    return [WHITE]


def chute(site: Site) -> Birds:
    """A slanting passage, which a yellow bird's straight dash can enter."""
    slant, length = site.between(0.15, 0.8), site.between(1.5, 3.2)
    x, y = -length * math.cos(slant), length * math.sin(slant)
    opening = site.between(0.9, 1.3) / math.cos(slant)
    site.slope(x - 0.3, y, -0.3, 0)
    site.slope(0.5, opening - 0.8 * math.tan(slant), x - 0.3, y + opening + 0.3)
    site.wall(0.5, 0, opening)
    site.pig(0.15)
    return [YELLOW]


def scatter(site: Site) -> Birds:
    """Pigs on ledges one above another, for a blue bird's three parts."""
    rise, shift = site.between(1.2, 2.6), site.between(0, 1.6)
    site.pig(0)
    site.shelf(shift - site.between(0.4, 0.9), shift + site.between(0.4, 0.9), rise)
    site.pig(shift, rise)
    return [BLUE]


class Puzzle(NamedTuple):
    build: Callable[[Site], Birds]
    weight: float
    furthest: float
    """The greatest x for its left end at ground level. Further off, no shot arrives as it needs."""


PUZZLES = (
    Puzzle(in_the_open, 2, 7),
    Puzzle(tough_pig, 0.7, 3),
    Puzzle(tunnel, 2, 4),
    Puzzle(rolling, 2, 3),
    Puzzle(falling, 3, 3),
    Puzzle(trapdoor, 1.5, 0),
    Puzzle(bouncing, 2, 4),
    Puzzle(window, 1.2, 2),
    Puzzle(toppling, 1.2, 3),
    Puzzle(towers, 2, 3),
    Puzzle(weak_point, 1, 4),
    Puzzle(barricade, 1, 1),
    Puzzle(dynamite, 1, 5),
    Puzzle(bomb, 0.8, 4),
    Puzzle(well, 0.7, 6),
    Puzzle(chute, 0.8, 8),
    Puzzle(scatter, 0.6, 3),
)
