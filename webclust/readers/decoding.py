"""Bytes to text."""

import logging
import re

# Latin-1 means Windows-1252 on the web. Nobody saves in the others, but Western or damaged text is mistaken for them.
_NEVER = ["iso-8859-1", "latin1", "utf-16", "ibm855", *(f"iso8859-{n}" for n in (1, 3, 4, 10, 14, 15, 16))]
_NEVER += [f"cp{n}" for n in (437, 720, 737, 775, 850, 852, 857, 858, 860, 861, 862, 863, 864, 865, 869, 1006, 1125)]
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it would report a bad byte, but not in which file


def decode(data: bytes, content_type: str = "") -> str:
    """UTF-8 if the bytes are that; else what the server or the file declares, if it fits; else the likeliest."""
    from bs4 import UnicodeDammit  # with chardet, a quarter of our start-up

    first = [
        "utf-8",
        *re.findall(r"""(?i)charset=["']?([\w-]+)""", re.sub(r"(?i)iso-8859-1\b", "cp1252", content_type)),
    ]
    return UnicodeDammit(data, user_encodings=first, exclude_encodings=_NEVER, is_html=True).unicode_markup or ""
