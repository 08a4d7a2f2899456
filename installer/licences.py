"""The licences of everything that the installer bundles, in a folder for each."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from installer.runtime import FROM_CONDA, RECIPE

NOTICE = """nnbuilder comes with the software below. The folder of each holds its licence.

{}

Qt, PySide6 and Shiboken are used under the GNU LGPL 3, and GEOS, in shapely, under the LGPL 2.1. They are unchanged
and in files of their own under nnbuilder-runtime\\Lib\\site-packages, which you may replace with other builds.
Their sources are at https://code.qt.io and https://libgeos.org. The .spdx files list what Qt itself includes.

The setup program is made with NSIS (https://nsis.sourceforge.io), and the two launchers with MinGW-w64.
Help > About credits the sample data.
"""
LICENCE_FILE = re.compile(r"(?i)(^|/)(licen[cs]e|copying|notice)[^/]*$|\.dist-info/licenses/|\.spdx$")

Bundled = tuple[str, dict[str, Path]]
"""A name with its version, and its licence files by the names that they are given."""


def gather(folder: Path, conda: Path, packages: Path) -> None:
    bundled = dict([*_of_conda(conda), *_of_wheels(packages)])
    for title, files in bundled.items():
        if not files:
            raise FileNotFoundError(f"{title} comes with no licence")
        for name, path in files.items():
            (copy := folder / title / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    (folder / "README.txt").write_text(NOTICE.format("\n".join(sorted(bundled, key=str.lower))), newline="\r\n")


def _of_conda(conda: Path) -> Iterator[Bundled]:
    for path in conda.glob("conda-meta/*.json"):
        if (record := json.loads(path.read_bytes()))["name"] in FROM_CONDA:
            texts = Path(record["extracted_package_dir"], "info/licenses").iterdir()
            yield f"{record['name']} {record['version']}", {text.name: text for text in texts}


def _of_wheels(packages: Path) -> Iterator[Bundled]:
    for wheel in distributions(path=[str(packages)]):
        names = [name for name in map(str, wheel.files or ()) if LICENCE_FILE.search(name)]
        files = {re.sub(r".*\.dist-info/(licenses/)?", "", name): packages / name for name in names}
        if wheel.name.lower().startswith(("pyside6", "shiboken6")):  # Their wheels lack the open licence's text.
            files |= {text.name: text for text in (RECIPE / "qt-licences").iterdir()}
        if wheel.name != "nnbuilder":
            yield f"{wheel.name} {wheel.version}", {name: path for name, path in files.items() if path.is_file()}
