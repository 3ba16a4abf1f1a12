"""The methods of cluster() besides "auto": the papers' and a user's own. Each loads scikit-learn only when it runs."""

from typing import Any

import numpy as np
import pandas as pd

from webclust.clustering.levels import find_levels
from webclust.clustering.matrices import distinct_rows, unit_rows
from webclust.errors import InputError
from webclust.nodes import Node, disjoint
from webclust.records import Document
from webclust.text import count_terms
from webclust.topics.names import excerpt
from webclust.vectors import Vectorizer
from webclust.weighting import weigh

MERGES = {"stc": "overlap", "stcc": "chameleon"}
_DENSE_COLUMNS, _SNIPPET = 100, 300


def by_weighting(documents: list[Document], weighting: str, k: int | None, seed: int, words: Vectorizer) -> np.ndarray:
    """Paper 1: a weighting, then Direct. Without a count, it takes the one that "auto" suggests for the same rows."""
    from webclust.clustering.direct import DirectClustering

    rows = unit_rows(weigh(count_terms(documents, words.language_, min_count=2), weighting))
    if not k:
        levels, suggested = find_levels(rows, None, seed)
        k = max(int(levels[suggested].max()) + 1, 1)
    return by_own(rows, lambda rows: DirectClustering(min(k, rows.shape[0]), random_state=seed).fit_predict(rows))


def by_spectrum(triples: pd.DataFrame, k: int | None, seed: int) -> np.ndarray:
    """A reconstruction of paper 2's method, on the pages view."""
    from webclust.clustering.spectral import KernelSpectralClustering
    from webclust.tagging import Folksonomy

    data = Folksonomy(triples)
    graph, rows = data.pages_view()
    model = KernelSpectralClustering(k, merge_blocks=False, random_state=seed)
    labels = model.fit_predict(graph, features=rows) if rows.nnz else np.full(len(data.resources), -1)
    return labels[data.resources.get_indexer(triples["resource"].astype(str).unique())]


def by_phrases(documents: list[Document], method: str, k: int | None, words: Vectorizer) -> Node:
    """Paper 3: STC or STCC, with each text in the best cluster that holds it."""
    from webclust.phrases import SuffixTreeClustering

    # Whole pages share so many phrases that they all chain, so each gives a snippet, as a search engine would.
    documents = [
        Document(d.id, d.title, excerpt(d.text, _SNIPPET)) if len(d.text) > 2 * _SNIPPET else d for d in documents
    ]
    model = SuffixTreeClustering(MERGES[method], query=words.query, language=words.language_)
    best = model.set_params(max_clusters=None if k else model.max_clusters).fit(documents).labels_
    return disjoint([model.clusters_[number] for number in np.unique(best[best >= 0])[:k]], len(documents))


def is_own(method: Any) -> bool:
    return callable(method) or hasattr(method, "fit_predict")


def by_own(rows: Any, method: Any, k: int | None = None, seed: int = 0) -> np.ndarray:
    """A function's or an estimator's labels. It sees the rows that are not empty, in an order of their own."""
    rows = unit_rows(rows)
    copy_of = distinct_rows(rows)[1]
    order = np.argsort(copy_of, kind="stable")[(copy_of < 0).sum() :]
    if k and not (hasattr(method, "get_params") and "n_clusters" in method.get_params()):
        raise InputError("Your method has no parameter n_clusters. Leave the number out, and let the method set it.")
    found = np.asarray(_apply(method, rows[order], k, seed) if len(order) else [])
    if found.shape != order.shape:
        raise InputError(f"The method must give a label for each of {len(order):,} rows, not the shape {found.shape}.")
    codes = pd.factorize(np.where(found == -1, None, found))[0]  # type: ignore[call-overload]
    return np.append(codes[np.unique(copy_of[order], return_index=True)[1]], -1)[copy_of]


def _apply(method: Any, rows: Any, k: int | None, seed: int) -> Any:
    from sklearn.base import BaseEstimator, clone
    from sklearn.utils import get_tags
    from sklearn.utils.extmath import randomized_svd

    if isinstance(method, BaseEstimator):
        method = clone(method).set_params(**{"n_clusters": k} if k else {})
        if method.get_params().get("random_state", seed) is None:
            method.set_params(random_state=seed)
        if not get_tags(method).input_tags.sparse:
            rows = unit_rows(rows @ randomized_svd(rows, _DENSE_COLUMNS, random_state=seed)[2].T).toarray()
    return getattr(method, "fit_predict", method)(rows)
