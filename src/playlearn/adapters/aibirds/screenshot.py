"""The objects in a classic server's screenshot, found as patches of known colours."""

from collections.abc import Iterator
from itertools import groupby, product

import numpy as np
import pygame
from numpy.typing import NDArray

from playlearn.adapters.aibirds.camera import CLASSIC_PIVOT, Camera
from playlearn.adapters.aibirds.outlines import (
    Outline,
    Sight,
    UnreadableSceneError,
    assemble,
    convex_hull,
    middle,
    smallest_rectangle,
)
from playlearn.games.slingshot.kinds import BIRDS, MATERIALS, Category, Point

Colour = tuple[int, int, int]

# What Angry Birds roughly paints each thing, without its dark edge.
_SLING: list[Colour] = [(162, 112, 52), (196, 142, 86)]
_COLOURS: dict[Category, list[Colour]] = {
    Category.RED_BIRD: [(210, 10, 42)],
    Category.YELLOW_BIRD: [(240, 215, 34)],
    Category.BLUE_BIRD: [(90, 160, 185), (92, 134, 154)],
    Category.BLACK_BIRD: [(55, 55, 58)],
    Category.WHITE_BIRD: [(232, 230, 200)],
    Category.PIG: [(105, 222, 72), (160, 230, 10)],
    Category.TNT: [(204, 56, 40)],
    Category.WOOD: [(226, 146, 36), (245, 182, 85)],
    Category.ICE: [(124, 205, 243), (96, 192, 240)],
    Category.STONE: [(158, 158, 158)],
    Category.PLATFORM: [(52, 34, 20), (72, 48, 32), (100, 70, 48)],
}
_TOLERANCE = 20, 20, 20
_LEAST_PIXELS = 8
_SLING_ASPECT, _PIG_GROWTH = 2, 1.45
# In square units. Less is an eye, a beak or a feather.
_LEAST_AREA = 0.01
_LEAST_AREAS = dict.fromkeys((*BIRDS, Category.PIG), 0.02) | {
    Category.BLUE_BIRD: 0.01,
    Category.PLATFORM: 0.1,
}
_RECTANGLE_FILL = 0.85
_HILL_CELL = 0.15
# The buttons and the score, as shares of the screen.
_OVERLAYS = (0, 0, 0.3, 0.2), (0.75, 0, 0.25, 0.15)
_DARKEST_SKY = 150
# Of one thing's colours. Each patch is a mask as large as the screen, at a bit a pixel.
_MOST_PATCHES, _MOST_MASK_BITS = 640, 2**30


def read_screenshot(screen: NDArray[np.uint8], scale: float = 0.0) -> Sight | None:
    """None if no sling is in view."""
    # pygame's search for patches crashes on a picture one pixel wide.
    if min(screen.shape[:2]) < _LEAST_PIXELS:
        return None
    picture = pygame.image.frombuffer(bytearray(screen), (screen.shape[1], screen.shape[0]), "RGB")
    for overlay in _OVERLAYS:
        picture.fill("white", np.multiply(overlay, picture.get_size() * 2).tolist())
    sling = _find_sling(picture)
    if sling is None:
        return None
    ground = max(sling.bottom, _find_ground(screen))
    camera = Camera.from_sling([sling.topleft, sling.bottomright], CLASSIC_PIVOT, scale, ground)
    above_ground = picture.subsurface((0, 0, picture.width, ground))
    outlines: list[Outline] = []
    for category, colours in _COLOURS.items():
        area = _LEAST_AREAS.get(category, _LEAST_AREA)
        least = max(_LEAST_PIXELS, round(area * camera.scale**2))
        patches = _patches(above_ground, colours, least)
        for patch in _whole_pigs(patches) if category is Category.PIG else patches:
            # Where two colours blend, a line of a third appears.
            if not patch.overlap(patch, (1, 0)) or not patch.overlap(patch, (0, 1)):
                continue
            pixels = _rim(patch)
            if category is Category.PLATFORM:
                if not sling.collidepoint(patch.centroid()):
                    outlines += _hill(patch, camera)
            elif (category in BIRDS) == camera.is_at_sling(middle(pixels)):
                hollow = category in MATERIALS and not patch.get_at(patch.centroid())
                outlines.append(Outline(category, pixels, hollow))
    return assemble(outlines, camera)


