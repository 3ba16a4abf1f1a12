"""Text as it is shown, and the addresses in it that are never read as words."""

import re

_ADDRESS = re.compile(
    r"""\b(?:
        [a-z]{3,5}://                             # a scheme,
      | www\.                                     # or www,
      | (?<![.-]) [\w.-]+\.[a-z]{2,} / [!-~]{12}  # or a bare host with a long path ("Node.js/React" is none),
    ) [!-~]*                                      # and all that follows up to a space
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_JOINERS = "\u200c\u200d"  # not printable to Python, but a part of Persian and Indian words, and of emoji


def shorten(text: str, width: int = 60, *, mark: str = "…") -> str:
    """Printable text on one line, at most `width` long. A cut is marked, and falls between words if it can."""
    opening = text[: 8 * width]  # enough, even if most of it is white space
    line = " ".join(opening.split())
    if not line.isprintable():
        printable = "".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in line)
        line = " ".join(printable.split())
    if len(line) <= width:
        return line
    room = width - len(mark)
    last_space = line.rfind(" ", room // 2, room + 1)
    end = last_space if last_space > 0 else room
    return line[:end] + mark


def without_addresses(text: str) -> str:
    """The text with each web address blanked by as many bars, so that offsets into it still hold."""
    if "/" not in text and "www." not in text:
        return text
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if "/" in line or "www." in line:  # few do, and searching all lines would double the time of counting
            lines[number] = _ADDRESS.sub(as_bars, line)
    return "\n".join(lines)


def as_bars(match: re.Match[str]) -> str:
    """For `re.sub`: a bar for each character. Bars are no words, and they end a sentence."""
    return "|" * len(match[0])
