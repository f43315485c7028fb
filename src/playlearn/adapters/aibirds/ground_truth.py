"""The objects in a Science Birds server's JSON, in its GeoJSON layout or the older flat one."""

import math
import re
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from playlearn.adapters.aibirds.camera import SCIENCE_BIRDS_PIVOT, Camera
from playlearn.adapters.aibirds.outlines import (
    Outline,
    Sight,
    UnreadableSceneError,
    assemble,
    middle,
)
from playlearn.games.slingshot.kinds import BIRDS, MATERIALS, Category, Form, Point

# Each category's commonest colours, as RRRGGGBB. No sample of the last three was to hand.
_COLOURS = {
    Category.RED_BIRD: (192, 160, 128),
    Category.YELLOW_BIRD: (248, 244, 216),
    Category.BLUE_BIRD: (114, 150, 82, 118),
    Category.PIG: (121, 152, 120, 153, 88, 84),
    Category.WOOD: (208, 204, 240, 172, 244, 209),
    Category.ICE: (155, 123, 187, 191, 223, 87),
    Category.STONE: (146, 182, 109),
    Category.PLATFORM: (36, 68),
    Category.BLACK_BIRD: (0, 36, 73),
    Category.WHITE_BIRD: (255, 254, 218),
    Category.TNT: (192, 196, 160, 164, 128),
}
_CATEGORY_WORDS = {category.name.lower().removesuffix("_bird"): category for category in _COLOURS}
_FORM_WORDS = {"circle": Form.ROUND, "triang": Form.WEDGE, "rect": Form.BOX, "square": Form.BOX}
_LARGEST_BIRD = 1.4
# In units. A sling further than this from the screen's left side shoots to the left.
_HALF_SCREEN = 15.0

_Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Rings = list[Annotated[list[tuple[_Coordinate, _Coordinate]], Meta(min_length=1, max_length=1000)]]


class _Share(Struct):
    color: int
    percent: float


class _Properties(Struct):
    label: str = ""
    yindex: _Coordinate | None = None
    colormap: list[_Share] = []


class _Geometry(Struct):
    type: str = ""
    coordinates: list[object] = []


class _Feature(Struct):
    properties: _Properties
    geometry: _Geometry | None = None


class _Vertex(Struct):
    x: _Coordinate
    y: _Coordinate


class _Entry(_Properties):
    """A collection of features, or one object of the flat layout."""

    type: str = ""
    features: list[_Feature] | None = None
    vertices: Annotated[list[_Vertex], Meta(max_length=1000)] = []


class _Shown(NamedTuple):
    """With y pointing down, whichever layout it came in."""

    label: str
    rings: list[list[Point]]
    ground: float | None
    colours: list[_Share]


def read_ground_truth(text: bytes, scale: float = 0.0) -> Sight | None:
    """None if no sling is in view."""
    try:
        entries = msgspec.json.decode(text, type=list[_Entry])
        shown = [thing for entry in entries for thing in _unpack(entry)]
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableSceneError(f"sent JSON that is no scene ({error})") from None
    things = [thing for thing in shown if thing.rings and thing.label != "Trajectory"]
    sling = next((thing for thing in things if thing.label == "Slingshot"), None)
    if sling is None:
        return None
    things.remove(sling)
    ground = next((thing.ground for thing in shown if thing.label == "Ground"), None)
    camera = Camera.from_sling(sling.rings[0], SCIENCE_BIRDS_PIVOT, scale, ground)
    if camera.pivot[0] > _HALF_SCREEN * camera.scale:
        camera = camera._replace(facing=-1)
    return assemble([_outline(thing, camera) for thing in things], camera)


def _unpack(entry: _Entry) -> list[_Shown]:
    if entry.features is None:
        ring = [(vertex.x, -vertex.y) for vertex in entry.vertices]
        ground = None if entry.yindex is None else -entry.yindex
        return [_Shown(entry.type, [ring] if ring else [], ground, entry.colormap)]
    shown = []
    for feature in entry.features:
        about, shape = feature.properties, feature.geometry or _Geometry()
        rings = msgspec.convert(shape.coordinates, _Rings) if shape.type == "Polygon" else []
        shown.append(_Shown(about.label, rings, about.yindex, about.colormap))
    return shown


def _outline(thing: _Shown, camera: Camera) -> Outline:
    """Only a server started with --dev says what things are. Otherwise their colours tell."""
    words, pixels = re.findall("[a-z]+", thing.label.lower()), thing.rings[0]
    category = next((_CATEGORY_WORDS[word] for word in words if word in _CATEGORY_WORDS), None)
    form = next((_FORM_WORDS[word] for word in words if word in _FORM_WORDS), None)
    if category is None:
        # Noise can bend a box until it fills no more than a triangle, but it keeps its corners.
        form = Form.BOX if len(set(pixels)) == 4 else None
        size = math.dist(min(pixels), max(pixels)) / camera.scale
        is_bird = camera.is_at_sling(middle(pixels)) and size < _LARGEST_BIRD
        category = _by_colour(
            thing.colours, [each for each in _COLOURS if (each in BIRDS) == is_bird]
        )
    form = form if category in MATERIALS else None
    return Outline(category, pixels, len(thing.rings) > 1 or "hole" in words, form)


def _by_colour(colours: list[_Share], candidates: list[Category]) -> Category:
    votes = {
        category: sum(share.percent for share in colours if share.color in _COLOURS[category])
        for category in candidates
    }
    # What looks like nothing known is still in the way.
    return max(votes, key=lambda category: (votes[category], category is Category.STONE))
