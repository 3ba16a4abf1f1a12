"""The methods of cluster() besides "auto": the papers' and a user's own. Each loads scikit-learn only when it runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from webclust.clustering.levels import find_levels
from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.errors import InputError
from webclust.nodes import Node, disjoint
from webclust.records import Document
from webclust.text import count_terms
from webclust.topics.mentions import excerpt
from webclust.topics.names import name_nodes
from webclust.vectors import Vectorizer
from webclust.weighting import weigh

MERGES = {"stc": "overlap", "stcc": "chameleon"}  # how each suffix tree method merges its base clusters
SNIPPET_LENGTH = 300  # characters
DENSE_COLUMNS = 100  # singular directions, for an estimator that takes no sparse input


def by_weighting(documents: list[Document], weighting: str, k: int | None, seed: int, words: Vectorizer) -> np.ndarray:
    """Paper 1: a weighting, then Direct. Without a count, it takes the one that "auto" suggests for the same rows."""
    from webclust.clustering.direct import DirectClustering

    counts = count_terms(documents, words.language_, min_count=2)
    rows = unit_rows(weigh(counts, weighting))
    if not k:
        levels, suggested = find_levels(rows, None, seed)
        k = max(int(levels[suggested].max()) + 1, 1)

    def direct(rows_with_words: Any) -> np.ndarray:
        n_clusters = min(k, rows_with_words.shape[0])
        return DirectClustering(n_clusters, random_state=seed).fit_predict(rows_with_words)

    return by_own(rows, direct)


def by_spectrum(triples: pd.DataFrame, k: int | None, seed: int, words: Vectorizer) -> np.ndarray:
    """A reconstruction of paper 2's method, on the pages view. Resources are in order of first appearance."""
    from webclust.clustering.spectral import KernelSpectralClustering
    from webclust.tagging import Folksonomy

    resources = triples["resource"].astype(str).unique()
    ignored_tags = [tag.casefold() for tag in [*words.stop_words, words.query] if tag]
    is_ignored = triples["tag"].astype(str).str.casefold().isin(ignored_tags)
    no_clusters = np.full(len(resources), -1)
    if is_ignored.all():
        return no_clusters
    data = Folksonomy(triples[~is_ignored])
    graph, rows = data.pages_view()
    if not rows.nnz:
        return no_clusters
    labels = KernelSpectralClustering(k, merge_blocks=False, random_state=seed).fit_predict(graph, features=rows)
    return pd.Series(labels, index=data.resources).reindex(resources, fill_value=-1).to_numpy()


def by_phrases(documents: Sequence[Document], method: str, k: int | None, words: Vectorizer) -> Node:
    """Paper 3: STC or STCC, with each text in the best cluster that holds it."""
    from webclust.phrases import SuffixTreeClustering

    model = SuffixTreeClustering(MERGES[method], query=words.query, language=words.language_)
    if k:
        model.set_params(max_clusters=None)
    best_cluster = model.fit(list(map(_as_snippet, documents))).labels_
    used = np.unique(best_cluster[best_cluster >= 0])
    root = disjoint([model.clusters_[number] for number in used[:k]], len(documents))
    if method == "stc":
        return root
    # A folder's phrase may be in none of the texts that are left to it, so folders are named for those.
    unnamed = root.named({node.id: "" for node in root.walk()})
    return name_nodes(unnamed, documents, words.language_, words.query)


def _as_snippet(document: Document) -> Document:
    """Whole pages share so many phrases that they all chain, so each gives a snippet, as a search engine would."""
    if len(document.text) <= 2 * SNIPPET_LENGTH:
        return document
    return replace(document, text=excerpt(document.text, SNIPPET_LENGTH), emphasis=(), headings=())


def is_own(method: Any) -> bool:
    """Whether a method is a user's function or estimator, and not the name of one of ours."""
    return callable(method) or hasattr(method, "fit_predict")


def by_own(rows: Any, method: Any, k: int | None = None, seed: int = 0) -> np.ndarray:
    """A function's or an estimator's labels, numbered from 0, with -1 for no cluster.

    It sees the rows that are not empty, sorted by their content, so the order of the input cannot matter.
    """
    takes_a_count = hasattr(method, "get_params") and "n_clusters" in method.get_params()
    if k and not takes_a_count:
        raise InputError("Your method has no parameter n_clusters. Leave the number out, and let the method set it.")
    rows = unit_rows(rows)
    _, distinct_row_of = distinct_rows(rows)  # equal rows have one number, and empty ones -1
    order = np.argsort(distinct_row_of, kind="stable")
    order = order[distinct_row_of[order] >= 0]

    found = np.asarray(_apply(method, rows[order], k, seed) if len(order) else [])
    if found.shape != order.shape:
        raise InputError(f"The method must give a label for each of {len(order):,} rows, not the shape {found.shape}.")
    numbers, _ = pd.factorize(np.where(found == -1, None, found))  # type: ignore[call-overload]

    # Equal rows all take the label of the first of them.
    _, first_copies = np.unique(distinct_row_of[order], return_index=True)
    label_of_distinct_row = np.append(numbers[first_copies], -1)
    return label_of_distinct_row[distinct_row_of]


def _apply(method: Any, rows: Any, k: int | None, seed: int) -> Any:
    """Run a method. A scikit-learn estimator is cloned, and gets the count, the seed and, if it must, dense rows."""
    from sklearn.base import BaseEstimator, clone
    from sklearn.utils import get_tags
    from sklearn.utils.extmath import randomized_svd

    if isinstance(method, BaseEstimator):
        method = clone(method)
        if k:
            method.set_params(n_clusters=k)
        if method.get_params().get("random_state", seed) is None:
            method.set_params(random_state=seed)
        if not get_tags(method).input_tags.sparse:
            _, _, directions = randomized_svd(rows, DENSE_COLUMNS, random_state=seed)
            rows = unit_rows(rows @ directions.T).toarray()
    return getattr(method, "fit_predict", method)(rows)
