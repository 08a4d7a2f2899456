"""Build, train and export small neural networks."""
