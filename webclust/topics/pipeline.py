"""cluster(): from any input to vectors, from vectors to a tree, and from the tree to names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from webclust.checks import Between, check_value
from webclust.clustering.levels import find_levels
from webclust.corpora import as_data
from webclust.errors import InputError, unknown_name
from webclust.nodes import Node, grow
from webclust.records import Corpus, Document
from webclust.topics import methods
from webclust.topics.additions import resources_of
from webclust.topics.error_pages import find_shells
from webclust.topics.names import name_by_terms, name_nodes
from webclust.topics.result import Result
from webclust.vectors import Vectorizer, blend, embed, model_for, need_for_meaning
from webclust.weighting.schemes import WEIGHTINGS, short_name

METHODS = ("auto", *map(short_name, WEIGHTINGS), "ksc", *methods.MERGES)
MAX_CLUSTERS = 1_000
# Two lengths of a list of short texts, and how the resolution changes at each. A long list has many topics that touch,
# the more so in meaning, and a short one has a few meanings of one query.
_DETAIL_OF_WORDS, _DETAIL_OF_MEANING = ((500, 1_000), (0, 0.15)), ((50, 500), (-0.25, 0.35))
_SHORTEST_LIST = 8  # a search engine's first page; rows that share a keyword in smaller groups are no result list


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
    if not methods.is_own(method) and (method := short_name(str(method))) not in METHODS:
        raise unknown_name("method", method, METHODS)
    check_value("The number of clusters", n_clusters, Between(1, MAX_CLUSTERS, optional=True))
    check_value("The seed", random_state, Between(0, 2**31 - 1))
    meaning = None if meaning is False else meaning
    if meaning is not None and method in METHODS[1:]:
        raise InputError(f"The method {method!r} cannot use meaning. Leave out one of the two.")
    data = as_data(source, as_tags=method == "ksc", columns=columns, exclude=exclude)
    if not len(data):
        raise InputError("There is nothing to cluster: the input is empty.")
    ignored = (stop_words,) if isinstance(stop_words, str) else tuple(stop_words)
    job = _Job(n_clusters, method, random_state, Vectorizer(language=language, stop_words=ignored, query=query))
    return _of_triples(data, job, meaning) if isinstance(data, pd.DataFrame) else _of_documents(data, job, meaning)


@dataclass(frozen=True)
class _Job:
    k: int | None
    method: Any
    seed: int
    vectorizer: Vectorizer
    need: float = 0.0  # for meaning: 0 for whole pages, and 1 for short texts


def _of_triples(triples: pd.DataFrame, job: _Job, meaning: Any) -> Result:
    if meaning is not None or (job.method in METHODS and job.method not in ("auto", "ksc")):
        what = "Meaning" if meaning is not None else f"The method {job.method!r}"
        raise InputError(f"{what} needs text, and this input holds tag triples. Use 'auto' or 'ksc', without meaning.")
    corpus, vectorizer = resources_of(triples), replace(job.vectorizer, kind="tags")
    _check_count(job.k, len(corpus), "resources")
    vectors = vectorizer.fit_transform(triples)
    if job.method == "ksc":
        levels, level = [methods.by_spectrum(triples, job.k, job.seed)], 0
    else:
        levels, level = _levels(vectors, job)
    root = name_by_terms(grow(levels, level), vectors, vectorizer.terms_[: vectorizer.n_tags_])
    return Result(corpus, root, vectors, vectorizer, level, _title(job.method), job.seed, triples=triples)


def _of_documents(corpus: Corpus[Document], job: _Job, meaning: Any) -> Result:
    if job.method == "ksc":
        raise InputError("The method 'ksc' needs tag triples (user, resource, tag), and this input holds documents.")
    _check_count(job.k, len({(item.title, item.text) for item in corpus}), "different documents")
    lists, vectorizer = _result_lists(corpus.groups or []), job.vectorizer
    if len(lists) == 1:
        vectorizer.query = vectorizer.query or next(iter(lists))
    vectors = vectorizer.fit_transform(corpus.items)
    if not len(vectorizer.terms_) and meaning is None:
        raise InputError("There are no words to cluster by: the documents hold only stop words, numbers or nothing.")
    template, model = vectorizer.template_, model_for(meaning, vectorizer.item_languages_)
    documents = vectorizer.own_ if job.method == "auto" else list(map(template.strip, corpus))
    embeddings = None if meaning is None else embed(documents, model or meaning)
    job = replace(job, need=need_for_meaning(corpus, () if meaning is None else vectorizer.item_languages_))
    if 1 < len(lists) <= (job.k or len(lists)):
        root, level = _within_lists(lists, documents, embeddings, job)
    else:
        root, level = _tree(documents, vectors, embeddings, job)
    title = _title(job.method)
    return Result(corpus, root, vectors, vectorizer, level, title, job.seed, embeddings=embeddings, meaning=model)


def _tree(documents: list[Document], vectors: Any, embeddings: np.ndarray | None, job: _Job) -> tuple[Node, int]:
    """The named tree of documents without their templates, and its suggested level."""
    words, is_shell = job.vectorizer, find_shells(documents)
    documents = [Document(item.id) if shell else item for item, shell in zip(documents, is_shell, strict=True)]
    if job.method in tuple(methods.MERGES):
        return methods.by_phrases(documents, job.method, job.k, words), 0
    if job.method in METHODS[1:]:
        levels, level = [methods.by_weighting(documents, job.method, job.k, job.seed, words)], 0
    else:
        rows = vectors if embeddings is None else blend(vectors, embeddings, words.item_languages_, job.need)
        more = np.interp(len(documents), *(_DETAIL_OF_WORDS if embeddings is None else _DETAIL_OF_MEANING))
        levels, level = _levels(rows.multiply(~is_shell[:, None]), job, 1 + job.need * float(more))
    return name_nodes(grow(levels, level), documents, words.language_, words.query), level


def _levels(rows: Any, job: _Job, detail: float = 1.0) -> tuple[list[np.ndarray], int]:
    if job.method == "auto":
        return find_levels(rows, job.k, job.seed, detail)
    return [methods.by_own(rows, job.method, job.k, job.seed)], 0


def _result_lists(queries: Sequence[str | None]) -> dict[str, list[int]]:
    """Each query's positions, by query; or nothing, if the queries are only keywords of their rows."""
    found = defaultdict[str, list[int]](list)
    for position, query in enumerate(queries):
        found[" ".join((query or "").casefold().split())].append(position)
    in_lists = sum(len(members) for query, members in found.items() if query and len(members) >= _SHORTEST_LIST)
    if len(found) > 1 and in_lists <= len(queries) / 2:
        return {}
    return {min((queries[n] or "").strip() for n in found[query]): found[query] for query in sorted(found)}


