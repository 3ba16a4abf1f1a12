"""The clusters against a column: the table of `Result.by`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from webclust.errors import unknown_name
from webclust.nodes import NO_CLUSTER
from webclust.topics.dates import are_dates, to_periods

MOST_CATEGORIES = 12  # that a column of whole numbers may have, and still be counted by value
MOST_COLUMNS = 200
NO_VALUE = "(none)"
RARE_VALUES = "(others)"


def column_named(table: pd.DataFrame, name: str) -> pd.Series:
    """The audit's column of this name, in any letter case."""
    known = {"class": "section"} | {heading.casefold(): heading for heading in table}
    heading = name if name in table else known.get(str(name).casefold())
    if heading is None:
        raise unknown_name("column", name, table)
    return table[heading]


def cross(labels: np.ndarray, names: Mapping[int, str], values: pd.Series) -> pd.DataFrame:
    """A row for each cluster, under its name: a summary of its numbers, or its counts by value or by period.

    For dates, `attrs["period"]` says what the columns are: "day", "week", "month", "quarter" or "year".
    """
    values = values.reset_index(drop=True)
    values = values.mask(values == "")
    period = None
    if _are_amounts(values):
        table = values.groupby(labels).agg(["count", "sum", "mean", "median"])
    elif not pd.api.types.is_numeric_dtype(values) and are_dates(values):
        keys, order, period = to_periods(values)
        table = _counts(labels, keys, order)
    else:
        table = _counts(labels, *_categories(values))
    rows = {number: name for number, name in [*names.items(), (-1, NO_CLUSTER)] if number in table.index}
    table = table.loc[list(rows)].set_axis(list(rows.values())).rename_axis(index="label", columns=values.name)
    if period:
        table.attrs["period"] = period
    return table


def _are_amounts(values: pd.Series) -> bool:
    """Whether these are numbers to add up, like visits, and not a few codes to count, like ratings."""
    if not pd.api.types.is_numeric_dtype(values):
        return False
    has_many_values = values.nunique() > min(MOST_CATEGORIES, len(values) / 2)
    has_fractions = (values.dropna() % 1).any()
    return bool(has_many_values or has_fractions)


def _categories(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """The values as text, and the order of their columns: numbers rising, and anything else commonest first."""
    keys = values.convert_dtypes().astype("string")
    if pd.api.types.is_numeric_dtype(values):
        return keys, list(keys[values.sort_values().index].dropna().unique())
    order = list(keys.value_counts().index)
    if len(order) <= MOST_COLUMNS:
        return keys, order
    return keys.mask(keys.isin(order[MOST_COLUMNS:]), RARE_VALUES), [*order[:MOST_COLUMNS], RARE_VALUES]


def _counts(labels: np.ndarray, keys: pd.Series, order: list[str]) -> pd.DataFrame:
    """How many items of each cluster have each key. Those without one get a last column."""
    if keys.isna().any() and NO_VALUE not in order:
        order = [*order, NO_VALUE]
    return pd.crosstab(labels, keys.fillna(NO_VALUE)).reindex(columns=order, fill_value=0)
