"""A table's headings, the roles that they hint at, and its cells as text."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from webclust.errors import InputError, listed, unknown_name
from webclust.readers.decoding import decode
from webclust.records import Reading, numbered

Names = Mapping[str, str | Sequence[str]]  # the heading, or headings, that a user gives for each role
Roles = dict[str, list[str]]  # the headings that fill each role, best first

BODY_HEADINGS = {"text", "content", "body"}  # these name an item's own words, where "summary" only describes them

_TERMINAL_COLOUR = r"\x1b\[[0-9;]*m"
_CONTROLS = re.compile(_TERMINAL_COLOUR + r"|[\0-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_TEXT_OF_AN_OBJECT = ("rendered", "text", "content", "body")  # beside such a field, the others say how it is shown


@dataclass(frozen=True)
class Columns:
    """What is looked for in a table's header.

    names   each role's usual headings, best first, as plain names with spaces between.
    needs   groups of roles: a table must have a role from each.
    chosen  the headings that the user named. Each must be there.
    like    how an earlier table was read. This one is read in the same way if it has those columns.
    """

    names: Mapping[str, str]
    needs: Sequence[Sequence[str]] = ()
    chosen: Mapping[str, Sequence[str]] = field(default_factory=dict)
    like: Reading | None = None

    def named(self, chosen: Names | None, like: Reading | None = None) -> "Columns":
        """These columns with the user's own headings."""
        headings = {}
        for role, names in (chosen or {}).items():
            if role not in self.names:
                raise unknown_name("key of `columns`", role, self.names)
            headings[role] = [cell_text(name) for name in (names if isinstance(names, list | tuple) else [names])]
        return replace(self, chosen=headings, like=like)

    def fixed(self, header: Sequence[str]) -> Roles:
        """The roles that are settled before any cell is seen: by the user, or else by the earlier table."""
        chosen = {role: _spelt_as_in(header, names) for role, names in self.chosen.items()}
        if self.like is None:
            return chosen
        taken = {heading for headings in chosen.values() for heading in headings}
        earlier = {role: _spelt_as_in(header, names) for role, names in self.like.columns.items() if role in self.names}
        earlier = {role: [name for name in names if name not in taken] for role, names in earlier.items()}
        earlier = {role: names for role, names in earlier.items() if names}
        main_role = "text" if "text" in self.like.columns else "title"
        if main_role in earlier:  # then nothing is read that the earlier table's items lack
            earlier = {"title": [], "text": []} | earlier
        return earlier | chosen

    def present(self, header: Iterable[str]) -> Roles:
        """The headings that could fill each role: the fixed ones, and for the other roles the usual ones."""
        header = list(header)
        fixed = self.fixed(header)
        taken = {heading for headings in fixed.values() for heading in headings}
        by_plain_name: dict[str, list[str]] = {}
        for heading in header:
            if heading not in taken:
                by_plain_name.setdefault(plain_name(heading), []).append(heading)
        roles = {}
        for role, names in self.names.items():
            usual = [heading for name in names.split() for heading in by_plain_name.get(name, ())]
            roles[role] = fixed.get(role, usual)
        return {role: headings for role, headings in roles.items() if headings}

    def fits(self, header: Iterable[str]) -> bool:
        """Whether the header has all that the user named and all that is needed."""
        return self._lacking(list(header)) is None

    def missing(self, header: Sequence[str]) -> InputError:
        """The error for a header that does not fit."""
        role, name = self._lacking(header) or ("text", "text")
        seen = listed(filter(None, header)) or "no header"
        return InputError(
            f"no {name!r} column among {seen}. "
            f"Rename or add the heading, or name yours with --column {role} NAME (in Python, columns=)"
        )

    def _lacking(self, header: Sequence[str]) -> tuple[str, str] | None:
        """The first role that the header cannot fill, and the heading that would fill it."""
        for role, names in self.chosen.items():
            for name in names:
                if not _spelt_as_in(header, [name]):
                    return role, name
        roles = self.present(header) if self.needs else {}
        for group in self.needs:
            if not roles.keys() & group:
                return group[0], self.names[group[0]].split()[0]
        return None


_USUAL_HEADINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DOCUMENT_COLUMNS = Columns(_USUAL_HEADINGS["documents"])  # they need no heading: text_columns.py goes by the cells
# Only a list of tags for each resource, as one person's export has, may leave out the user.
TAG_COLUMNS = Columns(_USUAL_HEADINGS["tags"], [["resource"], ["tag", "tags"], ["user", "tags"]])


def _spelt_as_in(header: Sequence[str], names: Iterable[str]) -> list[str]:
    """The headings that these names mean: the very same, or else the only one that differs just in its spelling."""
    found = []
    for name in names:
        exact = " ".join(name.split())
        alike = [exact] if exact in header else [other for other in header if plain_name(other) == plain_name(name)]
        if len(alike) == 1:
            found += alike
    return found


@lru_cache(maxsize=10_000)
def plain_name(name: object) -> str:
    """A column's name without case, spaces or punctuation, unless it is nothing else."""
    text = unicodedata.normalize("NFKC", str(name)[:200]).casefold()
    return re.sub(r"[\W_]+", "", text) or text.strip()


def headings(cells: Iterable[Any]) -> list[str]:
    """Distinct names for a header's cells. A first column without one is pandas' index, and stays without."""
    names = []
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell_text(cell).split())
        names.append(name if name or number == 1 else f"column {number}")
    return numbered(names)


def cell_text(cell: Any) -> str:
    """A cell as it would be typed: "" when missing, and 7 for 7.0. Text such as "NA" or "007" stays as it is."""
    if isinstance(cell, str):
        printable = cell if cell.isprintable() else _CONTROLS.sub("", cell)
        return unicodedata.normalize("NFC", printable).strip()
    if cell is None:
        return ""
    if hasattr(cell, "tolist"):  # NumPy's numbers and arrays
        cell = cell.tolist()
    if isinstance(cell, float):
        is_nan = cell != cell
        return "" if is_nan else str(int(cell) if cell.is_integer() else cell)
    if isinstance(cell, dict):
        texts = [cell[name] for name in _TEXT_OF_AN_OBJECT if name in cell]
        cell = texts[:1] or [value for value in cell.values() if not isinstance(value, bool)]
    if isinstance(cell, list | tuple):
        return _joined([text for text in map(cell_text, cell) if text])
    if hasattr(cell, "isoformat"):
        return str(cell.isoformat())
    return decode(cell) if isinstance(cell, bytes) else str(cell)


def _joined(texts: list[str]) -> str:
    """A list of names with commas between, but the pieces of a text with spaces."""
    has_sentence = any(text.count(" ") >= 3 for text in texts)
    return (" " if has_sentence else ", ").join(texts)
