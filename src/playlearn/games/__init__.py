"""The built-in games, with rules apart from drawing."""

NAMES = ("asteroids", "platformer")
