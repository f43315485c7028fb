"""The game as a person sees it."""

import math
import random
from collections.abc import Iterator

import numpy as np
import pygame
from numpy.typing import NDArray

from playlearn.games.art import pixels_of
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.kinds import BIRDS, GRAVITY, Category, Kind, Point
from playlearn.games.slingshot.landscape import paint_distance, paint_turf
from playlearn.games.slingshot.scene import GROUND_Y, Piece, Scene
from playlearn.games.slingshot.shot import Moment, Shot
from playlearn.games.slingshot.sprites import COLOURS, sprite
from playlearn.games.slingshot.world import Burst

SIZE = 960, 540
FRAMES_PER_SECOND = 25

_LEAST_WIDTH, _MOST_WIDTH = 19.0, 40.0
_BEHIND_SLING, _GROUND_SHARE = 3.6, 0.1
_SLING_HALF_WIDTH, _SLING_ABOVE_PIVOT, _SLING_ARM = 0.273, 0.354, 0.15
_SLING, _BAND, _TEXT = (160, 112, 52), (60, 24, 70), (36, 64, 120)
_WAITING_BIRD_SIZE = 0.48
_BURST_SECONDS = 0.6
_DRAW_FRAMES, _PAUSE_FRAMES = 8, 15
_SMOOTHING = 2
_LARGEST_SPRITE = 5.0


