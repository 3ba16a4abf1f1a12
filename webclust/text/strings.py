"""Text as it is shown, and the addresses in it that are never read as words."""

import re

# With a scheme, with www, or a bare host with a long path ("Node.js/React" is none).
_ADDRESS = re.compile(r"\b(?:[a-z]{3,5}://|www\.|(?<![.-])[\w.-]+\.[a-z]{2,}/[!-~]{12})[!-~]*", re.ASCII | re.I)


def shorten(text: str, width: int = 60, *, mark: str = "…") -> str:
    """Printable text on one line, at most `width` long. A cut is marked, and falls between words if it can."""
    line = " ".join(text[: 8 * width].split())
    if not line.isprintable():
        line = " ".join("".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in line).split())
    if len(line) <= width:
        return line
    room = width - len(mark)
    space = line.rfind(" ", room // 2, room + 1)
    return line[: space if space > 0 else room] + mark


def without_addresses(text: str) -> str:
    """The text with each web address blanked by as many bars, so that offsets into it still hold."""
    if "/" not in text and "www." not in text:
        return text
    lines = text.split("\n")  # few lines can hold one, and searching them all would double the time of counting
    for number in [n for n, line in enumerate(lines) if "/" in line or "www." in line]:
        lines[number] = _ADDRESS.sub(lambda address: "|" * len(address[0]), lines[number])
    return "\n".join(lines)
