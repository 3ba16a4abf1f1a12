"""Suffix tree clustering and Chameleon: quality and speed beside their peers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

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
    return replace(get_language(None, texts[::4]))


def average_link(results: Corpus) -> np.ndarray:
    """scikit-learn's TF-IDF, then average link cut at a cosine distance of 0.95."""
    chinese = HAS_HAN.search(results[0].title + results[1].title)
    words = {"analyzer": replace(get_language("zh")).terms} if chinese else {"stop_words": "english"}
    rows = TfidfVectorizer(**words).fit_transform(texts_of(results))
    distances = squareform(1 - (rows @ rows.T).toarray(), checks=False).clip(0)
    return fcluster(linkage(distances, "average"), 0.95, "distance")


def measure_stc_quality() -> Iterator[Finding]:
    models = {
        "STC with our weak links (the default)": SuffixTreeClustering(),
        "STC as published": SuffixTreeClustering(weak_links=False),
        "STCC": SuffixTreeClustering("chameleon"),
    }
    for name, lists, carrot2 in [("AMBIENT", ambient_lists(), 0.428), ("ten Chinese lists", headline_lists(), 0.053)]:
        beside = f"TF-IDF + average link {mean_ari(average_link, lists):.3f}; Carrot2's STC (elsewhere) {carrot2}"
        for number, (method, model) in enumerate(models.items()):
            value = f"{mean_ari(model.fit_predict, lists):.3f}"
            yield Finding(f"{method}, ARI on {name}", value, "" if number else beside, headline=not number)


def measure_chameleon() -> Iterator[Finding]:
    for name in ("cluto-t4-8k", "cluto-t7-10k"):
        lines = (reference("chameleon-2d") / f"{name}.arff").read_text().splitlines()
        rows = np.array([line.split(",") for line in lines if line[:1].isdigit()])
        points, classes, signal = rows[:, :2].astype(float), rows[:, 2], rows[:, 2] != "noise"
        k = len(set(classes[signal]))
        for case, given in (("removed", signal), ("left in but not scored", np.ones_like(signal))):
            ours, peer = (
                ari(classes[signal], model.fit_predict(points[given])[signal[given]])
                for model in (Chameleon(k), AgglomerativeClustering(k, linkage="single"))
            )
            yield Finding(f"Chameleon, ARI on {name}, noise {case}", f"{ours:.3f}", f"single link {peer:.3f}")


def measure_stc_speed() -> Iterator[Finding]:
    def fit(texts: Sequence[str]) -> float:
        return seconds(lambda: SuffixTreeClustering(language=cold(texts)).fit(texts))

    chinese = [results[:100] for results in headline_lists()]
    for name, lists in (("100 AMBIENT results", ambient_lists()), ("100 Chinese headlines", chinese)):
        ours = peer = 0.0
        for results in lists:  # in turns, so that a change in the machine's speed meets both
            ours += fit(texts_of(results))
            peer += seconds(partial(average_link, results))
        value = f"{1000 * ours / len(lists):.1f} ms, {ours / peer:.1f} times the peer's"
        beside = f"TF-IDF + average link {1000 * peer / len(lists):.1f} ms"
        yield Finding(f"STC's time on {name}, with no word remembered from an earlier call", value, beside)
    for name in ("headlines", "wikipedia"):
        texts = texts_of(load_corpus(name))
        texts = [texts[position] for position in np.random.default_rng(0).permutation(len(texts))]
        yield Finding(f"STC's time on 5,000 over 500 {name}", f"{fit(texts[:5_000]) / fit(texts[:500]):.1f}")
    large, small = (fit(["spam " * (most * step // 100) for step in range(1, 101)]) for most in (4_000, 400))
    yield Finding("STC's time on 100 texts of one repeated word, 200,000 words over 20,000", f"{large / small:.1f}")
