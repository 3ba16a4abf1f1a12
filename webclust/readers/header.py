"""Finding the header among a table's first rows, where a title or notes may stand above it."""

import re
from collections.abc import Sequence
from statistics import median_low
from typing import Any

from webclust.readers.columns import Columns, cell_text

HEADER_ROWS = 30  # the header is among this many first rows

Row = Sequence[Any]

_VALUE = re.compile(r"[-+]?\d[\d.,:/ -]*|https?://\S+")  # a number, a date or an address


def known_roles(row: Row, wanted: Sequence[Columns]) -> int:
    """How many roles a row would fill if it were the header. One that the user named settles it, and counts double."""
    header = [" ".join(cell_text(cell).split()) for cell in row if isinstance(cell, str)]
    counts = [0]
    for columns in wanted:
        if columns.fits(header):
            counts.append(len(columns.present(header)) + len(columns.fixed(header)))
    return max(counts)


def find_header(rows: Sequence[Row], wanted: Sequence[Columns]) -> int:
    """The header's position among rows that are not blank.

    It is the row with the most known headings, or else the first that reaches across most of the table. But a cell
    of data may say "text". So below a row that is just as wide, it takes two known headings and no sign of data.
    """
    widths = _widths(rows)
    best = next(position for position, width in enumerate(widths) if 2 * width > median_low(widths))
    most_roles = 0
    for position, row in enumerate(rows[:HEADER_ROWS]):
        n_roles = known_roles(row, wanted)
        is_widest_yet = widths[position] > max(widths[:position], default=0)
        is_padded_title = position < best and len(row) > widths[position]
        stands_out = is_widest_yet and not is_padded_title
        if n_roles > most_roles and (stands_out or (n_roles > 1 and not _is_like(row, rows[position + 1 :]))):
            best = position
            most_roles = n_roles
    return best


def is_data(first: Row, others: Sequence[Row], wanted: Sequence[Columns]) -> bool:
    """Whether a table has no header: its first row has no known heading, and is like the others."""
    return not known_roles(first, wanted) and _is_like(first, others)


def _is_like(first: Row, others: Sequence[Row]) -> bool:
    """Whether a row has a number, date or address wherever the others do, or a cell that they repeat."""
    others = [row for row in others if row != first]  # files that were joined repeat their header
    over_values = []
    for position, heading in enumerate(map(cell_text, first)):
        below = [cell_text(row[position]) for row in others if position < len(row)]
        if heading and below.count(heading) > 1:
            return True
        if below and all(map(_VALUE.fullmatch, below)):
            over_values.append(heading)
    return bool(over_values) and all(map(_VALUE.fullmatch, over_values))


def numbered_header(first: Row) -> list[str]:
    """Headings for a table that has none."""
    return [f"column {number}" for number in range(1, len(first) + 1)]


def _widths(rows: Sequence[Row]) -> list[int]:
    """How far each row reaches from the table's left edge."""
    filled = [[position for position, cell in enumerate(row) if cell_text(cell)] or [0] for row in rows]
    left_edge = min(positions[0] for positions in filled)
    return [positions[-1] - left_edge + 1 for positions in filled]
