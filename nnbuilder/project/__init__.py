"""The immutable document that the window shows, and the pure edits of it."""
