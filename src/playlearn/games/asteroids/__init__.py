"""Catch the falling coins and dodge the asteroids."""

from playlearn.games.asteroids.game import Asteroids, AsteroidsOptions

__all__ = ["Asteroids", "AsteroidsOptions"]
