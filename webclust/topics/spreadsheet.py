"""Reading assignments.csv back, once it has been through a spreadsheet program and a person's hands.

The column `label` and the columns that the user added are taken in. All others are written afresh at the next save.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from webclust.errors import InputError, counted, listed
from webclust.outputs import unguarded
from webclust.readers.columns import Columns, cell_text
from webclust.readers.files import File
from webclust.readers.tables import parse_table

TABLE = "assignments.csv"
_ROUNDING = 0.006  # a spreadsheet may save a fit as it shows it, to two decimals
_PRECISION = 1e-6  # and any other fraction to nine digits or so
_UNNAMED = re.compile(r"|column \d+")  # what the reader calls a column without a heading


@dataclass(frozen=True)
class Intake:
    """What was taken in from the edited table with this checksum, in sentences, and whether that was all of it."""

    checksum: str
    sentences: tuple[str, ...]
    is_whole: bool


@dataclass(frozen=True)
class Sheet:
    """An edited table, set against the one that was saved.

    Attributes
    ----------
    labels, lines : by an item's position, its label and the line that it stands on. A deleted row has neither.
    notes : the user's own columns, with a value for each item.
    left_over : phrases for whatever else differs from the saved table.
    edition : a checksum of its ids and fits, which stays the same however it is corrected.
    """

    labels: dict[int, str]
    lines: dict[int, object]
    notes: dict[str, list[Any]]
    left_over: list[str]
    edition: str

    def sentences(self, old_notes: Mapping[str, list[Any]], n_items: int) -> list[str]:
        """What became of all but the labels."""
        sentences = []
        noted = [repr(name) for name, values in self.notes.items() if values != old_notes.get(name)]
        if noted:
            sentences.append(f"Kept what you wrote in {', '.join(noted)}.")
        if len(self.labels) < n_items:
            sentences.append(
                f"Left {counted(n_items - len(self.labels), 'item')} as before, since their rows are gone."
            )
        if self.left_over:
            sentences.append(f"Not taken in: {'; '.join(self.left_over)}. Saving keeps a copy of your file.")
        return sentences


def read_sheet(data: bytes, saved: pd.DataFrame, notes: Mapping[str, list[Any]], last_edition: str) -> Sheet:
    """The edited table, given the audit that was saved and the columns that the user had added before.

    A table that is out of date is refused, unless it is of the `last_edition` to be taken in: someone who keeps it open
    may go on correcting it.
    """
    rows = _rows(data, saved.columns)
    ids = [cell_text(id) for id in saved["id"]]
    is_remark = (rows["label"] == "") & ~rows["id"].isin(ids)  # such as a row of totals
    rows = rows[~is_remark]
    positions = _positions(rows, ids, saved)
    before = saved.iloc[positions]
    fits = _numbers(rows["fit"]) if "fit" in rows else before["fit"]
    edition = sha256(str(sorted(zip(positions, fits.tolist(), strict=True))).encode()).hexdigest()[:16]
    if edition != last_edition or not _differs(fits, before["fit"]):
        _check_fits(fits, before["fit"])
        _check_cluster_numbers(rows, before, saved)

    headings = {name: f"{name} (yours)" if f"{name} (yours)" in saved else name for name in notes}
    headings |= {
        name: name for name in rows if name not in saved and (not _UNNAMED.fullmatch(name) or rows[name].any())
    }
    written = {}
    for name, heading in headings.items():
        column = np.array(notes.get(name, [None] * len(saved)), dtype=object)
        if heading in rows:
            column[positions] = [cell or None for cell in rows[heading]]
        written[name] = column.tolist()

    taken = {"id", "cluster", "label", *headings.values()}
    differing = [name for name in rows if name in saved and name not in taken and _differs(rows[name], before[name])]
    left_over = []
    if differing:
        left_over.append(f"cells of {listed(differing, 5)}, which were edited or reformatted, or are out of date")
    if is_remark.any():
        left_over.append(f"{counted(int(is_remark.sum()), 'row')} without an item")
    labels = dict(zip(positions, rows["label"], strict=True))
    return Sheet(labels, dict(zip(positions, rows.index, strict=True)), written, left_over, edition)


def refusal(line: object, cause: str) -> InputError:
    """The error for a line of the table that could be meant in more than one way."""
    return InputError(f"{TABLE}, line {line}: {cause}. Nothing was taken in.")


def _rows(data: bytes, headings: Collection[str]) -> pd.DataFrame:
    """The cells as text, indexed by line, under the saved table's spelling of each heading that it has."""
    file = File(TABLE, data)
    try:
        table = parse_table(file, [Columns({"id": "id", "label": "label"}, [["id"], ["label"]])])
    except InputError as error:
        cause = str(error).partition(". ")[0]
        raise InputError(f"{TABLE} cannot be read: {cause}. It needs the columns id and label.") from None
    for place, reason in file.skipped:
        raise InputError(f"{place}: {reason}. Nothing was taken in.")
    cells = {name: list(map(cell_text, column)) for name, column in table.cells.items()}
    rows = unguarded(pd.DataFrame(cells, index=table.places, dtype=object))
    spelling = {_folded(heading): heading for heading in reversed(list(headings))} | {name: name for name in headings}
    names = [spelling.get(name) or spelling.get(_folded(name), name) for name in rows]
    if len(set(names)) < len(names) or ("label (2)" in names and "label (2)" not in headings):
        raise InputError(f"{TABLE} has two columns with one heading. Give your own column another.")
    return rows.set_axis(names, axis="columns")


