"""Slingshot: a physics game with the rules of Science Birds."""
