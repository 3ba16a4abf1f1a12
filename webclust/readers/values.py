"""A table's other columns, as numbers where they are numbers and otherwise as they were given."""

import math
import re
from collections.abc import Sequence
from typing import Any

from webclust.readers.columns import cell_text

_NO_NUMBER = re.compile(r"-?|n/?a|nan|null|none|-?inf|#n/a|#[\w/]+[!?]", re.IGNORECASE)
_SPELLINGS = (("", "."), (",", "."), (".", ","), (" ", ","))  # of the thousands, and of the decimal point


def values(cells: Sequence[Any], delimiter: str = "", keeps_text: bool = False) -> list[Any]:
    """A column as numbers if all its values are numbers, else as text, and with None where a value is missing.

    A file with a delimiter has to write its numbers as text. Any other file could have stored numbers, so a column
    of text becomes numbers only if nothing is lost, as the 0 of "3.10" would be. With `keeps_text` it never does.
    """
    if all(isinstance(cell, int | float | None) for cell in cells):
        return [cell if cell is not None and abs(cell) < math.inf else None for cell in cells]
    texts = [cell_text(cell) for cell in cells]
    numbers = _numbers({text for text in texts if not _NO_NUMBER.fullmatch(text)}, delimiter)
    is_text_by_choice = not delimiter and all(isinstance(cell, str | None) for cell in cells)
    is_lossless = all(str(number) == text for text, number in numbers.items())
    if numbers and (not is_text_by_choice or (is_lossless and not keeps_text)):
        return [numbers.get(text) for text in texts]
    return [text or None for text in texts]


def _numbers(texts: set[str], delimiter: str) -> dict[str, float]:
    """Each text's number, or nothing if they are not all numbers or can be read in two ways.

    "1,234" has thousands and "1.234" decimals. But semicolons go with decimal commas, and then either could be meant.
    """
    readings = [_numbers_spelt(texts, thousands, point) for thousands, point in _SPELLINGS]
    readings = [numbers for numbers in readings if numbers]
    if not readings or (delimiter == ";" and any(numbers != readings[0] for numbers in readings)):
        return {}
    return readings[0]


def _numbers_spelt(texts: set[str], thousands: str, point: str) -> dict[str, float]:
    """Each text's number, if all are spelt this way. A code, such as 007 or one of 16 digits, is no number."""
    ungrouped = r"0|[1-9]\d{0,14}"
    grouped = rf"[1-9]\d{{0,2}}(?:{re.escape(thousands)}\d{{3}}){{1,4}}"
    number = re.compile(rf"-?(?:{ungrouped}|{grouped})(?:[{point}]\d+)?(?:[eE][-+]\d\d)?", re.ASCII)
    if not all(number.fullmatch(" ".join(text.split())) for text in texts) or _are_versions(texts, point):
        return {}
    numbers: dict[str, float] = {}
    for text in texts:
        digits = "".join(text.split()).replace(thousands, "").replace(point, ".")
        numbers[text] = int(digits) if digits.lstrip("-").isdigit() else float(digits)
    return numbers


def _are_versions(texts: set[str], point: str) -> bool:
    """Whether 3.10 stands beside 3.9. Numbers have either a fixed count of decimals, or no zero at their end."""
    decimals = {text.partition(point)[2] for text in texts if "e" not in text.lower()}
    lengths = {len(digits) for digits in decimals}
    return 1 in lengths and any(len(digits) > 1 and digits.endswith("0") for digits in decimals)