class View:
    """A camera that frames one level, with the parts of it that never move."""

    def __init__(self, level: Scene, size: tuple[int, int] = SIZE) -> None:
        pygame.font.init()
        self._left = level.pivot[0] - _BEHIND_SLING
        loose = [piece for piece in level.pieces if piece.kind.category is not Category.PLATFORM]
        wide = max((piece.x + 3 - self._left for piece in loose), default=0)
        tall = max((piece.y + 2.5 - GROUND_Y for piece in loose), default=0)
        self._ground = size[1] * (1 - _GROUND_SHARE)
        width = max(_LEAST_WIDTH, wide, tall * size[0] / self._ground)
        self.scale = size[0] / min(width, _MOST_WIDTH)
        self._font = pygame.font.Font(None, size[1] // 16)
        self._backdrop = self._paint_backdrop(level, size)

    def pixel(self, x: float, y: float) -> Point:
        return (x - self._left) * self.scale, self._ground - (y - GROUND_Y) * self.scale

    def paint(self, moment: Moment, pull: Pull | None = None, caption: str = "") -> pygame.Surface:
        """With a `pull`, the next bird is in the sling and drawn back by it."""
        surface, scene = self._backdrop.copy(), moment.scene
        for point in moment.trail[::2]:
            pygame.draw.aacircle(surface, "white", self.pixel(*point), 0.055 * self.scale)
        self._birds(surface, scene, pull)
        for piece in (*scene.pieces, *moment.flying):
            if piece.kind.category is not Category.PLATFORM:
                self._piece(surface, piece)
        for burst in moment.bursts:
            if 0 <= moment.seconds - burst.seconds < _BURST_SECONDS:
                self._burst(surface, burst, moment.seconds - burst.seconds)
        if scene.over and not moment.flying and pull is not None:
            caption = f"{'Cleared!' if scene.won else 'Out of birds.'}  {caption}"
        margin = self._font.get_height() // 2
        surface.blit(self._font.render(caption, True, _TEXT), (margin, margin))
        score = self._font.render(f"{scene.score:,}", True, _TEXT)
        surface.blit(score, score.get_rect(topright=(surface.width - margin, margin)))
        return surface

    def still(self, scene: Scene) -> NDArray[np.uint8]:
        """RGB [height, width, 3] of a scene between shots."""
        return pixels_of(self.paint(Moment(scene), Pull(0, 0)))

    def frames(self, scene: Scene, pull: Pull) -> Iterator[NDArray[np.uint8]]:
        """A shot at `FRAMES_PER_SECOND`: the draw, the flight, the collapse and a pause."""
        for frame in range(1, _DRAW_FRAMES + 1):
            share = frame / _DRAW_FRAMES
            yield pixels_of(self.paint(Moment(scene), Pull(pull.back * share, pull.down * share)))
        shot = Shot(scene, pull)
        while not shot.over:
            moment = shot.advance(1 / FRAMES_PER_SECOND)
            yield pixels_of(self.paint(moment))
        for frame in range(_PAUSE_FRAMES * (1 + moment.scene.over)):
            later = moment._replace(seconds=moment.seconds + frame / FRAMES_PER_SECOND)
            yield pixels_of(self.paint(later, Pull(0, 0)))

    def _piece(self, surface: pygame.Surface, piece: Piece) -> None:
        if max(piece.kind.width, piece.kind.height) > _LARGEST_SPRITE:
            # A server can show anything, and a sprite's memory grows with its area.
            outline = [self.pixel(*point) for point in piece.outline()]
            pygame.draw.polygon(surface, COLOURS[piece.kind.category][0], outline)
            return
        picture = sprite(piece.kind, self.scale, piece.damage > piece.kind.life / 4)
        quarters = piece.angle / (math.pi / 2)
        # Filtering blurs, so it is kept for what is really aslant.
        if abs(quarters - round(quarters)) < 0.01:
            picture = pygame.transform.rotate(picture, 90 * round(quarters))
        else:
            picture = pygame.transform.rotozoom(picture, 90 * quarters, 1)
        x, y = self.pixel(piece.x, piece.y)
        surface.blit(picture, picture.get_rect(center=(round(x), round(y))))

    def _birds(self, surface: pygame.Surface, scene: Scene, pull: Pull | None) -> None:
        pivot_x, pivot_y = scene.pivot
        waiting = [_waiting(bird) for bird in scene.birds]
        if pull is not None and waiting:
            held = pull.position(scene.pivot, 0)
            for side in (-1, 1):
                tip = pivot_x + side * (_SLING_HALF_WIDTH - _SLING_ARM / 2), pivot_y + 0.1
                width = max(2, round(0.06 * self.scale))
                pygame.draw.line(surface, _BAND, self.pixel(*tip), self.pixel(*held), width)
            self._piece(surface, Piece(waiting.pop(0), *held, math.atan2(pull.down, pull.back)))
        for place, bird in enumerate(waiting):
            x, y = pivot_x - 0.65 - 0.62 * place, GROUND_Y + bird.height / 2
            self._piece(surface, Piece(bird, x, y))

    def _burst(self, surface: pygame.Surface, burst: Burst, age: float) -> None:
        kind, x, y, *_ = burst.piece
        progress, rng = age / _BURST_SECONDS, random.Random(f"{x} {y}")
        if kind.blast:
            radius = kind.blast.radius * self.scale * 0.7 * progress**0.4
            glow = pygame.Surface((2 * radius + 2,) * 2, pygame.SRCALPHA)
            for share, colour in ((1, (255, 128, 40)), (0.72, (255, 204, 80)), (0.4, (255,) * 3)):
                alpha = round(230 * (1 - progress))
                pygame.draw.circle(glow, (*colour, alpha), glow.get_rect().center, radius * share)
            surface.blit(glow, glow.get_rect(center=self.pixel(x, y)))
        puff = kind.category in (*BIRDS, Category.PIG)
        for chip in range(10):
            heading, speed = rng.uniform(0, math.tau), rng.uniform(0.6, 2.4)
            rise = speed * math.sin(heading) * age - (not puff) * GRAVITY * age**2 / 2
            centre = self.pixel(x + speed * math.cos(heading) * age, y + rise)
            size = (1 - progress) * self.scale * rng.uniform(0.06, 0.16)
            if puff and chip % 3:
                pygame.draw.aacircle(surface, "white", centre, 1.5 * size)
            else:
                spin = (
                    pygame.Vector2(size, 0).rotate_rad(heading + 9 * age + turn)
                    for turn in (0, 2, 4)
                )
                shard = [centre + corner for corner in spin]
                pygame.draw.polygon(surface, COLOURS[kind.category][chip % 2], shard)

    def _paint_backdrop(self, level: Scene, size: tuple[int, int]) -> pygame.Surface:
        surface = pygame.Surface([side * _SMOOTHING for side in size])
        paint_distance(surface, self._ground * _SMOOTHING)

        def polygon(colour: tuple[int, int, int], points: list[Point], width: int = 0) -> None:
            pixels = [pygame.Vector2(self.pixel(*point)) * _SMOOTHING for point in points]
            pygame.draw.polygon(surface, colour, pixels, width)

        x, y = level.pivot
        outer, top, crotch = _SLING_HALF_WIDTH, y + _SLING_ABOVE_PIVOT, y - 0.55
        half = [(0, crotch + 0.15), (outer - _SLING_ARM, y - 0.2), (outer - _SLING_ARM, top)]
        half += [(outer, top), (outer, y - 0.25), (0.09, crotch - 0.1), (0.11, GROUND_Y)]
        for side in (-1, 1):
            polygon(_SLING, [(x + side * right, up) for right, up in (*half, (0, GROUND_Y))])
        fill, edge = COLOURS[Category.PLATFORM]
        outlines = [p.outline() for p in level.pieces if p.kind.category is Category.PLATFORM]
        # All edges first, so that platforms which touch look like one.
        for colour, width in ((edge, 3), (fill, 0)):
            for outline in outlines:
                polygon(colour, outline, width)
        paint_turf(surface, self._ground * _SMOOTHING)
        return pygame.transform.smoothscale(surface, size)


def _waiting(bird: Kind) -> Kind:
    return bird._replace(width=_WAITING_BIRD_SIZE, height=_WAITING_BIRD_SIZE)
