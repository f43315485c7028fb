"""Watches random play, a step at a time, and then chooses how the agent will see the game."""

from typing import Literal

import numpy as np

from playlearn.core.game import Array, Features
from playlearn.core.objects import Objects, no_objects
from playlearn.vision.patches import Screen, commonest_colours
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight
from playlearn.vision.survey import survey
from playlearn.vision.views import PatchView

Wish = Literal["auto", "objects", "pixels", "features"]

BACKGROUND_STEPS = 500
OBJECT_STEPS = 1200
_BACKGROUND_SCREENS = 100
_BACKGROUND_BYTES = 128 * 2**20
_CHANCE_OF_NEW_ACTION = 0.25


def wander(action: int, actions: int, rng: np.random.Generator) -> int:
    """The next action of random play. Holding actions moves the avatar off its starting place."""
    return int(rng.integers(actions)) if rng.random() < _CHANCE_OF_NEW_ACTION else action


class Calibration:
    """Feed it screens or object lists, each with the action that led to it, until it is `ready`."""

    def __init__(
        self,
        settings: VisionSettings,
        screen_shape: tuple[int, ...],
        wish: Wish,
        features: Features | None = None,
    ) -> None:
        self._settings, self._screen_shape, self._wish = settings, screen_shape, wish
        self._features = features
        self._screens: list[Screen] = []
        self._screens_seen = 0
        self._view: PatchView | None = None
        self._patches = no_objects()
        self._objects: list[Array] = []
        self._actions: list[int] = []

    @property
    def ready(self) -> bool:
        return self._wish in ("pixels", "features") or len(self._objects) >= OBJECT_STEPS

    def add_objects(self, objects: Objects, action: int) -> None:
        self._objects.append(objects.copy())
        self._actions.append(action)

    def add_screen(self, screen: Screen, action: int, starting: bool) -> None:
        if self.ready:
            return
        if self._view:
            self._view.see(screen, self._patches, starting)
            self.add_objects(self._patches, action)
            return
        kept = min(_BACKGROUND_SCREENS, 1 + _BACKGROUND_BYTES // screen.nbytes)
        if self._screens_seen % -(-BACKGROUND_STEPS // kept) == 0:
            self._screens.append(screen.copy())
        self._screens_seen += 1
        if self._screens_seen == BACKGROUND_STEPS:
            self._view = PatchView(
                commonest_colours(np.stack(self._screens)), self._settings.box(self._screen_shape)
            )
            self._screens.clear()

    def choose(self) -> tuple[Sight, str]:
        """The sight, and what stands against using objects, if anything."""
        if self._features:
            return Sight(self._settings, features=self._features), ""
        pixels = Sight(self._settings, self._screen_shape)
        if self._wish == "pixels":
            return pixels, ""
        layout, kinds, obstacle = survey(
            np.stack(self._objects),
            np.array(self._actions),
            self._settings.box(self._screen_shape),
            self._settings,
        )
        if obstacle and self._wish == "auto":
            return pixels, obstacle
        background = self._view.background if self._view else None
        return Sight(self._settings, self._screen_shape, layout, kinds, background), obstacle
