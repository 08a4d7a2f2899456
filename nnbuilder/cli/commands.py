"""Running a command, and how it ends."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from nnbuilder.cli.console import is_closed_pipe, warn
from nnbuilder.errors import Cancelled, Refusal, advice
from nnbuilder.files import writing
from nnbuilder.formats.flags import as_flags
from nnbuilder.formats.replacing import check_not_source, check_same_kind

REFUSED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def run_command(arguments: Namespace) -> int:
    """Gives the exit status."""
    # Being told to stop then unwinds like Ctrl+C, which removes a half-written file.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        warn("Stopped.")
        return INTERRUPTED
    except MemoryError:
        warn("nnbuilder: There is not enough memory. Try fewer rows, fewer columns or a smaller network.")
        return REFUSED
    except (Refusal, OSError) as error:
        if isinstance(error, OSError):
            # Python would otherwise try the rest of the output again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed_pipe(error):
            return PIPE_CLOSED
        refusal = error if isinstance(error, Refusal) else Refusal(f"Cannot write the output: {error}.")
        warn(f"nnbuilder: {advice(refusal.cause, refusal.remedies, as_flags)}")
        return REFUSED
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return 0


def add_report_options(parser: ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", help="write one HTML page of the results, which runs the network")
    parser.add_argument("--report-rows", action="store_true", help="let the report draw the table's own rows as dots")


def check_out(out: str | None, suffix: str, *sources: str) -> None:
    """Find out now, not after the work, that the result cannot be written."""
    if out is None:
        return
    check_not_source(out, *sources)
    check_same_kind(out, suffix)
    with suppress(OSError):
        if Path(out).is_fifo():
            return  # Opening a pipe twice would end its reader.
    with suppress(Cancelled), writing(out):
        raise Cancelled
