"""Play against an exported opponent. This needs only PyGame, NumPy and ONNX Runtime."""

import argparse
import itertools
import random
from pathlib import Path

import onnxruntime
import pygame
from rules import FRAMES_PER_DECISION, HEIGHT, MARGIN, MOVES, PADDLE, RADIUS, WIDTH, Rally

PAUSE_FRAMES = 60
COURT, LINES, BALL = "#101828", "#2b3a55", "#ffffff"
COLOURS = "#5ad1e6", "#ff9f5a"


class Opponent:
    def __init__(self, file: Path) -> None:
        self.session = onnxruntime.InferenceSession(file)

    def move(self, rally: Rally) -> int:
        (actions,) = self.session.run(["action"], {"observation": rally.features()[None]})
        return MOVES[actions[0]]


def draw(screen: pygame.Surface, font: pygame.Font, rally: Rally, labels: list[str]) -> None:
    screen.fill(COURT)
    pygame.draw.line(screen, LINES, (WIDTH / 2, 0), (WIDTH / 2, HEIGHT), 2)
    for side, x in enumerate((MARGIN - RADIUS - 12, WIDTH - MARGIN + RADIUS)):
        paddle = x, rally.paddles[side] - PADDLE / 2, 12, PADDLE
        pygame.draw.rect(screen, COLOURS[side], paddle, border_radius=6)
        label = font.render(labels[side], True, COLOURS[side])
        screen.blit(label, label.get_rect(center=(WIDTH * (1 + 2 * side) / 4, 36)))
    pygame.draw.circle(screen, BALL, (rally.x, rally.y), RADIUS)
    pygame.display.flip()


def play(file: Path) -> list[int]:
    """Until the window is closed. Returns the person's points and the opponent's."""
    opponent, rng = Opponent(file), random.Random()
    screen = pygame.display.set_mode((WIDTH, HEIGHT))
    pygame.display.set_caption("Duel: up and down move, escape quits")
    clock, font = pygame.time.Clock(), pygame.Font(None, 44)
    points, rally, serve_at, move = [0, 0], Rally(rng), PAUSE_FRAMES, 0
    for frame in itertools.count():
        closed = any(event.type == pygame.QUIT for event in pygame.event.get())
        keys = pygame.key.get_pressed()
        if closed or keys[pygame.K_ESCAPE]:
            break
        if frame >= serve_at:
            # It decides as often as it did in training.
            if (frame - serve_at) % FRAMES_PER_DECISION == 0:
                move = opponent.move(rally)
            rally.step(keys[pygame.K_DOWN] - keys[pygame.K_UP], move)
        if rally.winner is not None:
            points[rally.winner] += 1
            rally, serve_at = Rally(rng), frame + PAUSE_FRAMES
        draw(screen, font, rally, [f"you  {points[0]}", f"{file.stem}  {points[1]}"])
        clock.tick(60)
    return points


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent", type=Path, help="a file from `playlearn export`")
    file = parser.parse_args().opponent
    if not file.is_file():
        parser.error(f"There is no {file}. README.md shows how to train and export one.")
    pygame.init()
    print("You {}, the opponent {}.".format(*play(file)))
