"""What a comparison of folders needs: lists of results, marks, and a way to read two curves at equal coverage."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from webclust.errors import InputError
from webclust.evaluation import majority_precision, score
from webclust.records import Corpus, Document

SNIPPET = 400  # characters of a long text that a search engine would show
FEWEST_RESULTS = 10  # that are worth sorting
_STEPS = 21  # coverages at which two curves are read


def result_lists(
    data: Corpus[Document], queries: Sequence[str], max_lists: int = 50, max_results: int = 500, seed: int = 0
) -> dict[str, Corpus[Document]]:
    """The results of each of the corpus's own queries or, if it has none, the items that mention each of `queries`.

    A query in Latin letters matches whole words. If no list has ten results, the items are dealt into up to five.
    """
    if len(data) < 2:
        raise InputError("There is only one result, so there is nothing to cluster. Give a longer list.")
    data = replace(data, items=[replace(item, text=item.text[:SNIPPET], emphasis=()) for item in data])
    hits: dict = {query: [] for query in data.groups or queries if query}
    for query, found in hits.items():
        pattern = re.compile(rf"(?a)\b{re.escape(query)}\b" if query.isascii() else re.escape(query), re.IGNORECASE)
        marks = (group == query for group in data.groups) if data.groups else map(pattern.search, texts_of(data))
        found += [position for position, mark in enumerate(marks) if mark]
    hits = {query: found for query, found in hits.items() if len(found) >= FEWEST_RESULTS}
    if not hits:
        hands = np.array_split(np.random.default_rng(seed).permutation(len(data)), np.clip(len(data) // 100, 1, 5))
        hits = {f"#{number}": hand for number, hand in enumerate(hands, 1)}
    return {query: data.select(hits[query][:max_results]) for query in list(hits)[:max_lists]}


def texts_of(results: Corpus[Document]) -> list[str]:
    """Each result's title and text."""
    return [f"{result.title}\n{result.text}" for result in results]


def shared_between(lists: Sequence[Corpus[Document]]) -> float:
    """The mean share of one list's results that another also holds, for intervals. Even equal lists give only 0.9."""
    shares = [len(one & other) / len(one) for one, other in permutations(map(set, lists), 2)]
    return min(float(np.mean(shares or 0)), 0.9)


def largest_groups(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label but -1, the largest group first."""
    return sorted((np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])), key=len, reverse=True)


def measure(results: Corpus[Document], folders: Sequence, in_full: bool = True) -> dict[str, float]:
    """The marks of folders, best first. "chance" is their precision against shuffled classes."""
    home = np.full(len(results), -1)
    for number, folder in reversed(list(enumerate(folders))):
        home[folder] = number
    marks = {"coverage": float(np.mean(home >= 0))}
    if results.labels and any(results.labels):
        shuffled = np.random.default_rng(len(results)).permutation(np.array(results.labels))
        marks["precision"], marks["chance"] = (majority_precision(key, folders) for key in (results.labels, shuffled))
        marks |= score(results.labels, home, ["ARI", "pair F1", "B-cubed"] if in_full else [])
    return marks


def at_equal_coverage(runs: pd.DataFrame, metric: str, first: str, second: str) -> pd.DataFrame:
    """Two methods' mean scores over the range of coverage that both reach: a row for each query and seed.

    `runs` has a row for each method, query, seed and setting. Straight lines join a method's settings, and of those
    with equal coverage the first counts. Where the two ranges do not meet there is no row.
    """
    points = runs.dropna(subset=metric).drop_duplicates(["method", "query", "seed", "coverage"]).sort_values("coverage")
    xs, ys = points[["coverage", metric]].to_numpy(float).T
    curves, rows = points.groupby(["method", "query", "seed"]).indices, []
    for method, *case in curves:
        if method == first and (second, *case) in curves:
            pair = curves[first, *case], curves[second, *case]
            low, high = max(xs[at[0]] for at in pair), min(xs[at[-1]] for at in pair)
            if low <= high:
                rows.append([*case, *(np.interp(np.linspace(low, high, _STEPS), xs[at], ys[at]).mean() for at in pair)])
    return pd.DataFrame(rows, columns=["query", "seed", "first", "second"]).set_index(["query", "seed"]).astype(float)
