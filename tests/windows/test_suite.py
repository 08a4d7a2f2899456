"""The tests that need no display pass on the installed package, with the Python and the libraries it came with."""

import shutil

import pytest

from installer.build import ROOT
from installer.runtime import install_packages

TOOLS = "hypothesis jsonschema odfpy onnxruntime openpyxl pyarrow pytest pytest-timeout scikit-learn xlwt"
OWN_CONCERNS = ("__pycache__", "ui", "windows", "benchmarks", "test_layout.py")
PYTEST = """
import _winapi, sys
del _winapi.CopyFile2  # Wine 8 lacks it, and shutil does without.
import pytest
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.timeout(3600, func_only=True)
def test_the_tests_that_need_no_display(windows):
    """They are copied without the package's source, so only the installed one can be imported."""
    folder = windows.drive / "suite"
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns(*OWN_CONCERNS))
    for name in "docs", "resources":
        shutil.copytree(ROOT / name, folder / name)
    for name in "README.md", "Makefile", "main.py", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    install_packages(folder / "tools", *TOOLS.split())
    search_path = next(windows.runtime.glob("*._pth"))
    installed = search_path.read_text()
    search_path.write_text(f"{installed}C:/suite/tools\n")
    try:
        # Not in UTF-8 mode, so that a file opened with no encoding fails here as it would for a user.
        said = windows.run(windows.runtime / "python.exe", "-c", PYTEST, "-q", "--tb=short", cwd=folder, seconds=3500)
    finally:
        search_path.write_text(installed)
    print(said.splitlines()[-1])
