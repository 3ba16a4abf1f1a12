"""How a table's columns are recognised, and its cells turned into text and numbers."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from webclust.errors import InputError, unknown_name
from webclust.readers.decoding import decode

_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")  # the first are terminal colours
_NO_NUMBER = re.compile(r"-?|n/?a|nan|null|none|-?inf|#n/a|#[\w/]+[!?]", re.IGNORECASE)
_SPELLINGS = (("", "."), (",", "."), (".", ","), (" ", ","))  # of the thousands, and of the decimal point


@dataclass(frozen=True)
class Columns:
    """The usual names of each role, best first, with spaces between. A table needs a role from each of `needs`."""

    names: Mapping[str, str]
    needs: Sequence[Sequence[str]]
    chosen: frozenset[str] = frozenset()  # the roles that the user named

    def named(self, chosen: Mapping[str, str]) -> "Columns":
        """These columns with the user's own names, each of which must then be there."""
        for role in sorted(set(chosen) - set(self.names)):
            raise unknown_name("key of `columns`", role, self.names)
        own = {role: plain_name(name) for role, name in chosen.items()}
        usual = {role: " ".join(n for n in ns.split() if n not in own.values()) for role, ns in self.names.items()}
        return Columns(usual | own, [*([role] for role in own), *self.needs], frozenset(own))

    def present(self, header: Iterable[str]) -> dict[str, list[str]]:
        """The headings that could fill each role, best first."""
        at: dict[str, list[str]] = {}
        for heading in header:
            at.setdefault(plain_name(heading), []).append(heading)
        found = {role: [h for name in names.split() for h in at.get(name, ())] for role, names in self.names.items()}
        return {role: headings for role, headings in found.items() if headings}

    def find(self, header: Iterable[str]) -> dict[str, list[str]]:
        """The same, but nothing if a role that is needed is absent."""
        found = self.present(header)
        return found if all(found.keys() & group for group in self.needs) else {}

    def missing(self, header: Sequence[str]) -> InputError:
        role = next((group for group in self.needs if not self.present(header).keys() & group), self.needs[0])[0]
        seen = ", ".join(repr(name[:30]) for name in islice(filter(None, header), 12)) or "no header"
        return InputError(
            f"no {self.names[role].partition(' ')[0]!r} column among {seen}. "
            f"Rename or add the heading, or name yours with --column {role} NAME (in Python, columns=)"
        )


_NAMES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DOCUMENT_COLUMNS = Columns(_NAMES["documents"], [["text", "title"]])
# Only a list of tags for each resource, as one person's export has, may leave out the user.
TAG_COLUMNS = Columns(_NAMES["tags"], [["resource"], ["tag", "tags"], ["user", "tags"]])


@lru_cache(maxsize=10_000)
def plain_name(name: object) -> str:
    """A column's name without case, spaces or punctuation, unless it is nothing else."""
    text = unicodedata.normalize("NFKC", str(name)[:100]).casefold()
    return re.sub(r"[\W_]+", "", text) or text.strip()


def cell_text(cell: Any) -> str:
    """A cell as it would be typed: "" when missing, and 7 for 7.0. Text such as "NA" or "007" stays as it is."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell if cell.isprintable() else _CONTROLS.sub("", cell)).strip()
    if hasattr(cell, "tolist"):  # NumPy's numbers and arrays
        cell = cell.tolist()
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    if isinstance(cell, dict):  # WordPress wraps a text as "rendered", beside flags
        cell = [cell["rendered"]] if "rendered" in cell else [v for v in cell.values() if not isinstance(v, bool)]
    if isinstance(cell, list | tuple):
        return ", ".join(filter(None, map(cell_text, cell)))
    if hasattr(cell, "isoformat"):
        return str(cell.isoformat())
    return decode(cell) if isinstance(cell, bytes) else "" if cell is None else str(cell)


def values(cells: Sequence[Any], is_european: bool = False) -> list[Any]:
    """A column as numbers if all its values are numbers, else as text, and with None where a value is missing.

    "1,234" has thousands and "1.234" decimals, but in a European file either could be meant, and they stay text.
    """
    if all(isinstance(cell, int | float | None) for cell in cells):
        return [cell if cell is not None and abs(cell) < float("inf") else None for cell in cells]
    texts = [cell_text(cell) for cell in cells]
    given = {text for text in texts if not _NO_NUMBER.fullmatch(text)}
    readings = [numbers for spelling in _SPELLINGS if (numbers := _numbers(given, *spelling))]
    if not readings or (is_european and any(numbers != readings[0] for numbers in readings)):
        return [text or None for text in texts]
    return [readings[0].get(text) for text in texts]


def _numbers(texts: set[str], thousands: str, point: str) -> dict[str, float]:
    """Each text's number, if all are spelt this way. A code, such as 007 or one of 16 digits, is no number."""
    whole = rf"0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:{re.escape(thousands)}\d{{3}}){{1,4}}"
    number = re.compile(rf"-?(?:{whole})(?:[{point}]\d+)?(?:[eE][-+]\d\d)?", re.ASCII)
    if not all(number.fullmatch(" ".join(text.split())) for text in texts):
        return {}
    plain = {text: "".join(text.split()).replace(thousands, "").replace(point, ".") for text in texts}
    return {text: int(digits) if digits.lstrip("-").isdigit() else float(digits) for text, digits in plain.items()}
