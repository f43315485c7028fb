"""Views reduce one copy's screen to something small. They run in the workers."""

from dataclasses import dataclass

from playlearn.core.game import Array
from playlearn.core.objects import COLUMNS, MAX_OBJECTS
from playlearn.vision.frames import CHANNEL_WEIGHTS, shrink
from playlearn.vision.patches import Screen, find_patches
from playlearn.vision.settings import Box, VisionSettings
from playlearn.vision.tracking import count_objects, fill_velocities

# How far an object may move in one decision, as a share of the screen's longer side.
_REACH = 0.22


@dataclass(frozen=True)
class PatchView:
    """The objects that stand out from a background."""

    background: Screen
    box: Box
    shape = (MAX_OBJECTS, COLUMNS)
    dtype = "float32"

    def see(self, screen: Screen, out: Array, starting: bool) -> None:
        """Overwrite `out`, which holds the last result unless an episode is `starting`."""
        previous = out[: 0 if starting else count_objects(out)].copy()
        find_patches(screen, self.background, self.box, out)
        fill_velocities(out, previous, _REACH * max(self.box[2:]))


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
        weights = CHANNEL_WEIGHTS[self.settings.channel]
        shrink(screen, self.box, weights, self.settings.pooling == "max", out)


View = PatchView | FrameView
