"""Learning algorithms and their replay. None asks which game it plays."""
