"""Painting your own data on the plot."""
