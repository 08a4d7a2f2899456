"""`make test-windows` builds the installer and then runs these, on a virtual screen."""

import tempfile
from pathlib import Path

import pytest

from tests.windows.wine import Wine


@pytest.fixture(scope="session")
def windows():
    """A new Windows, on which the setup program has just run."""
    with tempfile.TemporaryDirectory(prefix="nnbuilder-wine-") as home:
        wine = Wine(Path(home))
        try:
            wine.boot()
            wine.install()
            yield wine
        finally:
            wine.stop()
