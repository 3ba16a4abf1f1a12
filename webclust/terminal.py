"""What the commands share: declaring one, reading its arguments, and printing users' text safely."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

OUT_OF_MEMORY = "Ran out of memory. Try fewer items, fewer --jobs in a sweep, or a machine with more memory."
# Characters that could move the cursor, recolour the terminal or reverse the text.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def command(subparsers: Any, handler: Callable[[argparse.Namespace], int], summary: str) -> Callable[..., object]:
    """Declare the command that the handler is named after. Returns its `add_argument`."""
    name = handler.__name__.lstrip("_")
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = subparsers.add_parser(name, help=summary, description=description)
    parser.set_defaults(command=handler)
    return parser.add_argument


def path(text: str) -> Path:
    """A path as it was typed, with ~ for the home folder."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib raises on a name such as ~old)


def whole(least: int) -> Callable[[str], int]:
    """The type of an argument that is a whole number of `least` or more."""

    def read(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more, below 2**32")
        return int(text)

    return read


def visible(text: str) -> str:
    """The text with its control characters spelt out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def tell(text: str) -> None:
    """Print a line of the command's output."""
    print(visible(text), flush=True)


def complain(text: str) -> None:
    """Print a fault as one line, on the error stream."""
    line = " ".join(text.splitlines())
    print(f"webclust: {visible(line)}", file=sys.stderr, flush=True)
