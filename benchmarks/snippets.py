"""The recipe for short texts, beside the alternatives that it was chosen from."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import Finding, reference, seconds
from benchmarks.phrases import ambient_lists, average_link, headline_lists, mean_ari, texts_of
from webclust import cluster, load_corpus
from webclust.clustering import DirectClustering
from webclust.clustering.communities import find_communities
from webclust.clustering.matrices import adjacency
from webclust.clustering.neighbours import neighbour_graph
from webclust.evaluation import ari
from webclust.organize.names import name_clusters
from webclust.organize.snippets import SnippetRecipe
from webclust.records import Corpus
from webclust.text import get_language


def auto(results: Corpus, with_query: bool = False) -> np.ndarray:
    query = results.groups[0] if with_query else None
    return cluster(replace(results, groups=None), query=query).to_frame()["cluster"].to_numpy()


def alternatives(results: Corpus) -> dict[str, np.ndarray]:
    """Other ways to cluster the recipe's own vectors."""
    k = len(results.classes)
    given = SnippetRecipe(k).fit(results.items)
    found = {
        "the recipe with k given": given.labels_,
        "Direct with k given": DirectClustering(k, random_state=0).fit_predict(given.vectors_),
        "modularity on 15 neighbours": find_communities(neighbour_graph(given.vectors_, 15)),
    }
    if len(results) <= 1_000:  # these two compare every pair
        graph = adjacency(given.vectors_ @ given.vectors_.T)
        found["one Potts run"] = find_communities(graph, 1.2 * graph.mean(), "potts")
        found["TF-IDF + average link"] = average_link(results)
    return found


def beside(lists: list[Corpus]) -> str:
    scores = [{name: ari(one.labels, labels) for name, labels in alternatives(one).items()} for one in lists]
    return "; ".join(f"{name} {np.mean([row[name] for row in scores]):.3f}" for name in scores[0])


def measure_short_texts() -> Iterator[Finding]:
    ambient, chinese = ambient_lists(), headline_lists()
    yield Finding("auto, ARI on AMBIENT", mean_ari(auto, ambient), beside(ambient), at_least=0.6)
    yield Finding("auto, ARI on AMBIENT, query given", mean_ari(partial(auto, with_query=True), ambient), at_least=0.6)
    yield Finding("auto, ARI on ten Chinese lists", mean_ari(auto, chinese), beside(chinese), at_least=0.24)


def measure_other_short_texts() -> Iterator[Finding]:
    """Lists with no target. They were watched while the recipe was chosen, so they are not an independent test."""
    headlines = load_corpus("headlines")
    keywords = ["中国", "美国", "北京", "市场", "世界"]
    cases = {
        "the other ten Chinese lists": headline_lists(5_000),
        "five keyword lists of headlines": [
            headlines.select(at for at, item in enumerate(headlines) if word in item.title) for word in keywords
        ],
        "all 10,000 headlines": [headlines],
    }
    for name in ("wikipedia", "wikipedia-es"):
        corpus = load_corpus(name)
        order = np.random.default_rng(0).permutation(len(corpus))
        cases[f"five lists of 100 from {name}"] = [corpus.select(part) for part in order[:500].reshape(5, 100)]
        cases[f"1,000 from {name}"] = [corpus.select(order[:1_000])]
        cases[f"all {len(corpus):,} of {name}"] = [corpus]
    for name, lists in cases.items():
        found = [SnippetRecipe().fit(results.items).labels_ for results in lists]
        value = np.mean([ari(results.labels, labels) for results, labels in zip(lists, found, strict=True)])
        count = np.mean([labels.max() + 1 for labels in found])
        yield Finding(f"Short-text recipe, ARI on {name} ({count:.0f} clusters)", float(value), beside(lists))


def measure_short_text_speed() -> Iterator[Finding]:
    corpus = load_corpus("wikipedia")
    halves = [text[:120].rsplit(" ", 1)[0] for text in texts_of(corpus)]
    pairs = np.random.default_rng(0).integers(len(halves), size=(100_000, 2))
    items = [replace(corpus[one], title=halves[one], text=halves[other]) for one, other in pairs]
    small, large = (seconds(lambda n=n: SnippetRecipe().fit(items[:n]), repeats=2) for n in (10_000, 100_000))
    yield Finding("Short-text recipe, time on 100,000 recombined texts over 10,000", large / small, at_most=12)

    pages, language = load_corpus(reference("news2013.tar.xz")), get_language("en")
    labels = np.unique(pages.labels, return_inverse=True)[1]
    small, large = (
        seconds(lambda step=step: name_clusters(pages.items[::step], labels[::step], language)) for step in (3, 1)
    )
    yield Finding("Naming, time on all of news2013 over a third of it", large / small, f"{large:.2f} s", at_most=2)
