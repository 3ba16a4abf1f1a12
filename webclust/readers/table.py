"""The one form that every table takes, whatever its file's format."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from webclust import limits
from webclust.errors import InputError
from webclust.readers.columns import cell_text

Record = tuple[str, dict[str, Any]]  # where it is, such as "line 7", and its fields


class Table(NamedTuple):
    """Each heading's cells, and where each row stands: `unit` and its place make "line 7".

    `delimiter` is that of a CSV or TSV file, whose cells are all text. In other tables cells keep their types.
    """

    cells: dict[str, list[Any]]
    places: Sequence[object]
    unit: str = ""
    delimiter: str = ""

    @classmethod
    def of_records(cls, records: Sequence[Record]) -> "Table":
        """A table of records that need not all have the same fields."""
        names = dict.fromkeys(chain.from_iterable(fields for _, fields in records))
        check_size(len(names) * len(records), limits.MAX_CELLS, "cells")
        cells = {name: [fields.get(name) for _, fields in records] for name in names}
        return cls(cells, [place for place, _ in records])

    def column(self, headings: Sequence[str]) -> list[str]:
        """Each row's text under the first of these headings that the row has."""
        if not headings:
            return [""] * len(self.places)
        cells = self.cells[headings[0]]
        for heading in headings[1:]:
            cells = [other if cell is None else cell for cell, other in zip(cells, self.cells[heading], strict=True)]
        return [cell_text(cell) for cell in cells]

    def needed(self, headings: Sequence[str]) -> list[str]:
        """Those of the headings from which `column` would take any cell."""
        needed = []
        open_rows: Sequence[int] = range(len(self.places))
        for heading in headings:
            still_open = [row for row in open_rows if self.cells[heading][row] is None]
            if len(still_open) < len(open_rows):
                needed.append(heading)
            open_rows = still_open
        return needed or list(headings[:1])


def check_size(count: int, limit: int, what: str) -> None:
    """Refuse a table with too many rows, cells or bytes."""
    if count > limit:
        raise InputError(f"more than {limit:,} {what}, which is the limit for this table; split it, or save it as CSV")
