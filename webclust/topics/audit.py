"""A result as tables: a row for each item, and the clusters against a column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own, membership
from webclust.clustering.neighbours import neighbour_graph
from webclust.errors import InputError, unknown_name
from webclust.nodes import NO_CLUSTER, Node
from webclust.records import Corpus, Document
from webclust.topics import flags
from webclust.topics.error_pages import EMPTY_LENGTH, find_shells

_BROAD = 30  # a broad topic has this many items, and at least one item in this many
_TRUNK = 0.9
_MOST_VALUES = 12  # that a column of whole numbers may have and still be a set of categories
_MOST_PERIODS, _MOST_COLUMNS = 36, 200
_DATE = r"\s*(?:\d{4}[-/]\d\d?(?:[-/]\d|$)|\d\d?[-/.]\d\d?[-/.]\d\d|.{0,12}\b[A-Za-z]{3,9}\.?,? (?:\d\d?,? )?\d{4}\b)"


def audit(result: Any) -> pd.DataFrame:
    found = find_flags(result.corpus, result.own, result.vectors, are_tags=result.triples is not None)
    return audit_table(result.corpus, result.own, result.vectors, result.root, result.level, found)


def find_flags(
    corpus: Corpus[Document], own: Sequence[Document], vectors: sparse.csr_array, *, are_tags: bool = False
) -> pd.DataFrame:
    """What may be amiss with each item. No clustering has a say in it."""
    own_lengths, lengths = (np.array([len(item.text) for item in items]) for items in (own, corpus))
    is_only_menus = (own_lengths < EMPTY_LENGTH) & (lengths - own_lengths > EMPTY_LENGTH)
    shells, sections = find_shells(own) | is_only_menus, sections_of(corpus)
    copies = flags.find_copies(corpus.items, own, vectors)
    if are_tags:  # resources with the same tags are not the same resource
        copies[:] = -1
    # Copies and shells would vouch for each other, so they are left out. A copy is judged as its original is.
    distinct, which = np.unique(np.where(copies < 0, np.arange(len(corpus)), copies), return_inverse=True)
    rows = vectors[distinct].multiply(~shells[distinct, None]).tocsr()
    graph, (codes, section_names) = neighbour_graph(rows, flags.COMPANIONS), pd.factorize(np.array(sections, object))
    topics = sparse.vstack([membership(np.zeros(len(distinct), int)), membership(codes[distinct])]).tocsr()
    broad = np.flatnonzero(topics.sum(axis=1) >= min(len(distinct), max(_BROAD, len(distinct) / _BROAD)))
    off_topic = flags.find_off_topic(topics[broad], rows, graph)[which] | shells
    better = flags.find_misfiled(codes[distinct], rows, graph)[which]
    better[off_topic | (better == codes)] = -1
    return pd.DataFrame(
        {
            "duplicate_of": [corpus[n].id if n >= 0 else None for n in copies],
            "misfiled": better >= 0,
            "off_topic": off_topic,
            "error_page": shells,
            "section": sections,
            "belongs_in": [section_names[code] if code >= 0 else None for code in better],
        }
    )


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


def sections_of(corpus: Corpus[Document]) -> list[str | None]:
    """Each item's class, or its value in a column "section", or the first folder in which the addresses differ."""
    given = corpus.labels or next((v for name, v in corpus.columns.items() if name.lower() == "section"), None)
    if given:
        return [None if value is None else str(value) for value in given]
    paths = [item.url.split("://")[-1].partition("?")[0].removeprefix("www.").split("/") for item in corpus]
    folders = [path[:-2] if not path[-1] and len(path) > 3 else path[:-1] for path in paths]
    trunk: list[str] = []  # the folders that nearly all the addresses begin with
    while onward := Counter(f[len(trunk)] for f in folders if len(f) > len(trunk) and f[: len(trunk)] == trunk):
        ((name, n),) = onward.most_common(1)
        if n < _TRUNK * sum(map(bool, folders)):
            break
        trunk.append(name)
    return [
        next((name for name, usual in zip(f, [*trunk, None], strict=False) if name != usual), None) for f in folders
    ]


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
