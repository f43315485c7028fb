"""Slingshot: a physics game with the rules of Science Birds."""

import os

# Several modules here import pygame, whose greeting would land in a command's results.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
