"""A result as tables: a row for each item, and the clusters against a column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own
from webclust.errors import InputError, unknown_name
from webclust.nodes import NO_CLUSTER, Node
from webclust.records import Corpus, Document
from webclust.text import get_language
from webclust.topics import flags
from webclust.vectors import Vectorizer

_BROAD = 30  # a broad topic has this many items, and at least one item in this many
_TRUNK = 0.9
_MOST_VALUES = 12  # that a column of whole numbers may have and still be a set of categories
_MOST_PERIODS, _MOST_COLUMNS = 36, 200
_DATE = r"\s*(?:\d{4}[-/]\d\d?(?:[-/]\d|$)|\d\d?[-/.]\d\d?[-/.]\d\d|.{0,12}\b[A-Za-z]{3,9}\.?,? (?:\d\d?,? )?\d{4}\b)"


def audit(result: Any) -> pd.DataFrame:
    found = find_flags(result.corpus, result.own, result.vectors, are_tags=result.triples is not None)
    return audit_table(result.corpus, result.own, result.vectors, result.root, result.level, found)


def find_flags(corpus: Any, own: Any, vectors: Any, *, are_tags: bool = False) -> pd.DataFrame:
    words = Vectorizer("tags" if are_tags else "words")
    words.language_ = get_language(None, (item.text for item in own))
    return flags.find_flags(corpus, own, vectors, words)


def audit_table(
    corpus: Corpus[Document],
    own: Sequence[Document],
    vectors: sparse.csr_array,
    root: Node,
    level: int,
    flags: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each item: its cluster at each level, how well it fits, its flags, and the source's own columns."""
    names = {node.id: node.name for node in root.walk()} | {-1: NO_CLUSTER}
    levels = root.levels()
    labels = levels[level]
    runners_up, _ = closest(vectors, vectors, labels, labels)
    columns: dict[str, Any] = {
        "id": [item.id for item in corpus],
        "cluster": labels,
        "label": [names[number] for number in labels.tolist()],
        "title": [item.title for item in own],
        "url": [item.url for item in corpus],
    }
    for depth, numbers in enumerate(levels.tolist()):
        columns[f"level_{depth}"] = [names[number] for number in numbers]
    columns["fit"] = fit_to_own(vectors, labels).astype(float).round(3)
    columns["runner_up"] = [names[number] if number >= 0 else None for number in runners_up.tolist()]
    for name in flags:
        columns[name] = flags[name].array
    for name, values in corpus.columns.items():
        is_repeat = name == "section" and pd.Series(values).equals(flags["section"])
        if not is_repeat:
            columns[f"{name} (yours)" if name in columns else name] = values
    return pd.DataFrame(columns, index=corpus.index)


def cross(result: Any, column: str) -> pd.DataFrame:
    """The table that `Result.by` documents. It has a row for each cluster, under its name."""
    table = result.audit().reset_index(drop=True)
    known = {name.casefold(): name for name in table} | {"class": "section"} | {name: name for name in table}
    known |= {name.removesuffix(" (yours)"): name for name in table if name.endswith(" (yours)")}
    if not (name := known.get(column) or known.get(str(column).casefold())):
        raise unknown_name("column", column, table)
    values = table[name].mask(table[name] == "")
    is_number = pd.api.types.is_numeric_dtype(values)
    if is_number and (values.nunique() > min(_MOST_VALUES, len(values) / 2) or (values.dropna() % 1).any()):
        crossed = values.groupby(table["cluster"]).agg(["count", "sum", "mean", "median"])
    else:
        if not is_number and values.dropna().astype(str).str.match(_DATE).mean() > 0.8:
            keys, order = _periods(values, name)
        else:
            keys = values.convert_dtypes().astype("string")
            order = list(
                (keys[values.sort_values().index] if is_number else keys.value_counts().index).dropna().unique()
            )
        if len(order) > _MOST_COLUMNS:
            keys, order = keys.mask(keys.isin(order[_MOST_COLUMNS:]), "(others)"), [*order[:_MOST_COLUMNS], "(others)"]
        order += ["(none)"] * bool(keys.isna().any())
        crossed = pd.crosstab(table["cluster"], keys.fillna("(none)")).reindex(columns=order, fill_value=0)
    names = {n: label for n, label in [*result.names.items(), (-1, NO_CLUSTER)] if n in crossed.index}
    return crossed.loc[list(names)].set_axis(list(names.values())).rename_axis(index="label", columns=name)


def _periods(values: pd.Series, name: str) -> tuple[pd.Series, list[str]]:
    """Each date's day, week, month, quarter or year, whichever first gives few, and all of those periods."""
    parts = values.str.extract(r"^\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d").dropna().astype(int)
    day_first, month_first = (parts > 12).any()
    if day_first == month_first and (parts[0] != parts[1]).any():
        raise InputError(f"The dates in {name!r} could be day first or month first. Write them as 2024-12-31.")
    local = values.str.replace(
        r"(?<=:\d\d)(\.\d+)?\s*(?:Z|[+-]\d\d:?\d\d|[A-Z]{3})$", "", regex=True
    )  # the day as written
    dates = pd.to_datetime(local, format="ISO8601", errors="coerce")
    dates = dates.fillna(pd.to_datetime(local[dates.isna()], format="mixed", dayfirst=day_first, errors="coerce"))
    spans = (pd.period_range(dates.min(), dates.max(), freq=unit) for unit in "DWMQY" if dates.notna().any())
    if (span := next((s for s in spans if len(s) <= _MOST_PERIODS or s.freqstr[0] == "Y"), None)) is None:
        return values, list(values.value_counts().index)
    return dates.dt.to_period(span.freqstr).astype("string").mask(dates.isna()), list(span.astype(str))
