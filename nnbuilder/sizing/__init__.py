"""How many layers and neurons: search, many starts, pruning, ranges and the best model."""
