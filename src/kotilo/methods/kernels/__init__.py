"""Compiled inner loops, for methods that make thousands of small fits."""
