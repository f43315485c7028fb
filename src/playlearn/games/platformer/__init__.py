"""Keep climbing the sinking platforms, and stay between the red lines."""

from playlearn.games.platformer.game import Platformer, PlatformerOptions

__all__ = ["Platformer", "PlatformerOptions"]
