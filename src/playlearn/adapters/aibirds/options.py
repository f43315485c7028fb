"""The `game.` settings of an aibirds:// game."""

from typing import Annotated, Literal

from msgspec import Meta

from playlearn.core.settings import NonNegative, Section

Dialect = Literal["classic", "sb-0.3.8", "sb"]
_Seconds = Annotated[float, Meta(gt=0, le=86_400)]
_Int32 = Annotated[int, Meta(ge=0, lt=2**31)]


class ServerOptions(Section, frozen=True, kw_only=True):
    dialect: Dialect = "sb"
    """Nothing on the wire names it. `sb` is Science Birds after 0.3.8, Phy-Q's included."""
    team: _Int32 = 28888
    speed: Annotated[int, Meta(ge=1, le=50)] = 50
    """How many times faster than life Science Birds runs."""
    level: _Int32 = 0
    """The level to play. With 0, each episode's seed picks one."""
    server_picks_level: bool = False
    """Ask Science Birds for its next level, for builds that hang when told which to load."""
    pixels_per_unit: NonNegative = 0.0
    """The screen's width over the camera's. With 0, it is judged from the sling's size."""
    timeout: _Seconds = 10.0
    """Seconds to wait for a connection or a quick reply."""
    shot_timeout: _Seconds = 60.0
    """Seconds to wait for a shot to end or a level to load."""
