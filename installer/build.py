"""Build dist/nnbuilder-VERSION-setup.exe. `make installer` runs this."""

import io
import shutil
import sys
import tomllib

from PIL import Image

from installer import licences, runtime
from installer.runtime import RECIPE, run
from nnbuilder.ui.shortcut import icon_as

ROOT = RECIPE.parent
WORK = ROOT / "build/windows"
APP, CONDA = WORK / "app", WORK / "conda"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
SETUP = ROOT / f"dist/nnbuilder-{VERSION}-setup.exe"
MINGW = "x86_64-w64-mingw32"


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    print("Gathering Python and the libraries")
    runtime.fetch_python(CONDA)
    run(sys.executable, "-m", "uv", "build", "--quiet", "--python", sys.executable, "--wheel", "--out-dir", WORK, ROOT)
    runtime.assemble(APP / "nnbuilder-runtime", CONDA, next(WORK.glob("*.whl")))
    licences.gather(APP / "nnbuilder-licences", CONDA, APP / "nnbuilder-runtime/Lib/site-packages")
    _draw_pictures()
    _compile_launchers()
    print("Compressing")
    _pack()
    print(f"{SETUP.relative_to(ROOT)}: {SETUP.stat().st_size / 1e6:.0f} MB")


def _pack() -> None:
    SETUP.parent.mkdir(exist_ok=True)
    values = {"APP": APP, "VERSION": VERSION, "OUT": SETUP, "PICTURES": WORK}
    run("makensis", "-V2", "-WX", *(f"-D{name}={value}" for name, value in values.items()), RECIPE / "setup.nsi")


def _draw_pictures() -> None:
    icon = Image.open(io.BytesIO(icon_as("png", 256)))
    icon.save(WORK / "nnbuilder.ico")
    side = Image.new("RGB", (2 * 164, 2 * 314), icon.convert("RGB").getpixel((128, 8)))  # Doubled for fine screens.
    side.paste(icon, ((side.width - icon.width) // 2, 80), icon)
    side.save(WORK / "side.bmp")


def _compile_launchers() -> None:
    resources = WORK / "launcher.o"
    run(f"{MINGW}-windres", "-I", WORK, "-I", RECIPE, RECIPE / "launcher.rc", resources)
    options = ["-municode", "-Wall", "-O2", "-s", f'-DPYTHON_LIBRARY="{runtime.PYTHON_LIBRARY}"']
    for name, kind in ("nnbuilder.exe", "-mconsole"), ("nnbuilder-window.exe", "-mwindows"):
        run(f"{MINGW}-gcc", *options, kind, RECIPE / "launcher.c", resources, "-o", APP / name)


if __name__ == "__main__":
    main()
