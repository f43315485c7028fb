"""The rules of the duel, shared by the game and by training."""

import math
import random

import numpy as np

WIDTH, HEIGHT = 800, 500
PADDLE, RADIUS, MARGIN = 80, 8, 40
PADDLE_SPEED, SERVE_SPEED, SPEED_UP = 7, 7.0, 1.05
FRAMES_PER_DECISION = 4
PERSON, OPPONENT = 0, 1
MOVES = (0, -1, 1)
"""What each of the opponent's actions does: stay, up or down."""


class Rally:
    """The person's paddle is on the left. The ball gains speed at each hit."""

    def __init__(self, rng: random.Random) -> None:
        self.paddles = [HEIGHT / 2, HEIGHT / 2]
        self.x, self.y = WIDTH / 2, HEIGHT * rng.uniform(0.2, 0.8)
        self.speed, self.returns = SERVE_SPEED, 0
        self.winner: int | None = None
        self._send(OPPONENT, rng.uniform(-0.6, 0.6))

    def _send(self, towards: int, angle: float) -> None:
        self.dx = self.speed * math.cos(angle) * (1 if towards == OPPONENT else -1)
        self.dy = self.speed * math.sin(angle)

    def step(self, person: int, opponent: int) -> None:
        """One frame. Each side moves by -1, 0 or 1."""
        for side, move in enumerate((person, opponent)):
            place = self.paddles[side] + PADDLE_SPEED * move
            self.paddles[side] = min(HEIGHT - PADDLE / 2, max(PADDLE / 2, place))
        self.x, self.y = self.x + self.dx, self.y + self.dy
        if not RADIUS < self.y < HEIGHT - RADIUS:
            self.dy = math.copysign(self.dy, HEIGHT / 2 - self.y)
        side = OPPONENT if self.dx > 0 else PERSON
        if self.x > WIDTH - MARGIN if side == OPPONENT else self.x < MARGIN:
            offset = (self.y - self.paddles[side]) / (PADDLE / 2 + RADIUS)
            if abs(offset) > 1:
                self.winner = 1 - side
                return
            self.speed *= SPEED_UP
            self.returns += side == OPPONENT
            self._send(1 - side, 0.8 * offset)

    def features(self) -> np.ndarray:
        """What the opponent sees, in pixels. The exported file scales them itself."""
        paddle = self.paddles[OPPONENT]
        return np.array([self.x, self.y, self.dx, self.dy, paddle, self.y - paddle], np.float32)
