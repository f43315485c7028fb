"""Everything fixed or learnt about how one game is seen. It is saved with the policy."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from playlearn.core.game import Array, Spec, State
from playlearn.vision.kinds import KEY, SLOT_COUNT, UNKNOWN, USUAL_HEIGHT, USUAL_WIDTH, Kinds
from playlearn.vision.patches import Screen, commonest_colours
from playlearn.vision.settings import VisionSettings
from playlearn.vision.slots import Layout
from playlearn.vision.survey import survey
from playlearn.vision.views import FrameView, PatchView, View, see_all

Wish = Literal["auto", "objects", "pixels"]

REMEMBERED_ACTIONS = 2
_BACKGROUND_SCREENS = 100


@dataclass(frozen=True)
class Sight:
    """With no `layout` the agent sees pixels. With no `background` the game lists its objects."""

    settings: VisionSettings
    screen_shape: tuple[int, ...]
    layout: Layout | None = None
    kinds: Kinds | None = None
    background: Screen | None = None

    @property
    def obs(self) -> Literal["objects", "pixels"]:
        return "pixels" if self.layout is None else "objects"

    @property
    def view(self) -> View | None:
        """How a screen is reduced, or None if the screen is not needed."""
        box = self.settings.box(self.screen_shape)
        if self.layout is None:
            return FrameView(self.settings, box)
        return None if self.background is None else PatchView(self.background, box)

    def spec(self, actions: int) -> Spec:
        """The network's input: a stack of frames, or one row of slots and recent actions."""
        if self.layout is not None:
            return Spec((1, self.layout.features + REMEMBERED_ACTIONS * actions), "int8", actions)
        width, height = self.settings.size
        dtype = "int8" if self.settings.difference else "uint8"
        return Spec((self.settings.stack, height, width), dtype, actions)

    def describe(self) -> str:
        if self.layout is None or self.kinds is None:
            width, height = self.settings.size
            return f"pixels ({self.settings.stack} frames of {width} x {height}, with a CNN)"
        placed = self.kinds[:, SLOT_COUNT] > 0
        avatar = "no avatar"
        if self.layout.avatar_kind != UNKNOWN:
            placed[self.layout.avatar_kind] = True
            width, height = self.kinds[self.layout.avatar_kind, [USUAL_WIDTH, USUAL_HEIGHT]]
            avatar = f"a {width:.0f} x {height:.0f} avatar"
        return f"objects ({np.count_nonzero(self.kinds[placed, KEY])} kinds, {avatar})"

    def to_state(self) -> State:
        return {
            "screen_shape": self.screen_shape,
            "layout": self.layout,
            "kinds": self.kinds,
            "background": self.background,
        }

    @classmethod
    def from_state(cls, settings: VisionSettings, state: State) -> Self:
        layout = state["layout"] and Layout(*state["layout"])
        shape = tuple(state["screen_shape"])
        return cls(settings, shape, layout, state["kinds"], state["background"])


def sight_from_objects(
    objects: Array, actions: Array, blank: Sight, wish: Wish
) -> tuple[Sight, str]:
    """Choose how to see a game from object lists of random play, and the action before each.

    Also returns what stands against using objects, if anything.
    """
    box = blank.settings.box(blank.screen_shape)
    layout, kinds, obstacle = survey(objects, actions, box, blank.settings)
    if obstacle and wish == "auto":
        return Sight(blank.settings, blank.screen_shape), obstacle
    return replace(blank, layout=layout, kinds=kinds), obstacle


def sight_from_screens(
    screens: list[Screen], actions: Array, starting: Array, settings: VisionSettings, wish: Wish
) -> tuple[Sight, str]:
    """Like `sight_from_objects`, for a game that only shows its screen."""
    background = commonest_colours(np.stack(screens[:: 1 + len(screens) // _BACKGROUND_SCREENS]))
    objects = see_all(PatchView(background, settings.box(background.shape)), screens, starting)
    blank = Sight(settings, background.shape, background=background)
    return sight_from_objects(objects, actions, blank, wish)
