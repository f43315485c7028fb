"""The two rule sets of Science Birds: the 2016 original, and that of the Phy-Q benchmark."""

import math
from typing import Protocol

from playlearn.games.slingshot.kinds import GRAVITY, MATERIALS, Blast, Category, Form, Kind

_FULL_GRAVITY = 9.81

# Form, size in the original, size in Phy-Q, and life in Phy-Q as wood, ice and stone.
_BLOCKS = {
    "SquareTiny": (Form.BOX, (0.22, 0.21), (0.184, 0.184), (20, 13, 30)),
    "SquareSmall": (Form.BOX, (0.43, 0.43), (0.377, 0.377), (60, 40, 100)),
    "SquareHole": (Form.BOX, (0.84, 0.84), (0.764, 0.764), (120, 70, 160)),
    "RectTiny": (Form.BOX, (0.43, 0.22), (0.377, 0.184), (40, 26, 60)),
    "RectSmall": (Form.BOX, (0.85, 0.22), (0.764, 0.184), (50, 33, 80)),
    "RectMedium": (Form.BOX, (1.68, 0.22), (1.546, 0.184), (70, 47, 120)),
    "RectBig": (Form.BOX, (2.06, 0.22), (1.886, 0.184), (100, 65, 140)),
    "RectFat": (Form.BOX, (0.85, 0.43), (0.764, 0.377), (80, 53, 140)),
    "Triangle": (Form.WEDGE, (0.83, 0.82), (0.75, 0.75), (80, 53, 140)),
    "TriangleHole": (Form.PEAK, (0.84, 0.84), (0.79, 0.78), (70, 48, 140)),
    "Circle": (Form.ROUND, (0.76, 0.76), (0.73, 0.73), (200, 125, 600)),
    "CircleSmall": (Form.ROUND, (0.41, 0.41), (0.40, 0.40), (150, 100, 300)),
}
# Size; life, mass and gravity in the original; life and mass in Phy-Q.
_PIGS = {
    "BasicSmall": ((0.47, 0.45), (2, 0.1, _FULL_GRAVITY / 2), (1, 0.30)),
    "BasicMedium": ((0.78, 0.76), (4, 1.0, _FULL_GRAVITY), (15, 0.86)),
    "BasicBig": ((0.99, 0.97), (6, 1.0, _FULL_GRAVITY), (80, 1.40)),
}
# Friction and bounce.
_BIRDS = {
    "BirdRed": (Category.RED_BIRD, 0.3, 0.43),
    "BirdYellow": (Category.YELLOW_BIRD, 0.4, 0.16),
    "BirdBlue": (Category.BLUE_BIRD, 0.3, 0.25),
    "BirdBlack": (Category.BLACK_BIRD, 0.3, 0.03),
    "BirdWhite": (Category.WHITE_BIRD, 0.3, 0.23),
}
# Diameter, mass and damage factors.
_Builds = dict[str, tuple[float, float, tuple[float, float, float]]]
_ORIGINAL_BUILDS: _Builds = {
    "BirdRed": (0.45, 0.5, (1, 1, 1)),
    "BirdYellow": (0.53, 0.5, (1, 1, 1)),
    "BirdBlue": (0.44, 0.5, (0.25, 2, 0)),
    "BirdBlack": (0.64, 1.0, (1, 1, 1)),
    "BirdWhite": (0.80, 1.0, (1, 1, 1)),
}
_PHYQ_BUILDS: _Builds = {
    "BirdRed": (0.34, 0.545, (1, 1, 1)),
    "BirdYellow": (0.32, 0.483, (2.4, 1.2, 1)),
    "BirdBlue": (0.36, 0.458, (1, 4, 1)),
    "BirdBlack": (0.40, 0.754, (1, 1, 2.5)),
    "BirdWhite": (0.52, 0.849, (0.8, 0.8, 1)),
}
_AREA_SHARE = {Form.BOX: 1.0, Form.ROUND: math.pi / 4, Form.WEDGE: 0.5, Form.PEAK: 0.5}


class Rules(Protocol):
    """Kinds are listed under the names that level files use."""

    blocks: dict[tuple[str, Category], Kind]
    pigs: dict[str, Kind]
    birds: dict[str, Kind]
    tnt: Kind
    egg: Kind
    skin: float
    """How far beyond its outline a thing collides. Levels are laid out with this gap."""
    unused_bird_points: int

    def damage(self, victim: Kind, other: Kind, speed: float, attacker_mass: float) -> float:
        """What `victim` loses as it meets `other` at this relative speed."""

    def hit_points(self, damage: float, life_left: float) -> int:
        """The score for damage that a bird has dealt."""

    def blast_effect(self, blast: Blast, distance: float) -> tuple[float, float]:
        """The damage and the outward impulse."""


