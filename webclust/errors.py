"""The one exception for faults that the user can mend, and the wording that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, name or parameter cannot be used. The message is one line: the cause, and what to do."""


def counted(n: int, noun: str) -> str:
    """'1 page' or '1,200 pages'."""
    if n == 1:
        return f"1 {noun}"
    if noun.endswith("ry"):
        return f"{n:,} {noun[:-1]}ies"
    return f"{n:,} {noun}es" if noun.endswith("s") else f"{n:,} {noun}s"


def listed(names: Iterable[str], most: int = 12) -> str:
    """The first names in quotes, each cut to a length that suits a message: 'a', 'b' and 3 more."""
    quoted = [repr(name[:40]) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    shown = ", ".join(choices[:40]) + (", ..." if len(choices) > 40 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {shown}.")
