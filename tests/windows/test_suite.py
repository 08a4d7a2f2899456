"""The tests that need no display pass on the installed package, with the Python and the libraries it came with."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from installer.build import ROOT
from installer.runtime import install_packages

TOOLS = "hypothesis jsonschema odfpy onnxruntime openpyxl pyarrow pytest pytest-timeout scikit-learn xlwt"
FIRST_HALF = ("tests/cli", "tests/data", "tests/engine", "tests/test_docs.py")
LEFT_OUT = ("tests/ui", "tests/test_layout.py")
HALVES = FIRST_HALF, [f"--ignore={path}" for path in (*FIRST_HALF, *LEFT_OUT)]
PYTEST = """
import _winapi, sys
del _winapi.CopyFile2  # Wine 8 lacks it, and shutil does without.
import pytest
sys.exit(pytest.main(["-q", "--tb=short", "--timeout=900", "-p", "no:cacheprovider", *sys.argv[1:]]))
"""


@pytest.mark.timeout(3600, func_only=True)
def test_the_tests_that_need_no_display(windows):
    """They are copied without the package's source, so only the installed one can be imported."""
    folder = windows.drive / "suite"
    for name in "tests", "docs", "resources":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "README.md", "Makefile", "main.py", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    install_packages(folder / "tools", *TOOLS.split())

    def run(half):
        """Not in UTF-8 mode, so that a file opened with no encoding fails here as it would for a user."""
        return windows.run(windows.runtime / "python.exe", "-c", PYTEST, *half, cwd=folder, seconds=3500)

    search_path = next(windows.runtime.glob("*._pth"))
    installed = search_path.read_text()
    search_path.write_text(f"{installed}C:/suite/tools\n")
    try:
        with ThreadPoolExecutor() as pool:
            for said in pool.map(run, HALVES):
                print(said.splitlines()[-1])
    finally:
        search_path.write_text(installed)
