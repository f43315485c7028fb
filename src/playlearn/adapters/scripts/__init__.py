"""Unmodified PyGame scripts, described by a game.toml. Start at `source.load_source`."""
