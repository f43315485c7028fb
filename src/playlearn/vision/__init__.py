"""Pixels to small frames, pixels to objects, and objects to slots."""
