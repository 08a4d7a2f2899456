"""The lessons that come with nnbuilder."""

from pathlib import Path


def course() -> list[Path]:
    """In order. To add one, add its file."""
    return sorted(Path(__file__).with_name("course").glob("*.toml"))
