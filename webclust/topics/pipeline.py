"""cluster(): from any input to vectors, from vectors to a tree, and from the tree to names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.checks import Between, check_value
from webclust.clustering.levels import find_levels
from webclust.corpora import as_data
from webclust.errors import InputError, unknown_name
from webclust.nodes import Node, grow
from webclust.records import Corpus, Document
from webclust.text import OwnPages
from webclust.text.lemmas import look_up
from webclust.topics import methods
from webclust.topics.additions import resources_of
from webclust.topics.error_pages import FEWEST_NAMESAKES, find_error_pages
from webclust.topics.names import name_by_terms, name_nodes
from webclust.topics.result import Result
from webclust.topics.result_lists import find_lists, join_trees, share_out
from webclust.vectors import Vectorizer, blend, embed, model_for, weight_of_meaning
from webclust.weighting.schemes import WEIGHTINGS, short_name

WEIGHTING_METHODS = tuple(map(short_name, WEIGHTINGS))
PHRASE_METHODS = tuple(methods.MERGES)
PAPERS_METHODS = (*WEIGHTING_METHODS, "ksc", *PHRASE_METHODS)
METHODS = ("auto", *PAPERS_METHODS)
MAX_CLUSTERS = 1_000


def cluster(
    source: Any,
    n_clusters: int | None = None,
    query: str | None = None,
    method: Any = "auto",
    random_state: int = 0,
    *,
    language: str | None = None,
    columns: Mapping[str, str] | None = None,
    exclude: Iterable[str] = (),
    stop_words: Iterable[str] = (),
    meaning: Any = None,
) -> Result:
    """Sort pages, short texts or tagged resources into a tree of named clusters.

    Parameters
    ----------
    source : a path, the name of a corpus, a Corpus, a list of strings, or a DataFrame of documents or of tag triples.
        The results of several queries are clustered within each, under a node named for the query.
    n_clusters : how many clusters the suggested level has, in all. None chooses a level from the data.
    query : for search results, what was searched for, so that its words name no cluster.
    method : "auto" for our recommendation; a paper's method: a weighting ("tfidf", "acc", "fcc", ...), "ksc", "stc" or
        "stcc"; or your own scikit-learn clusterer, or function from a sparse matrix to a label for each row.
    random_state : the seed. The order of the input never matters.
    language : a code such as "en" or "zh". None detects each document's own.
    columns : which of a table's columns is which, as in {"text": "Feedback"}.
    exclude : glob patterns. An item whose id matches one is left out.
    stop_words : words or tags to ignore, besides the language's own.
    meaning : adds sentence embeddings to the words: True for a small model that suits the languages, a model's name or
        folder, a function of a list of texts, or an array with a row for each item. Models need the `meaning` extra.
    """
    if not methods.is_own(method):
        method = short_name(str(method))
        if method not in METHODS:
            raise unknown_name("method", method, METHODS)
    check_value("The number of clusters", n_clusters, Between(1, MAX_CLUSTERS, optional=True))
    check_value("The seed", random_state, Between(0, 2**31 - 1))
    meaning = None if meaning is False else meaning
    if meaning is not None and method in PAPERS_METHODS:
        raise InputError(f"The method {method!r} cannot use meaning. Leave out one of the two.")
    data = as_data(source, as_tags=method == "ksc", columns=columns, exclude=exclude, meanwhile=warm_up)
    if not len(data):
        raise InputError("There is nothing to cluster: the input is empty.")
    ignored = (stop_words,) if isinstance(stop_words, str) else tuple(stop_words)
    job = _Job(n_clusters, method, random_state, Vectorizer(language=language, stop_words=ignored, query=query))
    if isinstance(data, pd.DataFrame):
        return _of_triples(data, job, meaning)
    return _of_documents(data, job, meaning)


def warm_up() -> None:
    """Load what the first clustering would otherwise wait for: the compiled loops, and the English dictionary."""
    find_levels(sparse.eye_array(2, dtype=np.float32))
    look_up("pages", "en")


@dataclass(frozen=True)
class _Job:
    """What the user asked for, and the vectorizer and the model that serve it."""

    k: int | None
    method: Any
    seed: int
    vectorizer: Vectorizer
    model: str | None = None  # the name or folder of the model of meaning
    weight: float = 0.0  # of meaning, beside the words


@dataclass(frozen=True)
class _Pages:
    """Documents without their templates, which of them are error pages or empty, and their embeddings if any."""

    documents: OwnPages
    is_error: np.ndarray
    embeddings: np.ndarray | None

    def select(self, positions: list[int]) -> "_Pages":
        embeddings = None if self.embeddings is None else self.embeddings[positions]
        return _Pages(self.documents.select(positions), self.is_error[positions], embeddings)


def _of_triples(triples: pd.DataFrame, job: _Job, meaning: Any) -> Result:
    """The result for tagged resources."""
    if meaning is not None or job.method in WEIGHTING_METHODS + PHRASE_METHODS:
        what = "Meaning" if meaning is not None else f"The method {job.method!r}"
        raise InputError(f"{what} needs text, and this input holds tag triples. Use 'auto' or 'ksc', without meaning.")
    corpus = resources_of(triples)
    _check_count(job.k, len(corpus), "resources")
    vectorizer = replace(job.vectorizer, kind="tags")
    vectors = vectorizer.fit_transform(triples)
    if job.method == "ksc":
        levels = [methods.by_spectrum(triples, job.k, job.seed, vectorizer)]
        level = 0
    else:
        levels, level = _levels(vectors, job)
    tags = vectorizer.terms_[: vectorizer.n_tags_].tolist()
    root = name_by_terms(grow(levels, level), vectors, tags)
    return Result(corpus, root, vectors, vectorizer, level, _title(job.method), job.seed, triples=triples)


def _of_documents(corpus: Corpus[Document], job: _Job, meaning: Any) -> Result:
    """The result for pages or short texts, which may be the results of one query or of several."""
    if job.method == "ksc":
        raise InputError("The method 'ksc' needs tag triples (user, resource, tag), and this input holds documents.")
    _check_count(job.k, _count_different(corpus), "different documents")
    lists = find_lists(corpus.groups or [])
    vectorizer = job.vectorizer
    if len(lists) == 1:
        vectorizer.query = vectorizer.query or next(iter(lists))
    vectors = vectorizer.fit_transform(corpus.items)
    if not len(vectorizer.terms_) and meaning is None:
        raise InputError("There are no words to cluster by: the documents hold only stop words, numbers or nothing.")

    documents = vectorizer.own_
    model = model_for(meaning, vectorizer.item_languages_)
    embeddings = None if meaning is None else embed(documents, model or meaning)
    if meaning is not None:
        job = replace(job, model=model, weight=weight_of_meaning(corpus.items, vectorizer.item_languages_))
    is_error = (find_error_pages(corpus, documents) > 0) | _are_all_template(corpus, documents)
    pages = _Pages(documents, is_error, embeddings)

    has_a_cluster_for_each_list = not job.k or job.k >= len(lists)
    if len(lists) > 1 and has_a_cluster_for_each_list:
        root, level = _within_lists(lists, pages, job)
    else:
        root, level = _tree(pages, vectors, job)
    title = _title(job.method)
    return Result(corpus, root, vectors, vectorizer, level, title, job.seed, embeddings=embeddings, meaning=model)


def _tree(pages: _Pages, vectors: Any, job: _Job) -> tuple[Node, int]:
    """The named tree of some pages, and its suggested level. Error pages are read as empty, so they join no cluster."""
    words = job.vectorizer
    embeddings = pages.embeddings
    documents = pages.documents.emptied(np.flatnonzero(pages.is_error))

    if job.method in PHRASE_METHODS:
        return methods.by_phrases(documents, job.method, job.k, words), 0
    if job.method in WEIGHTING_METHODS:
        levels = [methods.by_weighting(documents.with_markup(), job.method, job.k, job.seed, words)]
        level = 0
    else:
        rows = vectors if embeddings is None else blend(vectors, embeddings, words.item_languages_, job.weight)
        levels, level = _levels(rows.multiply(~pages.is_error[:, None]), job)
    root = grow(levels, level)
    return name_nodes(root, documents, words.language_, words.query, embeddings=embeddings, model=job.model), level


def _levels(rows: Any, job: _Job) -> tuple[list[np.ndarray], int]:
    """Labels from coarse to fine, and which of them are suggested. A user's own method gives one level."""
    if job.method == "auto":
        return find_levels(rows, job.k, job.seed)
    return [methods.by_own(rows, job.method, job.k, job.seed)], 0


