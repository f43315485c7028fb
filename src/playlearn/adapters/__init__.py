"""Outside games, translated to the one game contract."""
