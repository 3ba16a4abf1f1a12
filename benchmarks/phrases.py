"""Suffix tree clustering and Chameleon: quality and speed beside their peers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from uuid import uuid4

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Finding, reference, seconds
from webclust import load_corpus
from webclust.clustering import Chameleon
from webclust.evaluation import ari
from webclust.phrases import SuffixTreeClustering
from webclust.phrases.experiment import texts_of
from webclust.records import Corpus
from webclust.text import Language, get_language
from webclust.text.chinese import HAS_HAN

PEER = "TF-IDF + average link"


@cache
def ambient_lists() -> list[Corpus]:
    corpus = load_corpus("ambient")
    return [corpus.select(np.flatnonzero(np.array(corpus.groups) == query)) for query in dict.fromkeys(corpus.groups)]


@cache
def headline_lists(first: int = 0) -> list[Corpus]:
    """Ten lists of 500 Chinese headlines, in file order."""
    corpus = load_corpus("headlines")
    return [corpus[start : start + 500] for start in range(first, first + 5_000, 500)]


def mean_ari(method: Callable[[Corpus], np.ndarray], lists: Sequence[Corpus]) -> float:
    return float(np.mean([ari(results.labels, method(results)) for results in lists]))


def cold(texts: Sequence[str]) -> Language:
    """The texts' language with no word's lemma remembered, as on a first call. Its dictionaries stay loaded."""
    unheard_of = f"x{uuid4().hex}"  # equal languages share their memory, and this stop word makes a new one
    return replace(get_language(None, texts[::4]), extra_stop_words=frozenset([unheard_of]))


def average_link(results: Corpus) -> np.ndarray:
    """scikit-learn's TF-IDF, then average link cut at a cosine distance of 0.95."""
    chinese = HAS_HAN.search(results[0].title + results[1].title)
    words = {"analyzer": replace(get_language("zh")).terms} if chinese else {"stop_words": "english"}
    rows = TfidfVectorizer(**words).fit_transform(texts_of(results))
    distances = squareform(1 - (rows @ rows.T).toarray(), checks=False).clip(0)
    return fcluster(linkage(distances, "average"), 0.95, "distance")


def measure_stc_quality() -> Iterator[Finding]:
    models = {
        "Suffix tree clustering with our weak links (the default)": SuffixTreeClustering(),
        "Suffix tree clustering as published (STC)": SuffixTreeClustering(weak_links=False),
        "Suffix tree clustering with Chameleon (STCC)": SuffixTreeClustering("chameleon"),
    }
    collections = [
        ("44 lists of English search results (AMBIENT)", ambient_lists(), 0.428),
        ("ten lists of 500 Chinese headlines", headline_lists(), 0.053),
    ]
    for name, lists, carrot2 in collections:
        peer = mean_ari(average_link, lists)
        beside = f"TF-IDF + average link {peer:.3f}; Carrot2's STC {carrot2}, in an outside measurement"
        for method, model in models.items():
            value = f"{mean_ari(model.fit_predict, lists):.3f}"
            yield Finding(f"{method}: ARI on {name}", value, beside, headline="default" in method)


def measure_chameleon() -> Iterator[Finding]:
    for name in ("cluto-t4-8k", "cluto-t7-10k"):
        lines = (reference("chameleon-2d") / f"{name}.arff").read_text().splitlines()
        rows = np.array([line.split(",") for line in lines if line[:1].isdigit()])
        points = rows[:, :2].astype(float)
        classes = rows[:, 2]
        is_signal = classes != "noise"
        k = len(set(classes[is_signal]))
        for case, is_given in (("removed", is_signal), ("left in but not scored", np.ones_like(is_signal))):
            scores = []
            for model in (Chameleon(k), AgglomerativeClustering(k, linkage="single")):
                labels = model.fit_predict(points[is_given])
                scores.append(ari(classes[is_signal], labels[is_signal[is_given]]))
            what = f"Chameleon: ARI on its authors' point set {name}, with the noise {case}"
            yield Finding(what, f"{scores[0]:.3f}", f"single link {scores[1]:.3f}")


def first_fit_seconds(texts: Sequence[str]) -> float:
    """The time of suffix tree clustering when it remembers no word from an earlier call."""
    return seconds(lambda: SuffixTreeClustering(language=cold(texts)).fit(texts))


def measure_stc_speed() -> Iterator[Finding]:
    chinese = [results[:100] for results in headline_lists()]
    for name, lists in (("100 English search results", ambient_lists()), ("100 Chinese headlines", chinese)):
        cold_time = 0.0
        warm_time = 0.0
        passing_time = 0.0
        peer_time = 0.0
        language = cold(texts_of(lists[0]))
        for results in lists:  # in turns, so that a change in the machine's speed meets all four
            cold_time += first_fit_seconds(texts_of(results))
            passing_time += seconds(partial(SuffixTreeClustering(language=language).fit, texts_of(results)), 1)
            warm_time += seconds(partial(SuffixTreeClustering().fit, texts_of(results)))
            peer_time += seconds(partial(average_link, results))
        what = f"Suffix tree clustering of {name}"
        yield Finding(f"{what} whose words are all new to it: times as long", cold_time / peer_time, PEER)
        yield Finding(f"{what}, after the lists of other queries: times as long", passing_time / peer_time, PEER)
        yield Finding(f"{what} whose words it has met before: times as long", warm_time / peer_time, PEER)


def measure_stc_speed_at_scale() -> Iterator[Finding]:
    for corpus, kind in (("headlines", "Chinese headlines"), ("wikipedia", "Wikipedia summaries")):
        texts = texts_of(load_corpus(corpus))
        texts = [texts[position] for position in np.random.default_rng(0).permutation(len(texts))]
        growth = first_fit_seconds(texts[:5_000]) / first_fit_seconds(texts[:500])
        yield Finding(f"Suffix tree clustering of 5,000 {kind}: times as long", growth, "500 of them")
    large = first_fit_seconds(["spam " * 40 * step for step in range(1, 101)])
    small = first_fit_seconds(["spam " * 4 * step for step in range(1, 101)])
    what = "Suffix tree clustering of one word repeated 200,000 times, its worst case: times as long"
    yield Finding(what, large / small, "20,000 times")
