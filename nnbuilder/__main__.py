"""The entry point: a command, or else the window."""

import sys
from collections.abc import Sequence

from nnbuilder.cli.arguments import parse


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    # Each side imports only what it needs: a command never loads Qt.
    if arguments.command is None:
        from nnbuilder.ui.app import run

        return run(arguments.source)
    from nnbuilder.cli.commands import run_command

    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main())