def _patches(picture: pygame.Surface, colours: list[Colour], least: int) -> list[pygame.Mask]:
    mask = pygame.Mask(picture.get_size())
    for colour in colours:
        mask.draw(pygame.mask.from_threshold(picture, colour, _TOLERANCE), (0, 0))
    count = sum(box.width * box.height >= least for box in mask.get_bounding_rects())
    if count > min(_MOST_PATCHES, _MOST_MASK_BITS // (picture.width * picture.height)):
        raise UnreadableSceneError(f"sent a picture with {count:,} patches of one colour")
    return mask.connected_components(least)


def _whole_pigs(patches: list[pygame.Mask]) -> list[pygame.Mask]:
    """Eyes and snout cut a pig into parts, which together are little larger than the largest."""
    pigs: list[tuple[pygame.Mask, pygame.Rect]] = []
    for patch in sorted(patches, key=pygame.Mask.count, reverse=True):
        box = patch.get_bounding_rects()[0]
        for pig, whole in pigs:
            if max(whole.union(box).size) <= _PIG_GROWTH * max(whole.size):
                pig.draw(patch, (0, 0))
                break
        else:
            pigs.append((patch, box))
    return [pig for pig, _ in pigs]


def _find_ground(screen: NDArray[np.uint8]) -> int:
    """The first of the rows at the bottom that show next to no sky."""
    brightness = np.quantile(screen.mean(axis=2), 0.8, axis=1)
    return int(np.flatnonzero(brightness > _DARKEST_SKY).max(initial=0)) + 1


def _find_sling(picture: pygame.Surface) -> pygame.Rect | None:
    patches = _patches(picture, _SLING, _LEAST_PIXELS)
    boxes = [patch.get_bounding_rects()[0] for patch in patches]
    on_the_left = [box for box in boxes if box.right < picture.width / 2]
    upright = [box for box in on_the_left if box.height > _SLING_ASPECT * box.width]
    if not upright:
        return None
    stem = max(upright, key=lambda box: box.height)
    # The loaded bird may cut the tips of the fork off from the rest.
    reach = stem.move(0, -stem.height // 3).inflate(stem.width // 2, 0)
    return stem.unionall([box for box in boxes if box.colliderect(reach)])


def _rim(patch: pygame.Mask, reach: float = 1.5) -> list[Point]:
    """Points `reach` beyond a patch's outer pixels. The default takes in a thing's dark edge."""
    outline = [point for part in patch.connected_components() for point in part.outline()]
    return [
        (x + 0.5 + right, y + 0.5 + down)
        for x, y in convex_hull(list(outline))
        for right, down in ((-reach, 0), (reach, 0), (0, -reach), (0, reach))
    ]


def _hill(patch: pygame.Mask, camera: Camera) -> Iterator[Outline]:
    """Platforms that touch look like one, so all but a rectangle is cut into upright boxes."""
    pixels = _rim(patch, 0.5)
    _, width, height, _ = smallest_rectangle(convex_hull(pixels))
    if patch.count() > _RECTANGLE_FILL * width * height:
        yield Outline(Category.PLATFORM, pixels)
        return
    box, cell = patch.get_bounding_rects()[0], max(1, round(_HILL_CELL * camera.scale))

    def filled(x: int) -> list[tuple[int, int]]:
        rows = range(box.top + cell // 2, box.bottom, cell)
        runs = [list(ys) for solid, ys in groupby(rows, lambda y: patch.get_at((x, y))) if solid]
        return [(ys[0], ys[-1]) for ys in runs]

    for runs, columns in groupby(range(box.left + cell // 2, box.right, cell), filled):
        xs = list(columns)
        for top, bottom in runs:
            sides = (xs[0] - cell / 2, xs[-1] + cell / 2), (top - cell / 2, bottom + cell / 2)
            yield Outline(Category.PLATFORM, list(product(*sides)))
