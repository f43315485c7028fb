"""Any Gymnasium environment as a game."""
