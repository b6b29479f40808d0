"""Plots in one style: plain data in, a matplotlib figure out."""
