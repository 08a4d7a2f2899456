"""The pages that the mode switch chooses between."""
