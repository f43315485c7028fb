"""Science Birds levels, from their XML files."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import webencodings
from lxml import etree

from playlearn.core.errors import UserError, abridged
from playlearn.games.slingshot.kinds import MATERIALS, Category, Form, Kind, platform
from playlearn.games.slingshot.rules import ORIGINAL, PHYQ, Rules
from playlearn.games.slingshot.scene import GROUND_Y, MAX_OBJECTS, Piece, Scene
from playlearn.games.slingshot.shot import settle

_MOST_BYTES = 1_000_000
_LARGEST_NUMBER = 10_000
_PLATFORM_SIDE = 0.64
_HALF_WIDTH = 8.75
_PIVOT_RIGHT, _PIVOT_UP = -0.15, 0.8
_PHYQ_SLING_X = 12
_PIECES = ("Block", "Pig", "TNT", "Platform")
_OTHER_ELEMENTS = ("Level", "Camera", "Score", "Birds", "Bird", "Slingshot", "GameObjects")
_MATERIALS = {material.name.lower(): material for material in MATERIALS}

T = TypeVar("T")


class UnplayableLevelError(UserError):
    """A sound file that needs something this game lacks, or has nothing to win."""


class Levels(NamedTuple):
    scenes: dict[Path, Scene]
    skipped: list[str]
    """For each file left out, its name and why."""


def read_levels(path: Path, rules: Rules | None = None) -> Levels:
    """One file, or all under a folder. A folder's unplayable files are skipped."""
    if not path.is_dir():
        return Levels({path: read_level(path, rules)}, [])
    levels = Levels({}, [])
    for file in sorted(path.rglob("*.[xX][mM][lL]")):
        try:
            levels.scenes[file] = read_level(file, rules)
        except UnplayableLevelError as error:
            levels.skipped.append(str(error))
    if not levels.scenes:
        raise UserError("\n".join([f"{path} holds no playable .xml level.", *levels.skipped]))
    return levels


def read_level(path: Path, rules: Rules | None = None) -> Scene:
    """The level, at rest. With no `rules`, the sling's place tells which game it was made for."""
    level = _LevelFile(path)
    sling = level.only("Slingshot")
    sling_x, sling_y = level.number(sling, "x"), level.number(sling, "y")
    rules = rules or (PHYQ if abs(sling_x) == _PHYQ_SLING_X else ORIGINAL)
    birds = tuple(level.choice(bird, "type", rules.birds) for bird in level.all("Bird"))
    half_width = _HALF_WIDTH * max(1, level.number(level.only("Level"), "width", 1))
    pieces = [level.piece(element, rules, half_width) for element in level.all(*_PIECES)]
    pigs = [piece for piece in pieces if piece.kind.category is Category.PIG]
    if not pigs or not birds:
        raise UnplayableLevelError(f"{path} has no {'birds' if pigs else 'pigs'}, so is no game.")
    if all(pig.x < sling_x for pig in pigs):
        sling_x, pieces = -sling_x, [_mirrored(piece) for piece in pieces]
    if abs(sling_x) > half_width:
        raise UnplayableLevelError(f"{path} has its slingshot beyond the width of its <Level>.")
    pivot = sling_x + _PIVOT_RIGHT, sling_y + _PIVOT_UP
    scene = settle(Scene(tuple(map(_above_ground, pieces)), birds, pivot, half_width, rules))
    if scene.won:
        raise UnplayableLevelError(f"{path} has no pigs left once its objects have come to rest.")
    return scene


def _mirrored(piece: Piece) -> Piece:
    # A wedge's mirror image is the same wedge, a quarter turn on.
    turn = math.pi / 2 if piece.kind.form is Form.WEDGE else 0.0
    return piece._replace(x=-piece.x, angle=turn - piece.angle)


def _above_ground(piece: Piece) -> Piece:
    if piece.kind.category is Category.PLATFORM:
        return piece
    return piece._replace(y=piece.y + max(0.0, GROUND_Y - min(y for _, y in piece.outline())))