def _birds(builds: _Builds, blast: Blast) -> dict[str, Kind]:
    birds = {}
    for name, (category, friction, bounce) in _BIRDS.items():
        diameter, mass, factors = builds[name]
        birds[name] = Kind(
            *(category, Form.ROUND, diameter, diameter),
            mass=mass,
            friction=friction,
            bounce=bounce,
            blast=blast if category is Category.BLACK_BIRD else None,
            damage_factors=factors,
        )
    return birds


def _egg(blast: Blast) -> Kind:
    return Kind(Category.WHITE_BIRD, Form.ROUND, 0.3, 0.3, mass=1.0, blast=blast)


def _tnt(side: float, life: float, blast: Blast) -> Kind:
    return Kind(
        Category.TNT, Form.BOX, side, side, False, side**2, life, gravity=_FULL_GRAVITY, blast=blast
    )


def _pig(size: tuple[float, float], life: float, mass: float, gravity: float) -> Kind:
    return Kind(Category.PIG, Form.ROUND, *size, False, mass, life, friction=0.7, gravity=gravity)


class _Original:
    skin = 0.0025
    unused_bird_points = 0

    def __init__(self) -> None:
        blast = Blast(radius=2, power=3, damage=3)
        self.birds = _birds(_ORIGINAL_BUILDS, blast)
        self.egg, self.tnt = _egg(blast), _tnt(0.66, 2, blast)
        self.pigs = {
            name: _pig(size, *physics)._replace(points=50)
            for name, (size, physics, _) in _PIGS.items()
        }
        self.blocks = {
            (name, material): Kind(
                *(material, form, *size),
                hollow=name.endswith("Hole"),
                mass=math.prod(size) * _AREA_SHARE[form],
                life=life,
                friction=friction,
                gravity=_FULL_GRAVITY / 2,
                linear_damping=1.0,
                angular_damping=0.05,
                points=25,
            )
            for name, (form, size, _, _) in _BLOCKS.items()
            for material, life, friction in zip(MATERIALS, (5, 2.5, 10), (4, 0.74, 4), strict=True)
        }

    def damage(self, victim: Kind, other: Kind, speed: float, attacker_mass: float) -> float:
        if other.damage_factors and victim.category in MATERIALS:
            return speed * other.damage_factors[MATERIALS.index(victim.category)]
        return speed

    def hit_points(self, damage: float, life_left: float) -> int:
        return 0

    def blast_effect(self, blast: Blast, distance: float) -> tuple[float, float]:
        return blast.damage / distance, blast.power / (2 * distance)


class _PhyQ:
    skin = 0.01
    unused_bird_points = 10_000

    def __init__(self) -> None:
        self.birds = _birds(_PHYQ_BUILDS, Blast(radius=3, power=4, damage=20))
        self.egg = _egg(Blast(radius=2, power=2, damage=200))
        self.tnt = _tnt(0.64, 3, Blast(radius=2.5, power=4, damage=100))
        self.pigs = {
            name: _pig(size, *physics, GRAVITY)._replace(defence=1, bounce=0.05, points=5000)
            for name, (size, _, physics) in _PIGS.items()
        }
        # Density, defence, friction and bounce.
        materials = ((1.5, 2.5, 4, 0), (0.75, 2, 0.7, 0.2), (4, 15, 4, 0.1))
        self.blocks = {}
        for name, (form, _, size, lives) in _BLOCKS.items():
            # That block has two colliders, and weighs as much as both.
            area = 0.99 if name == "SquareHole" else math.prod(size) * _AREA_SHARE[form]
            for material, life, physics in zip(MATERIALS, lives, materials, strict=True):
                density, defence, friction, bounce = physics
                self.blocks[name, material] = Kind(
                    *(material, form, *size),
                    hollow=name.endswith("Hole"),
                    mass=density * area,
                    life=life,
                    defence=defence,
                    friction=friction,
                    bounce=bounce,
                    points=500,
                )

    def damage(self, victim: Kind, other: Kind, speed: float, attacker_mass: float) -> float:
        if other.damage_factors and victim.category in MATERIALS:
            factor = other.damage_factors[MATERIALS.index(victim.category)]
            return max(0.0, 11.22 * speed * other.mass * factor - victim.defence)
        return max(0.0, 5.61 * speed * attacker_mass - victim.defence)

    def hit_points(self, damage: float, life_left: float) -> int:
        points = 10 * round(damage)
        return points if points > 10 and life_left > damage else 0

    def blast_effect(self, blast: Blast, distance: float) -> tuple[float, float]:
        share = max(0.0, 1 - distance / blast.radius)
        return blast.damage * share, blast.power * share


ORIGINAL: Rules = _Original()
PHYQ: Rules = _PhyQ()
RULES = {"original": ORIGINAL, "phyq": PHYQ}
