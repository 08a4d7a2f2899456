"""The recipe for the Windows installer, which is built on Linux."""