def _within_lists(lists: dict[str, list[int]], pages: _Pages, job: _Job) -> tuple[Node, int]:
    """A tree whose first level is the queries. Each list is clustered as if it were the whole input."""
    parts = [pages.select(members) for members in lists.values()]
    sizes = [_count_different(part.documents) for part in parts]
    counts = share_out(job.k, sizes) if job.k else [None] * len(parts)
    trees = []
    for query, part, k in zip(lists, parts, counts, strict=True):
        words = Vectorizer(language=job.vectorizer.language_, query=f"{query} {job.vectorizer.query or ''}")
        vectors = words.fit_transform(part.documents)
        trees.append(_tree(part, vectors, replace(job, k=k, vectorizer=words)))
    return join_trees(lists, trees)


def _are_all_template(corpus: Corpus[Document], own: OwnPages) -> np.ndarray:
    """Which pages hold only their site's menus, under a title that several such pages have. Those have no topic."""
    has_only_menus = [bool(whole.text) and not page.text for whole, page in zip(corpus, own, strict=True)]
    n_namesakes = Counter(compress(own.titles, has_only_menus))
    has_common_title = [n_namesakes[title] >= FEWEST_NAMESAKES for title in own.titles]
    return np.logical_and(has_only_menus, has_common_title)


def _count_different(documents: Iterable[Document]) -> int:
    return len({(item.title, item.text) for item in documents})


def _title(method: Any) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _check_count(k: int | None, available: int, what: str) -> None:
    if k and k > available:
        raise InputError(f"Cannot make {k} clusters: the number of {what} is only {available}. Ask for fewer.")
