"""Encoders and heads. Any encoder fits any algorithm."""
