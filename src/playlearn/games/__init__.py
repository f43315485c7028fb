"""The built-in games, with rules apart from drawing."""

ARCADES = {
    "asteroids": "playlearn.games.asteroids:Asteroids",
    "platformer": "playlearn.games.platformer:Platformer",
}
"""Named and not imported, so that registering them with Gymnasium does not load Numba."""
