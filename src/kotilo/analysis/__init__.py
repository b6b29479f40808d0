"""Predictions in, tidy tables out: no drawing and no files."""
