"""The platformer at full size, for people. It only draws a copy's record."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from playlearn.games.art import Lettering, Surface, pixels_of
from playlearn.games.chance import Record
from playlearn.games.platformer import sprites
from playlearn.games.platformer.level import SPIKE_HEIGHT, SPIKE_WIDTH, WINDOW_SIZE

_MARGIN = 24
_FRAMES_PER_STRIDE = 4


class View:
    def __init__(self, step_limit: int) -> None:
        self._step_limit = step_limit
        self._backdrop, self._danger_zones = sprites.backdrop(), sprites.danger_zones()
        self._platform = lru_cache(maxsize=128)(sprites.platform)
        self._spike = sprites.spike()
        self._ninjas = {
            (pose, facing): sprites.ninja(pose, facing)
            for pose in sprites.POSES
            for facing in (-1, 1)
        }
        self._pale, self._gold = Lettering(20, (170, 162, 210)), Lettering(34, (255, 214, 140))
        self._white = Lettering(34, (255, 255, 255))

    def paint(self, game: Record) -> NDArray[np.uint8]:
        canvas = self._backdrop.copy()
        self._draw_platforms(canvas, game)
        canvas.blit(self._danger_zones)
        # A platform sinks after the player has moved, which leaves a pixel under the feet.
        corner = int(game["x"]), int(game["y"] + game["standing"])
        canvas.blit(self._ninjas[_pose(game), game["facing"]], corner)
        self._draw_score(canvas, game)
        return pixels_of(canvas)

    def _draw_platforms(self, canvas: Surface, game: Record) -> None:
        names = "left", "right", "top", "thickness", "spikes_left", "spikes_right"
        columns = (game[name][: game["count"]].tolist() for name in names)
        for left, right, top, thickness, spikes_left, spikes_right in zip(*columns, strict=True):
            canvas.blit(self._platform(right - left, thickness), (left, top))
            for x in range(spikes_left, spikes_right, SPIKE_WIDTH):
                canvas.blit(self._spike, (x, top - SPIKE_HEIGHT))

    def _draw_score(self, canvas: Surface, game: Record) -> None:
        left, right = _MARGIN, WINDOW_SIZE - _MARGIN
        self._pale.write(canvas, "SCORE", (left, 22))
        self._gold.write(canvas, f"{game['score']:.1f}", (left, 46))
        self._pale.write(canvas, "STEPS", (right, 22), align=1)
        self._gold.write(canvas, f"{game['steps']} / {self._step_limit}", (right, 46), align=1)

        progress = min(int(game["steps"]) / self._step_limit, 1)
        canvas.fill((44, 38, 78), (left, 560, right - left, 6))
        canvas.fill((120, 214, 124), (left, 560, round((right - left) * progress), 6))
        if game["dead"] or progress == 1:
            verdict = "GAME OVER" if game["dead"] else "SURVIVED"
            self._white.write(canvas, verdict, (WINDOW_SIZE / 2, 36), align=0.5)


def _pose(game: Record) -> str:
    if game["dead"]:
        return "dead"
    if not game["standing"]:
        return "rise" if game["vertical_speed"] < 0 else "fall"
    if game["moved_x"]:
        return f"run {(0, 1, 2, 1)[game['frames'] // _FRAMES_PER_STRIDE % 4]}"
    return "stand"
