"""What a comparison of folders needs: lists of results, marks, and ways to read curves at equal coverage."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from webclust.errors import InputError
from webclust.evaluation import majority_precision, score
from webclust.phrases.merging import first_holders
from webclust.records import Corpus, Document

SNIPPET = 400  # characters of a long text that a search engine would show
FEWEST_RESULTS = 10  # that are worth sorting
_DEALT_SIZE = 100  # a corpus that no query finds anything in is dealt into lists of at least this size
_MOST_DEALT = 5  # and into no more lists than this
_MOST_SHARED = 0.9  # two samples of one list share this much, so two equal lists do too
_STEPS = 21  # coverages at which two curves are read

Curve = tuple[np.ndarray, np.ndarray]  # coverages in rising order, and the score at each


def result_lists(
    data: Corpus[Document], queries: Sequence[str], max_lists: int = 50, max_results: int = 500, seed: int = 0
) -> dict[str, Corpus[Document]]:
    """The results of each of the corpus's own queries or, if it has none, the items that mention each of `queries`.

    If no list has ten results, the items are dealt at random into up to five.
    """
    if len(data) < 2:
        raise InputError("There is only one result, so there is nothing to cluster. Give a longer list.")
    snippets = [replace(item, text=item.text[:SNIPPET], emphasis=(), headings=()) for item in data]
    data = replace(data, items=snippets)
    hits: dict[str, list[int]] = {}
    if data.groups:
        for position, query in enumerate(data.groups):
            if query:
                hits.setdefault(query, []).append(position)
    else:
        texts = texts_of(data)
        hits = {query: _search(query, texts) for query in queries if query}
    hits = {query: found for query, found in hits.items() if len(found) >= FEWEST_RESULTS}
    if not hits:
        n_lists = np.clip(len(data) // _DEALT_SIZE, 1, _MOST_DEALT)
        hands = np.array_split(np.random.default_rng(seed).permutation(len(data)), n_lists)
        hits = {f"#{number}": hand.tolist() for number, hand in enumerate(hands, 1)}
    return {query: data.select(hits[query][:max_results]) for query in list(hits)[:max_lists]}


def _search(query: str, texts: Sequence[str]) -> list[int]:
    """The positions of the texts that hold a query: as a whole word if it is in Latin letters, and else anywhere."""
    pattern = rf"(?a)\b{re.escape(query)}\b" if query.isascii() else re.escape(query)
    find = re.compile(pattern, re.IGNORECASE).search
    return [position for position, text in enumerate(texts) if find(text)]


def texts_of(results: Corpus[Document]) -> list[str]:
    """Each result's title and text."""
    return [f"{result.title}\n{result.text}" for result in results]


def shared_between(lists: Sequence[Corpus[Document]]) -> float:
    """The mean share of one list's results that another also holds, which widens an interval over the lists."""
    shares = [len(one & other) / len(one) for one, other in permutations(map(set, lists), 2)]
    return min(float(np.mean(shares)), _MOST_SHARED) if shares else 0.0


def largest_groups(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label but -1, the largest group first."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]
    return sorted(groups, key=len, reverse=True)


def measure(results: Corpus[Document], folders: Sequence, in_full: bool = True) -> dict[str, float]:
    """The marks of some folders, which are lists of positions in the results, the best folder first.

    "coverage" is the share of the results in any folder, and "largest folder" the share in the largest. Results with
    classes also give the majority "precision" and, as "chance", the same against shuffled classes. `in_full` adds
    three measures of the partition in which each result is in its best folder.
    """
    homes = first_holders(folders, len(results))
    marks = {
        "coverage": float(np.mean(homes >= 0)),
        "largest folder": max(map(len, folders), default=0) / len(results),
    }
    if not results.labels or not any(results.labels):
        return marks
    classes = np.array(results.labels, dtype=object)
    marks["precision"] = majority_precision(classes, folders)
    marks["chance"] = majority_precision(np.random.default_rng(len(results)).permutation(classes), folders)
    if in_full:
        marks |= score(classes, homes, ["ARI", "pair F1", "B-cubed"])
    return marks


def at_equal_coverage(runs: pd.DataFrame, metric: str, first: str, second: str) -> pd.DataFrame:
    """Two methods' mean scores over the range of coverage that both reach: a row for each query and seed.

    `runs` has a row for each method, query, seed and setting. Straight lines join a method's settings. Where the two
    ranges do not meet there is no row.
    """
    first_curves = _curves(runs, metric, first)
    second_curves = _curves(runs, metric, second)
    rows = []
    for case in sorted(first_curves.keys() & second_curves.keys()):
        pair = (first_curves[case], second_curves[case])
        low = max(coverages[0] for coverages, _ in pair)
        high = min(coverages[-1] for coverages, _ in pair)
        if low <= high:
            steps = np.linspace(low, high, _STEPS)
            means = [np.interp(steps, *curve).mean() for curve in pair]
            rows.append([*case, *means])
    table = pd.DataFrame(rows, columns=["query", "seed", "first", "second"])
    return table.set_index(["query", "seed"]).astype(float)


def at_coverage(runs: pd.DataFrame, metric: str, method: str, coverage: float) -> pd.Series:
    """A method's score at one coverage, for each query. A curve that does not reach it is read at its nearer end."""
    curves = _curves(runs, metric, method)
    values = [np.interp(coverage, *curve) for curve in curves.values()]
    by_sample = pd.Series(values, [query for query, _ in curves], dtype=float)
    return by_sample.groupby(level=0).mean()


def _curves(runs: pd.DataFrame, metric: str, method: str) -> dict[tuple[str, int], Curve]:
    """A method's curve for each query and seed. Of its settings with equal coverage, the first counts."""
    points = runs[runs["method"] == method].dropna(subset=metric)
    points = points.drop_duplicates(["query", "seed", "coverage"]).sort_values("coverage")
    coverages = points["coverage"].to_numpy(float)
    scores = points[metric].to_numpy(float)
    return {case: (coverages[rows], scores[rows]) for case, rows in points.groupby(["query", "seed"]).indices.items()}
