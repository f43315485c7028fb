"""Asteroids at full size, for people. It only draws a copy's record."""

import numpy as np
from numpy.typing import NDArray

from playlearn.games.art import Lettering, Surface, glow, pixels_of
from playlearn.games.asteroids import sprites
from playlearn.games.asteroids.rules import (
    COIN,
    FRAMES_PER_SECOND,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    PLAYER_Y,
    THING_SIZE,
    WINDOW_WIDTH,
)
from playlearn.games.chance import Record

_TURNS = 16
_CHEER_FRAMES = 24
_TRAIL_FRAMES = 6
_SCORE_LINE_MIDDLE = 21


class View:
    def __init__(self, asteroid_speed: int) -> None:
        self._backdrop, self._frame = sprites.backdrop(), sprites.frame()
        self._ships = {
            (heading, wrecked): sprites.ship(heading, wrecked)
            for heading in (-1, 0, 1)
            for wrecked in (False, True)
        }
        self._coins = [sprites.coin(turn / _TURNS) for turn in range(_TURNS)]
        self._rocks = [sprites.rock(turn / _TURNS) for turn in range(_TURNS)]
        self._trail = sprites.trail(_TRAIL_FRAMES * asteroid_speed)
        self._shine, self._heat = glow(18, (255, 200, 60), 0.6), glow(15, (255, 90, 50), 0.9)
        self._exhaust, self._blast = glow(9, (110, 220, 255), 1), glow(60, (255, 110, 50), 1)
        self._cheer = glow(36, (255, 215, 90), 0.7)
        self._gold, self._pale = Lettering(26, (255, 215, 64)), Lettering(20, (176, 192, 232))
        self._white = Lettering(52, (255, 255, 255))

    def paint(self, game: Record) -> NDArray[np.uint8]:
        canvas = self._backdrop.copy()
        self._draw_things(canvas, game)
        self._draw_player(canvas, game)
        canvas.blit(self._frame)
        self._draw_score_line(canvas, game)
        if game["dead"]:
            self._white.write(canvas, "GAME OVER", (WINDOW_WIDTH / 2, 250), align=0.5)
        return pixels_of(canvas)

    def _draw_things(self, canvas: Surface, game: Record) -> None:
        columns = (game[name][: game["count"]].tolist() for name in ("x", "y", "kind"))
        for x, y, kind in zip(*columns, strict=True):
            middle = x + THING_SIZE // 2, y + THING_SIZE // 2
            turn = (x + y) // 18 % _TURNS
            if kind == COIN:
                _centre(canvas, self._shine, middle)
                canvas.blit(self._coins[turn], (x, y))
            else:
                canvas.blit(self._trail, self._trail.get_rect(midbottom=middle))
                _centre(canvas, self._heat, middle)
                canvas.blit(self._rocks[turn], (x, y))

    def _draw_player(self, canvas: Surface, game: Record) -> None:
        x, heading, frames = int(game["player_x"]), int(game["heading"]), int(game["frames"])
        middle = x + PLAYER_WIDTH // 2, PLAYER_Y + PLAYER_HEIGHT // 2
        since_catch = frames - int(game["last_catch_frame"])
        if game["dead"]:
            _centre(canvas, self._blast, middle)
        elif game["coins"] and since_catch < _CHEER_FRAMES:
            self._cheer.set_alpha(255 - 255 * since_catch // _CHEER_FRAMES)
            _centre(canvas, self._cheer, middle)
            self._gold.write(canvas, "+1", (middle[0], PLAYER_Y - 12 - since_catch), align=0.5)
        for nozzle in (-8, 0, 8):
            flicker = (frames // 3 + nozzle // 8) % 3
            place = middle[0] + nozzle - 3 * heading, PLAYER_Y + PLAYER_HEIGHT + flicker
            _centre(canvas, self._exhaust, place)
        canvas.blit(self._ships[heading, bool(game["dead"])], (x, PLAYER_Y))

    def _draw_score_line(self, canvas: Surface, game: Record) -> None:
        level = _SCORE_LINE_MIDDLE
        _centre(canvas, self._coins[0], (24, level - 1))
        self._gold.write(canvas, str(game["coins"]), (36, level))
        self._pale.write(canvas, "A S T E R O I D S", (WINDOW_WIDTH / 2, level), align=0.5)
        minutes, seconds = divmod(game["frames"] // FRAMES_PER_SECOND, 60)
        self._pale.write(canvas, f"{minutes}:{seconds:02}", (WINDOW_WIDTH - 16, level), align=1)


def _centre(canvas: Surface, sprite: Surface, middle: tuple[int, int]) -> None:
    canvas.blit(sprite, sprite.get_rect(center=middle))
