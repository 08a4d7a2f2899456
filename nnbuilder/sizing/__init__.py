"""How many layers and neurons: separability, drawn boundaries, search and pruning."""
