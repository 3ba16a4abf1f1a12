"""The `webclust` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from webclust import __version__, terminal
from webclust.cli import downloads, notebooks, results
from webclust.errors import InputError
from webclust.terminal import complain, visible


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for a failed run, 2 for bad input and 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks a character must not lose a result
    arguments = _parser().parse_args(argv)
    try:
        return arguments.command(arguments)
    except InputError as error:
        complain(str(error))
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = io.StringIO()
        return 1
    except OSError as error:
        advice = " Free some space, then repeat the command." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.{advice}")
        return 1
    except MemoryError:
        complain(terminal.OUT_OF_MEMORY)
        return 1
    except KeyboardInterrupt:
        advice = (
            " The same command, without --force, resumes the sweep." if arguments.command is notebooks._sweep else ""
        )
        complain(f"Interrupted.{advice}")
        return 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(visible(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="webclust", description="Learn, check and use web page clustering.")
    parser.add_argument("--version", action="version", version=f"webclust {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    for commands in (notebooks, results, downloads):
        commands.add_commands(subparsers)
    return parser
