"""Contracts shared by every other package."""