def _within_lists(
    lists: dict[str, list[int]], documents: list[Document], embeddings: np.ndarray | None, job: _Job
) -> tuple[Node, int]:
    """A tree whose first level is the queries. Each list is clustered as if it were the whole input."""
    sizes = [len({(documents[n].title, documents[n].text) for n in members}) for members in lists.values()]
    trees = []
    for (query, members), k in zip(lists.items(), _shares(job.k, sizes), strict=True):
        words = Vectorizer(language=job.vectorizer.language_, query=f"{query} {job.vectorizer.query or ''}")
        items, rows = [documents[n] for n in members], None if embeddings is None else embeddings[members]
        trees.append(_tree(items, words.fit_transform(items), rows, replace(job, k=k, vectorizer=words)))
    # Each list's levels are repeated at either end, so that the suggested ones line up.
    above, below = max(level for _, level in trees), max(len(root.levels()) - level for root, level in trees)
    table, names = np.full((1 + above + below, len(documents)), -1), list[str]()
    for (query, members), (root, level) in zip(lists.items(), trees, strict=True):
        ids = root.levels().take(np.arange(level - above, level + below), axis=0, mode="clip")
        table[0, members], table[1:, members] = len(names), np.where(ids < 0, -1, len(names) + 1 + ids)
        names += [query or "(no query)", *(node.name for node in sorted(root.walk(), key=lambda node: node.id))]
    root = grow(list(table), 1 + above)
    root = root.named({node.id: names[table[node.level, node.members[0]]] for node in root.walk()})
    return root, min(1 + above, len(root.levels()) - 1)


def _shares(k: int | None, sizes: list[int]) -> list[Any]:
    """A given count, dealt out among lists in proportion to their sizes, and at least one to each."""
    if not k:
        return [None] * len(sizes)
    claims = sorted((held / size, number) for number, size in enumerate(sizes) for held in range(min(size, k)))
    return np.bincount([number for _, number in claims[:k]]).tolist()


def _title(method: Any) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _check_count(k: int | None, available: int, what: str) -> None:
    if k and k > available:
        raise InputError(f"Cannot make {k} clusters: the number of {what} is only {available}. Ask for fewer.")
