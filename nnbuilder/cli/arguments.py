"""Which command was asked for."""

import argparse
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

Parser = argparse.ArgumentParser

_TAKE_ANY_TEXT = ("--missing", "--target", "--ignore", "--type", "--sheet")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """`command` is the function that carries it out, or None for the window."""
    if argv and argv[0] in _COMMANDS:
        summary, home = _COMMANDS[argv[0]]
        parser, module = Parser(f"nnbuilder {argv[0]}", description=summary), import_module(f"nnbuilder.cli.{home}")
        parser.set_defaults(command=getattr(module, f"{argv[0]}_command"))
        getattr(module, f"{argv[0]}_options")(parser)
        return parser.parse_args(_joined(argv[1:]))
    commands = "\n".join(f"  {name:9}{summary}" for name, (summary, _) in _COMMANDS.items())
    parser = Parser(
        "nnbuilder",
        usage=f"nnbuilder [DATA | PROJECT | WEIGHTS]\n       nnbuilder {{{','.join(_COMMANDS)}}} ...",
        description="Drag a neural network together, train it on your own table, and see why it works.\n"
        "With no command, nnbuilder opens its window.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=None)
    parser.add_argument("source", nargs="?", metavar="FILE", help="a table, sample:NAME, a project or a weights file")
    parser.add_argument(
        "--shortcut", choices=("add", "remove"), help="an entry in the Applications folder, or the desktop's menu"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser.parse_args(argv)


def _joined(argv: Sequence[str]) -> list[str]:
    """argparse takes a value such as -200,0 for an option, unless it is joined on with an equals sign."""
    words: list[str] = []
    for word in argv:
        is_value = bool(words) and words[-1] in _TAKE_ANY_TEXT and word.startswith("-") and not word.startswith("--")
        words.append(f"{words.pop()}={word}" if is_value else word)
    # It also drops a value of two hyphens. Cells and names are trimmed, so a space after them does no harm.
    return [f"{word} " if re.fullmatch(r"--[a-z\d-]+=--", word) else word for word in words]


class _Version(argparse.Action):
    def __call__(self, parser: Parser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # It takes longer to import than the rest of this module.

        print("nnbuilder", version("nnbuilder"))
        parser.exit()


_COMMANDS = {
    "train": ("Train a network on a table.", "training"),
    "search": ("Find the smallest network that does the job, and train it.", "training"),
    "best": ("Find the strongest small network for a table.", "training"),
    "predict": ("Write a table with a model's predictions, as CSV.", "predicting"),
    "score": ("Score a model on every row of a table that has the target.", "predicting"),
    "mark": ("Check a class's saved work on a lesson again, and print the marks as CSV.", "marking"),
    "export": ("Turn a model into ONNX, a NumPy script or a PyTorch module.", "predicting"),
}
"""Each one's summary, and the module that has its NAME_options and NAME_command. Only that one is imported."""