def _positions(rows: pd.DataFrame, ids: Sequence[str], saved: pd.DataFrame) -> list[int]:
    """Which item each row is. A spreadsheet rewrites ids that look like numbers or dates, such as 007 or 3.10."""
    by_id = {id: position for position, id in enumerate(ids)}
    is_sound = rows["id"].isin(ids).all() and rows["id"].is_unique
    if not is_sound and _is_in_saved_order(rows, saved):
        return list(range(len(ids)))
    numbers = _numbers(pd.Series(ids)).dropna().drop_duplicates(keep=False)
    by_number = dict(zip(numbers, numbers.index, strict=True))
    lines: dict[int, object] = {}
    advice = "If your spreadsheet has rewritten the ids, import that column as text"
    for line, id, number in zip(rows.index, rows["id"], _numbers(rows["id"]), strict=True):
        position = by_id.get(id, by_number.get(number))
        if position is None:
            raise refusal(line, f"no item has the id {id!r}. New items come by `webclust add`. {advice}")
        if position in lines:
            raise refusal(line, f"the id {id!r} is also on line {lines[position]}. Keep one row for an item. {advice}")
        lines[position] = line
    return list(lines)


def _is_in_saved_order(rows: pd.DataFrame, saved: pd.DataFrame) -> bool:
    """Whether the rows stand as they were saved, going by their fits, with ids that differ only where numeric."""
    if len(rows) != len(saved) or "fit" not in rows or _differs(rows["fit"], saved["fit"]):
        return False
    is_rewritten = rows["id"].to_numpy() != saved["id"].to_numpy()
    return bool(saved["id"][is_rewritten].str.fullmatch(r"[\d\s./:+eE-]+").all())


def _check_fits(typed: pd.Series, saved: pd.Series) -> None:
    """Refuse a table from before the last save. Its labels would undo what was done since."""
    is_other = ~np.isclose(typed.to_numpy(), saved.to_numpy(), atol=_ROUNDING)
    if is_other.sum() > len(saved) / 2:
        raise InputError(
            f"{TABLE} is not the table that was last saved here: most values of `fit` differ. Is it an older copy, or "
            "was one column sorted alone? Move it away, run `webclust update` for a new one, and edit that."
        )


def _check_cluster_numbers(rows: pd.DataFrame, before: pd.DataFrame, saved: pd.DataFrame) -> None:
    """Refuse a cluster's number that was changed and disagrees with the label beside it."""
    if "cluster" not in rows:
        return
    names = dict(zip(saved["cluster"], saved["label"], strict=True))
    cells = zip(rows.index, _numbers(rows["cluster"]), rows["label"], before["cluster"], before["label"], strict=True)
    for line, number, label, old_number, old_label in cells:
        if np.isnan(number) or number == old_number or _folded(names.get(number, "")) == _folded(label):
            continue
        if number in names or _folded(label) == _folded(old_label):
            raise refusal(line, f"`cluster` was {old_number} and now disagrees with `label`. Change only the label")


def _differs(typed: pd.Series, saved: pd.Series) -> bool:
    """Whether any cell differs from what was saved, other than in the way that a number or a truth is spelt."""
    if pd.api.types.is_bool_dtype(saved):  # TRUE, WAHR, VRAI: one word for each value will do
        pairs = set(zip(typed, saved, strict=True))
        return not len(pairs) == typed.nunique() == saved.nunique()
    if pd.api.types.is_numeric_dtype(saved):
        numbers = saved.to_numpy(float, na_value=np.nan)
        tolerance = np.where(numbers == numbers.round(), 0, _PRECISION)
        return not np.allclose(_numbers(typed), numbers, rtol=tolerance, equal_nan=True)
    texts = ("" if is_missing else cell_text(cell) for cell, is_missing in zip(saved, saved.isna(), strict=True))
    return any(cell != text and cell.split() != text.split() for cell, text in zip(typed, texts, strict=True))


def _numbers(cells: pd.Series) -> pd.Series:
    """Each cell as a number, with a decimal point or comma, or NaN."""
    return pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce").astype(float)


def _folded(text: str) -> str:
    """A heading or a label without what people vary: capitals, spaces and underscores."""
    return " ".join(text.casefold().replace("_", " ").split()).removeprefix("'")
