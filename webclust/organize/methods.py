"""cluster(): which recipe suits the input, run on the items in an order that does not depend on the input's."""

from typing import Any

import numpy as np
import pandas as pd

from webclust.checks import Between, check_value
from webclust.clustering.labels import by_size
from webclust.corpora import as_data
from webclust.errors import InputError, unknown_name
from webclust.organize.names import name_clusters
from webclust.organize.pages import PageRecipe, WeightingRecipe
from webclust.organize.result import Result, resources_of
from webclust.organize.snippets import PhraseRecipe, SnippetRecipe
from webclust.records import Corpus, Document
from webclust.weighting.schemes import WEIGHTINGS, short_name

_MERGES = {"stc": "overlap", "stcc": "chameleon"}
METHODS = ("auto", *map(short_name, WEIGHTINGS), "ksc", *_MERGES)
MAX_CLUSTERS = 1_000
_PAGE_BYTES = 600  # the median text of whole pages is longer than this, and that of snippets and abstracts shorter
_FEWEST_TO_COUNT = 12  # with fewer pages, trials agree on anything, so their agreement cannot choose a count


def cluster(
    source: Any,
    n_clusters: int | None = None,
    query: str | None = None,
    method: str = "auto",
    random_state: int = 0,
    *,
    language: str | None = None,
) -> Result:
    """Sort pages, short texts or tagged resources into named clusters.

    Parameters
    ----------
    source : a path, the name of a corpus, a Corpus, a list of strings, or a DataFrame of documents or of tag triples.
    n_clusters : how many clusters to make. None chooses a number from the data.
    query : for search results, what was searched for, so that its words name no cluster.
    method : "auto" for our recommendation; or a paper's method: a weighting ("tfidf", "acc", "fcc", ...), "ksc",
        "stc" or "stcc".
    random_state : the seed. The order of the input never matters.
    language : "en", "es" or "zh". None detects it.
    """
    if (chosen := short_name(str(method))) not in METHODS:
        raise unknown_name("method", method, METHODS)
    check_value("The number of clusters", n_clusters, Between(1, MAX_CLUSTERS, optional=True))
    check_value("The seed", random_state, Between(0, 2**31 - 1))
    data = as_data(source, as_tags=chosen == "ksc")
    if not len(data):
        raise InputError("There is nothing to cluster: the input is empty.")
    if isinstance(data, pd.DataFrame):
        return _cluster_triples(data, n_clusters, chosen, random_state)
    return _cluster_documents(data, n_clusters, query, chosen, random_state, language)


def _cluster_documents(
    corpus: Corpus[Document], k: int | None, query: str | None, method: str, seed: int, language: str | None
) -> Result:
    if method == "ksc":
        raise InputError("The method 'ksc' needs tag triples (user, resource, tag), and this input holds documents.")
    if query is None and corpus.groups and len(set(corpus.groups)) == 1:
        query = corpus.groups[0]
    order = sorted(range(len(corpus)), key=lambda n: (corpus[n].title, corpus[n].text, corpus[n].emphasis))
    documents = [corpus[n] for n in order]
    firsts: dict[tuple[str, str], int] = {}
    originals = [firsts.setdefault((page.title, page.text), n) for n, page in enumerate(documents)]
    _check_count(k, len(firsts), "different documents")

    recipe: Any
    if method in _MERGES:
        recipe = PhraseRecipe(k, seed, merge=_MERGES[method], query=query, language=language)
    elif method != "auto":
        recipe = WeightingRecipe(k, seed, weighting=method, language=language)
    elif _are_pages(documents) and (k or len(firsts) >= _FEWEST_TO_COUNT):
        recipe, method = PageRecipe(k, seed, language=language), "auto (pages)"
    else:
        recipe, method = SnippetRecipe(k, seed, query=query, language=language), "auto (short texts)"
    recipe.fit(documents)
    if not len(recipe.terms_) and method.startswith("auto"):
        raise InputError("There are no words to cluster by: the documents hold only stop words, numbers or nothing.")

    found = recipe.labels_[originals]  # copies stay together
    labels = by_size(found)
    if isinstance(recipe, PhraseRecipe):
        own = {int(new): recipe.clusters_[old] for old, new in zip(found, labels, strict=True) if new >= 0}
        names = {number: folder.label for number, folder in own.items()}
    else:
        own, names = {}, name_clusters(documents, labels, recipe.language_, query)
    return Result(corpus, np.array(order), labels, names, method, recipe, own)


def _are_pages(documents: list[Document]) -> bool:
    sizes = [len(document.text[:_PAGE_BYTES].encode(errors="replace")) for document in documents]
    return bool(np.median(sizes) >= _PAGE_BYTES)


def _cluster_triples(triples: pd.DataFrame, k: int | None, method: str, seed: int) -> Result:
    # Imported here, because these bring in scikit-learn, which takes longer to load than most inputs take to cluster.
    from webclust.organize.tagged import SpectralTagRecipe, TagRecipe, name_by_tags

    if method not in ("auto", "ksc"):
        raise InputError(f"The method {method!r} needs text, and this input holds tag triples. Use 'auto' or 'ksc'.")
    corpus = resources_of(triples)
    _check_count(k, len(corpus), "resources")
    recipe = (TagRecipe if method == "auto" else SpectralTagRecipe)(k, seed).fit(triples)
    labels = by_size(recipe.labels_)
    order = pd.Index([item.id for item in corpus]).get_indexer(recipe.resources_)
    return Result(
        corpus, order, labels, name_by_tags(recipe, labels), "auto (tags)" if method == "auto" else method, recipe
    )


def _check_count(k: int | None, available: int, what: str) -> None:
    if k and k > available:
        raise InputError(f"Cannot make {k} clusters: the number of {what} is only {available}. Ask for fewer.")
