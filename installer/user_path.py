"""Add a folder to the user's PATH, or remove it. The installer's own strings would cut a long PATH short."""

import sys
import winreg

assert sys.platform == "win32"


def change_path(verb: str, folder: str) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            text, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            text, kind = "", winreg.REG_EXPAND_SZ
        others = [each for each in text.split(";") if each.lower() != folder.lower()] if text else []
        winreg.SetValueEx(key, "Path", 0, kind, ";".join([*others, folder] if verb == "add" else others))


if __name__ == "__main__":
    change_path(*sys.argv[1:])
