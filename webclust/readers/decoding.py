"""Bytes to text."""

import codecs
import logging
import re
from contextlib import suppress

from webclust.errors import InputError

MIXED_SHARE = 0.1  # a file is in two encodings if each has this share of the lines that are not plain ASCII

# Browsers read each of these as the larger code page that Windows writes under its name (WHATWG Encoding Standard).
_AS_BROWSERS_READ = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# Nobody saves in these, but Western or damaged text is mistaken for them.
_NEVER_GUESSED = (
    ["iso-8859-1", "latin1", "utf-16", "ibm855"]
    + [f"iso8859-{n}" for n in (1, 3, 4, 10, 14, 15, 16)]
    + [f"cp{n}" for n in (437, 720, 737, 775, 850, 852, 857, 858, 860, 861, 862, 863, 864, 865, 869, 1006, 1125)]
)
_DECLARATION = re.compile(rb"""(?:\A\s*<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_CHARSET = re.compile(r"""charset=["']?([\w-]+)""", re.IGNORECASE)
_DECLARED_WITHIN = 8192  # bytes from the start
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it would report a bad byte, but not in which file


def decode(data: bytes, content_type: str = "") -> str:
    """UTF-8 if the bytes are that, but for a few strays; else what the server or the file declares; else a guess.

    A byte that is invalid in the encoding becomes U+FFFD, and costs nothing but itself.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-32" if data.startswith(codecs.BOM_UTF32_LE) else "utf-16", errors="replace")
    text = data.decode("utf-8-sig", errors="replace")
    n_lost = text.count("\ufffd")
    if n_lost == 0:
        return text
    n_ascii = len(text.encode("ascii", errors="ignore"))
    n_kept = len(text) - n_ascii - n_lost
    if n_kept > n_lost:
        return text
    for name in _declared_encodings(data, content_type):
        with suppress(LookupError, UnicodeError):  # a name that Python does not know as an encoding of text
            encoding = codecs.lookup(name).name
            if not encoding.startswith("utf"):
                return data.decode(_AS_BROWSERS_READ.get(encoding, encoding), errors="replace")
            if n_kept:  # unless not one character bears it out
                return text

    from bs4 import UnicodeDammit  # slow to import, and seldom needed

    return UnicodeDammit(data, exclude_encodings=_NEVER_GUESSED).unicode_markup or ""


def check_one_encoding(data: bytes) -> None:
    """Refuse what was joined from files in UTF-8 and in something else, since either reading would garble a part."""
    lines = [line for line in data.splitlines() if not line.isascii()]
    invalid = [line for line in lines if line.decode(errors="ignore").encode() != line]
    minority = min(len(invalid), len(lines) - len(invalid))
    if minority > max(2, MIXED_SHARE * len(lines)):
        number = data.splitlines().index(invalid[0]) + 1
        raise InputError(f"some lines are UTF-8 and others, such as line {number}, are not; save all of it as UTF-8")


def _declared_encodings(data: bytes, content_type: str) -> list[str]:
    """What a byte order mark, the server and the file declare. A page in a cell does not speak for its table."""
    names = ["utf-8"] if data.startswith(codecs.BOM_UTF8) else []
    names += _CHARSET.findall(content_type)
    if data[:_DECLARED_WITHIN].lstrip().startswith(b"<"):
        names += [name.decode() for name in _DECLARATION.findall(data, 0, _DECLARED_WITHIN)]
    return names
