"""A Windows Python with nnbuilder and its libraries, less what the app never loads."""

import shutil
import subprocess
import sys
from pathlib import Path

RECIPE = Path(__file__).parent
PYTHON = "3.13"
PYTHON_LIBRARY = f"python{PYTHON.replace('.', '')}"

# Windows 10 has the C runtime built in. The app uses no network, database or Tk.
FROM_CONDA = {
    "python": ("python*.exe", "python3*.dll"),
    "vc14_runtime": ("vcruntime140*.dll", "msvcp140*.dll"),
    "libzlib": ("zlib.dll",),
    "bzip2": ("Library/bin/libbz2.dll",),
    "libexpat": ("Library/bin/libexpat.dll",),
    "libffi": ("Library/bin/ffi-*.dll",),
    "liblzma": ("Library/bin/liblzma.dll",),
    "libmpdec": ("Library/bin/libmpdec-*.dll",),
}
UNUSED_MODULES = ("_ssl.*", "_hashlib.*", "_sqlite3.*", "_tkinter.*", "_test*", "*_test.*", "xx*", "*.ico")
UNUSED_STANDARD = ("site-packages", "__pycache__", "test", "idlelib", "tkinter", "turtle*", "ensurepip", "venv")
UNUSED_IN_PACKAGES = (
    "bin",
    "*/**/tests",
    "onnx/backend",
    "pyqtgraph/examples",
    "*.dist-info/direct_url.json",
    *(f"**/*.{suffix}" for suffix in ("pyi", "lib", "a", "h", "cc", "pxd", "pyx")),
)
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test")
"""The last three are there because pyqtgraph imports them."""

USED_OF_QT = (
    "*.py",
    "pyside6.abi3.dll",
    "support/*.py",
    *(name for module in QT_MODULES for name in (f"Qt{module}.pyd", f"Qt6{module}.dll")),
    *(f"plugins/*/q{plugin}.dll" for plugin in ("windows", "offscreen", "svg", "svgicon", "ico")),
)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def fetch_python(folder: Path) -> None:
    options = ["--yes", "--quiet", "--always-copy", "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", *options, "--platform", "win-64", "--prefix", folder, f"python={PYTHON}")


def install_packages(folder: Path, *requirements: str) -> None:
    windows = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON, "--python", sys.executable]
    options = ["--quiet", "--link-mode", "copy", "--constraints", str(RECIPE / "versions.txt"), *windows]
    run(sys.executable, "-m", "uv", "pip", "install", *options, "--target", folder, *requirements)


def assemble(runtime: Path, conda: Path, wheel: Path) -> None:
    shutil.copytree(conda / "DLLs", runtime / "DLLs", ignore=shutil.ignore_patterns(*UNUSED_MODULES))
    shutil.copytree(conda / "Lib", runtime / "Lib", ignore=shutil.ignore_patterns(*UNUSED_STANDARD))
    for patterns in FROM_CONDA.values():
        for path in _matching(conda, patterns):
            shutil.copy(path, runtime)
    shutil.copy(RECIPE / "user_path.py", runtime)
    # With this file, Python ignores the environment, the registry and any other Python's packages.
    (runtime / f"{PYTHON_LIBRARY}._pth").write_text("DLLs\nLib\nLib/site-packages\n")

    packages = runtime / "Lib/site-packages"
    install_packages(packages, "--only-binary", ":all:", f"{wheel}[onnx]")
    used = set(_matching(qt := packages / "PySide6", USED_OF_QT))
    unused = [path for path in qt.rglob("*") if path.is_file() and path not in used]
    for path in [*unused, *(path for pattern in UNUSED_IN_PACKAGES for path in packages.glob(pattern))]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for folder in sorted(packages.rglob("*/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = {pattern: list(folder.glob(pattern)) for pattern in patterns}
    if lacking := [pattern for pattern, paths in found.items() if not paths]:
        raise FileNotFoundError(f"{folder} has no {', '.join(lacking)}")
    return [path for paths in found.values() for path in paths]