class _LevelFile:
    """Elements are read wherever they are nested, since real files leave some tags open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._root = self._parse()
        for element in self.all("*"):
            if element.tag not in (*_PIECES, *_OTHER_ELEMENTS):
                what = abridged(" ".join(filter(None, ("a", element.get("type"), "object"))))
                error = UnplayableLevelError if element.tag == "Novelty" else UserError
                raise error(f"{self._where(element)} needs {what}, which this game lacks.")
        count = len(self.all("Bird", *_PIECES))
        if count >= MAX_OBJECTS:
            raise UserError(
                f"{path} has {count} birds and <GameObjects>. The limit is {MAX_OBJECTS - 1}."
            )

    def all(self, *tags: str) -> list[etree._Element]:
        return list(self._root.iter(*tags))

    def only(self, tag: str) -> etree._Element:
        found = self.all(tag)
        if len(found) != 1:
            raise UserError(f"{self._path} must have one <{tag}>, not {len(found)}.")
        return found[0]

    def number(self, element: etree._Element, name: str, default: float | None = None) -> float:
        if default is not None and name not in element.attrib:
            return default
        text = self._attribute(element, name)
        try:
            # The game writes numbers in the system's locale.
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not abs(value) <= _LARGEST_NUMBER:
            raise UserError(
                f"{self._where(element)} has {name}={text[:40]!r}. It must be a number from "
                f"{-_LARGEST_NUMBER} to {_LARGEST_NUMBER}."
            )
        return value

    def choice(self, element: etree._Element, name: str, choices: Mapping[str, T]) -> T:
        text = self._attribute(element, name)
        if text not in choices:
            raise UnplayableLevelError(
                f"{self._where(element)} needs the {name} {text[:40]!r}, which this game lacks. "
                f"It has {', '.join(choices)}."
            )
        return choices[text]

    def piece(self, element: etree._Element, rules: Rules, half_width: float) -> Piece:
        angle = math.radians(self.number(element, "rotation", 0))
        x, y = self.number(element, "x"), self.number(element, "y")
        kind = self._kind(element, rules)
        # The world would destroy it before play began.
        if kind.category is not Category.PLATFORM and abs(x) - kind.width / 2 > half_width:
            raise UnplayableLevelError(
                f"{self._where(element)} is beyond the width of its <Level>, which ends at "
                f"x={math.copysign(half_width, x):g}."
            )
        return Piece(kind, x, y, angle)

    def _kind(self, element: etree._Element, rules: Rules) -> Kind:
        if element.tag == "Pig":
            return self.choice(element, "type", rules.pigs)
        if element.tag == "TNT":
            return rules.tnt
        if element.tag == "Platform":
            scales = (abs(self.number(element, name, 1)) for name in ("scaleX", "scaleY"))
            return platform(*(_PLATFORM_SIDE * max(scale, 0.01) for scale in scales))
        name = self.choice(element, "type", {name: name for name, _ in rules.blocks})
        return rules.blocks[name, self.choice(element, "material", _MATERIALS)]

    def _attribute(self, element: etree._Element, name: str) -> str:
        text = element.get(name)
        if text is None:
            raise UserError(f"{self._where(element)} has no {name}.")
        return text

    def _where(self, element: etree._Element) -> str:
        return f"{self._path}, line {element.sourceline}: <{abridged(str(element.tag))}>"

    def _parse(self) -> etree._Element:
        path = self._path
        try:
            with path.open("rb") as file:
                data = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise UserError(f"Cannot read the level {path}: {error.strerror}.") from None
        if len(data) > _MOST_BYTES:
            raise UserError(f"{path} is over {_MOST_BYTES:,} bytes, too large for a level.")
        # Most files declare UTF-16 and are not, so only a byte order mark is believed.
        text, _ = webencodings.decode(data, "utf-8")
        if "<!DOCTYPE" in text or "<!ENTITY" in text:
            raise UserError(f"{path} declares a DOCTYPE or entities, which a level may not.")
        parser = etree.XMLParser(recover=True, encoding="utf-8", resolve_entities=False)
        root = etree.fromstring(text.strip().encode() or b" ", parser)
        if root is None or root.tag != "Level":
            raise UserError(f"{path} is not a Science Birds level: it must start with <Level>.")
        # Recovery is for tags left open. From any other fault it would drop objects silently.
        open_tags = (etree.ErrorTypes.ERR_TAG_NAME_MISMATCH, etree.ErrorTypes.ERR_TAG_NOT_FINISHED)
        for fault in parser.error_log.filter_from_errors():
            if fault.type not in open_tags:
                line = "".join(text.strip().split("\n")[fault.line - 1 : fault.line]).strip()
                cause = abridged(fault.message.strip())
                raise UserError(f"{path}, line {fault.line}: {cause}, near {line[:80]!r}.")
        if "</Level" not in text:
            raise UserError(f"{path} is cut short: <Level> is never closed.")
        return root
