"""A person plays: drag to aim, let go to shoot, click to tap."""

from collections.abc import Callable, Iterator

import pygame

from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.kinds import Point
from playlearn.games.slingshot.scene import Scene
from playlearn.games.slingshot.shot import Moment, Shot
from playlearn.games.slingshot.view import FRAMES_PER_SECOND, SIZE, View

# Longer than the sling's own stretch, for a finer aim.
_FULL_DRAG_PIXELS = 120
_LEAST_PULL = 0.1
_PREVIEW_SECONDS = [0.1 + 0.04 * dot for dot in range(18)]


class Table:
    """One person's game, moved on by events and frames. `levels` gives each level by its number."""

    scene: Scene
    _moment: Moment
    _shot: Shot | None
    _grip: Point | None

    def __init__(self, levels: Callable[[int], Scene]) -> None:
        self.scores: list[int] = []
        """Of each attempt that was played to its end."""
        self._levels = levels
        self._start(0)

    def handle(self, event: pygame.Event) -> None:
        clicked = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        key = event.key if event.type == pygame.KEYDOWN else None
        if key in (pygame.K_r, pygame.K_n):
            self._start(self._number + (key == pygame.K_n))
        elif self._shot is not None:
            if clicked or key == pygame.K_SPACE:
                self._shot.tap()
        elif clicked and self.scene.over:
            self._start(self._number + self.scene.won)
        elif clicked:
            self._grip = event.pos
        elif self._grip and event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
            back, down = self._grip[0] - event.pos[0], event.pos[1] - self._grip[1]
            self._pull = Pull.limited(back / _FULL_DRAG_PIXELS, down / _FULL_DRAG_PIXELS)
            if event.type == pygame.MOUSEBUTTONUP:
                self._release()

    def frame(self) -> pygame.Surface:
        if self._shot is not None:
            self._advance(self._shot)
            return self._view.paint(self._moment, caption="Click to tap")
        self._moment = self._moment._replace(seconds=self._moment.seconds + 1 / FRAMES_PER_SECOND)
        moment = self._moment
        if self._grip:
            arc = (self._pull.position(self.scene.pivot, seconds) for seconds in _PREVIEW_SECONDS)
            moment = moment._replace(trail=tuple(arc))
        advice = "Click to go on" if self.scene.over else "Drag to aim.  R: again  N: next level"
        return self._view.paint(moment, self._pull, advice)

    def _start(self, number: int) -> None:
        self._number, self.scene = number, self._levels(number)
        self._view, self._moment = View(self.scene), Moment(self.scene)
        self._shot, self._grip, self._pull = None, None, Pull(0, 0)

    def _release(self) -> None:
        if max(abs(self._pull.back), abs(self._pull.down)) >= _LEAST_PULL:
            self._shot = Shot(self.scene, self._pull)
        self._grip, self._pull = None, Pull(0, 0)

    def _advance(self, shot: Shot) -> None:
        self._moment = shot.advance(1 / FRAMES_PER_SECOND)
        if shot.over:
            self.scene, self._shot = self._moment.scene, None
            if self.scene.over:
                self.scores.append(self.scene.score)


def play_in_window(levels: Callable[[int], Scene]) -> Iterator[int]:
    """On a display that has been started, until it is closed. Yields each attempt's score."""
    table, pace = Table(levels), pygame.time.Clock()
    window = pygame.display.set_mode(SIZE)
    while True:
        for event in pygame.event.get():
            escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            if escape or event.type == pygame.QUIT:
                return
            table.handle(event)
        window.blit(table.frame(), (0, 0))
        pygame.display.flip()
        pace.tick(FRAMES_PER_SECOND)
        while table.scores:
            yield table.scores.pop(0)
