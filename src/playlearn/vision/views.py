"""Views reduce one copy's screen to something small. They run in the workers."""

from dataclasses import dataclass

import numpy as np

from playlearn.core.game import Array, State
from playlearn.core.objects import COLUMNS, MAX_OBJECTS, Box, no_objects
from playlearn.vision.frames import CHANNEL_WEIGHTS, pick, recolour, shrink
from playlearn.vision.patches import Screen, find_patches
from playlearn.vision.settings import VisionSettings
from playlearn.vision.tracking import track

# How far an object may move in one decision, as a share of the screen's longer side.
_REACH = 0.22


class PatchView:
    """The objects that stand out from a background. It follows one copy from frame to frame."""

    shape = (MAX_OBJECTS, COLUMNS)
    dtype = "float32"

    def __init__(self, background: Screen, box: Box) -> None:
        self.background, self._box = background, box
        self._reach = _REACH * max(box[2:])
        self._previous, self._really_seen = no_objects(), 0

    def see(self, screen: Screen, out: Array, starting: bool) -> None:
        if starting:
            self._previous, self._really_seen = no_objects(), 0
        find_patches(screen, self.background, self._box, out)
        self._really_seen = track(out, self._previous, self._really_seen, self._reach)

    def state_dict(self) -> State:
        return {"previous": self._previous, "really_seen": self._really_seen}

    def load_state_dict(self, state: State) -> None:
        self._previous, self._really_seen = state["previous"], state["really_seen"]


@dataclass(frozen=True)
class FrameView:
    """A small frame with one channel."""

    settings: VisionSettings
    box: Box
    dtype = "uint8"

    @property
    def shape(self) -> tuple[int, int]:
        width, height = self.settings.size
        return height, width

    def see(self, screen: Screen, out: Array, starting: bool) -> None:
        settings = self.settings
        weights = CHANNEL_WEIGHTS[settings.channel]
        # Where a cell is one pixel, every pooling is the same.
        if settings.pooling == "sample" or self.box[2:] == settings.size:
            pick(screen, self.box, weights, out)
        else:
            shrink(screen, self.box, weights, settings.pooling == "max", out)
        if settings.blank or settings.binary:
            recolour(out, np.array(settings.blank, np.uint8), settings.binary)

    def state_dict(self) -> State:
        return {"remembers": False}

    def load_state_dict(self, state: State) -> None:
        """A frame depends on nothing before it."""


View = PatchView | FrameView
