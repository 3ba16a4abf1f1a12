"""The `webclust` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from webclust import __version__, terminal
from webclust.cli import downloads, notebooks, results, teaching
from webclust.errors import InputError
from webclust.terminal import complain, visible


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for a failed run, 2 for bad input and 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks a character must not lose a result
    # nbformat imports jsonschema, which takes two seconds to load this optional check of web addresses. No notebook
    # needs it, and None makes Python say that it is not installed.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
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
        complain(_explained(error))
        return 1
    except MemoryError:
        complain(terminal.OUT_OF_MEMORY)
        return 1
    except KeyboardInterrupt as interruption:  # a command may add how to go on
        complain(f"Interrupted. {interruption}".strip())
        return 130


def _explained(error: OSError) -> str:
    """The system's own words, the file if there is one, and what to do about a full disk."""
    cause = error.strerror or str(error)
    if error.filename:
        cause += f": {error.filename}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{cause}. Free some space, then repeat the command."
    return f"{cause}."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(visible(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="webclust", description="Learn, check and use web page clustering.")
    parser.add_argument("--version", action="version", version=f"webclust {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    for commands in (notebooks, results, teaching, downloads):
        commands.add_commands(subparsers)
    return parser
