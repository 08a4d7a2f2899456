"""The Forward pass tab."""
