"""The Matrices tab."""
