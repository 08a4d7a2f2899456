"""The decision regions, the loss and the parameter counts."""
