"""The Predict mode."""
