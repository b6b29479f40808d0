"""A study in, keyed steps out."""
