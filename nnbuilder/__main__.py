"""The entry point: a command, or else the window."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from nnbuilder.cli.arguments import parse
from nnbuilder.cli.console import prepare_streams, say


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if arguments.command is None and arguments.shortcut:
        arguments.command = _shortcut_command
    # Each side imports only what it needs: training and predicting never load Qt.
    if arguments.command is None:
        from nnbuilder.ui.app import run

        return run(arguments.source)
    from nnbuilder.cli.commands import run_command

    return run_command(arguments)


def _shortcut_command(arguments: Namespace) -> None:
    from nnbuilder.ui.app import needing_qt

    with needing_qt():
        from nnbuilder.ui.shortcut import change_shortcut

    say(change_shortcut(arguments.shortcut))


if __name__ == "__main__":
    sys.exit(main())
