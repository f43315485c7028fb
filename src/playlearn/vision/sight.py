"""Everything fixed or learnt about how one game is seen. It is saved with the policy."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import msgspec
import numpy as np

from playlearn.core.controls import Controls
from playlearn.core.game import Features, Spec, State
from playlearn.core.settings import Size
from playlearn.core.tables import COLUMNS, Aiming
from playlearn.vision.kinds import KEY, SLOT_COUNT, UNKNOWN, USUAL_HEIGHT, USUAL_WIDTH, Kinds, fits
from playlearn.vision.patches import Screen
from playlearn.vision.settings import VisionSettings
from playlearn.vision.shots import FEATURES as SHOT_FEATURES
from playlearn.vision.slots import Layout
from playlearn.vision.tabulation import CATEGORIES
from playlearn.vision.views import FrameView, PatchView, View

REMEMBERED_ACTIONS = 2


@dataclass(frozen=True)
class Sight:
    """The agent sees `features`, objects in a `layout`, or else pixels.

    With no `background` the game lists its objects.
    """

    settings: VisionSettings
    screen_shape: tuple[int, ...] = ()
    layout: Layout | None = None
    kinds: Kinds | None = None
    background: Screen | None = None
    features: Features | None = None
    aiming: Aiming | None = None
    """With this the agent sees not the features, but `offers` shots at them."""
    offers: int = 0
    tabular: bool = False
    """Whether objects come as a table, for attention, and not in slots or as plain numbers."""

    @property
    def obs(self) -> Literal["objects", "pixels", "features"]:
        if self.features:
            return "features"
        return "pixels" if self.layout is None else "objects"

    @property
    def has_picture(self) -> bool:
        return self.obs == "pixels" or bool(self.features and self.features.picture)

    @property
    def view(self) -> View | None:
        """How a screen is reduced, or None if the screen is not needed."""
        if self.features:
            return None
        box = self.settings.box(self.screen_shape)
        if self.layout is None:
            return FrameView(self.settings, box)
        return None if self.background is None else PatchView(self.background, box)

    def spec(self, controls: Controls) -> Spec:
        """The network's input: a stack of frames, or a row of features or of slots and actions."""
        if self.aiming:
            if {(len(course.action),) for course in self.aiming.courses} != {controls.shape}:
                raise ValueError("the shots do not fit the controls")
            return Spec((self.offers, SHOT_FEATURES), "int8", Controls((self.offers,)))
        if features := self.features:
            categories = features.categories * self.tabular
            return Spec((1, features.size), features.dtype, controls, features.picture, categories)
        if self.tabular:
            return Spec(
                (1, self.settings.table_rows * COLUMNS), "float32", controls, None, CATEGORIES
            )
        if self.layout is not None:
            remembered = REMEMBERED_ACTIONS * controls.count
            return Spec((1, self.layout.features + remembered), "int8", controls)
        width, height = self.settings.size
        dtype = "int8" if self.settings.difference else "uint8"
        return Spec((self.settings.stack, height, width), dtype, controls)

    def describe(self) -> str:
        if self.aiming:
            return "objects, from the end of each shot that it could take"
        if self.features and self.tabular:
            return f"objects (lists of {self.features.categories} categories)"
        if self.features:
            cnn = ", with a CNN for the picture among them" if self.features.picture else ""
            return f"features ({self.features.size:,} numbers{cnn})"
        if self.layout is None or self.kinds is None:
            width, height = self.settings.size
            return f"pixels ({self.settings.stack} x {width} x {height})"
        placed = self.kinds[:, SLOT_COUNT] > 0
        avatar = "no avatar"
        if self.layout.avatar_kind != UNKNOWN:
            placed[self.layout.avatar_kind] = True
            width, height = self.kinds[self.layout.avatar_kind, [USUAL_WIDTH, USUAL_HEIGHT]]
            avatar = f"a {width:.0f} x {height:.0f} avatar"
        return f"objects ({np.count_nonzero(self.kinds[placed, KEY])} kinds, {avatar})"

    def frozen(self) -> Self:
        """A copy that further training does not change."""
        return replace(self, kinds=None if self.kinds is None else self.kinds.copy())

    def to_state(self) -> State:
        return {
            "screen_shape": self.screen_shape,
            "layout": self.layout,
            "kinds": self.kinds,
            "background": self.background,
            "features": self.features,
            "aiming": self.aiming,
            "offers": self.offers,
            "tabular": self.tabular,
        }

    @classmethod
    def from_state(cls, settings: VisionSettings, state: State) -> Self:
        """Checks whatever compiled code would trust, since `state` comes from a file."""
        shape, kinds, background = tuple(state["screen_shape"]), state["kinds"], state["background"]
        layout = state["layout"] and msgspec.convert(state["layout"], Layout)
        if background is not None and (background.shape, background.dtype) != (shape, np.uint8):
            raise ValueError("the background does not fit the screen")
        if layout and not fits(kinds, layout.own_slots):
            raise ValueError("the kinds do not fit the slots")
        features = msgspec.convert(state["features"], Features | None)
        aiming = msgspec.convert(state["aiming"], Aiming | None)
        if aiming:
            msgspec.convert(state["offers"], Size)
            if not features or features.size % COLUMNS:
                raise ValueError("there is no table to aim at")
        return cls(
            settings,
            shape,
            layout,
            kinds,
            background,
            features,
            aiming,
            state["offers"],
            state["tabular"],
        )
