"""Lessons without a window: what one holds, its set-ups and its checks."""
