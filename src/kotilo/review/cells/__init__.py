"""Changing some cells of a file, and nothing else in it."""
