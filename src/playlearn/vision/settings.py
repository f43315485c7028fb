"""What the agent looks at."""

from typing import Annotated, Literal

from msgspec import Meta

from playlearn.core.errors import UserError
from playlearn.core.objects import Box
from playlearn.core.settings import Section, Size, Whole


class VisionSettings(Section, frozen=True):
    crop: tuple[Whole, Whole, Size, Size] | None = None

    # Pixels
    size: tuple[Size, Size] = (84, 84)
    channel: Literal["grey", "red", "green", "blue"] = "grey"
    pooling: Literal["area", "max", "sample"] = "area"
    blank: tuple[Annotated[int, Meta(ge=0, le=255)], ...] = ()
    binary: bool = False
    difference: bool = False
    stack: Annotated[int, Meta(ge=1, le=32)] = 4

    # Objects
    from_picture: bool = False
    table_rows: Annotated[int, Meta(ge=1, le=512)] = 64
    slots: Annotated[int, Meta(ge=1, le=256)] = 20
    slots_per_kind: Annotated[int, Meta(ge=1, le=64)] = 4
    spare_slots: Annotated[int, Meta(ge=0, le=256)] = 6
    shared_slots: Annotated[int, Meta(ge=0, le=64)] = 3

    def box(self, screen: tuple[int, ...]) -> Box:
        """The part that is looked at, of a screen whose shape is `screen`."""
        height, width = screen[:2]
        left, top, crop_width, crop_height = self.crop or (0, 0, width, height)
        if left + crop_width > width or top + crop_height > height:
            raise UserError(
                f"vision.crop {[left, top, crop_width, crop_height]} (left, top, width, height) "
                f"does not fit inside the game's {width} x {height} screen."
            )
        return left, top, crop_width, crop_height
