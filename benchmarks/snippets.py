"""cluster() on short texts and tags: its quality with and without meaning, and cases with a known answer."""

import re
from csv import QUOTE_NONE
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.harness import Finding, peak_gigabytes, reference, seconds
from benchmarks.phrases import average_link, headline_lists, mean_ari
from webclust import cluster, load_corpus
from webclust.evaluation import f_measure
from webclust.records import Corpus, Document
from webclust.tagging import Folksonomy, generate_folksonomy

SHORT_TEXTS = ("agnews", "search-snippets", "stackoverflow", "tweets", "intents")
HAS_MEANING = find_spec("sentence_transformers") is not None


def short_texts(name):
    """At most 3,000 texts of a public benchmark, with their classes."""
    table = pd.read_csv(reference(f"short-texts/{name}.tsv"), sep="\t", quoting=QUOTE_NONE, keep_default_na=False)
    if len(table) > 3_000:
        table = table.sample(3_000, random_state=0)
    items = [Document(str(number), "", text) for number, text in enumerate(table["text"])]
    return Corpus(items, table["class"].astype(str).tolist())


def sample(corpus, n):
    return corpus.select(np.random.default_rng(0).permutation(len(corpus))[:n])


def best_f(result, classes):
    return max(f_measure(classes, level) for level in result.levels)


def node_f(result, n_last):
    """How well the last items are matched by one cluster of the suggested level, and by one node of the tree."""
    classes = np.arange(len(result.labels)) >= len(result.labels) - n_last
    scores = [
        max(
            (2 * classes[level == n].sum() / ((level == n).sum() + n_last) for n in set(level[classes]) - {-1}),
            default=0,
        )
        for level in result.levels
    ]
    return f"{scores[result.level]:.2f}; {max(scores):.2f}"


def lists_of(name):
    corpus = load_corpus(name)
    return [corpus.select(np.flatnonzero(np.array(corpus.groups) == query)) for query in dict.fromkeys(corpus.groups)]


def cases():
    wikipedia, order = load_corpus("wikipedia"), np.random.default_rng(0).permutation(9_033)
    return {
        "AMBIENT's 44 result lists": lists_of("ambient"),
        "SemEval-2013's 100 result lists": lists_of("semeval2013"),
        "ten lists of 500 Chinese headlines": headline_lists(),
        "1,000 Wikipedia summaries": [wikipedia.select(order[:1_000])],
        "two further samples of 1,000 summaries": [
            wikipedia.select(part) for part in order[1_000:3_000].reshape(2, -1)
        ],
    }


def measure_short_texts():
    for name, lists in cases().items():
        value, beside = mean_ari(lambda one: cluster(one).labels, lists), mean_ari(average_link, lists)
        yield Finding(f"ARI on {name}", f"{value:.3f}", f"TF-IDF + average link {beside:.3f}", "AMBIENT" in name)


def measure_short_texts_with_meaning():
    for name, lists in list(cases().items())[:-1] if HAS_MEANING else ():
        yield Finding(
            f"With meaning, ARI on {name}", f"{mean_ari(lambda one: cluster(one, meaning=True).labels, lists):.3f}"
        )


def measure_known_answers():
    """Generated texts. Their background words are drawn from Wikipedia's summaries, as often as they occur there."""
    real, random = [f"{item.title}\n{item.text}" for item in load_corpus("wikipedia")], np.random.default_rng(0)
    words = np.array(re.findall("[a-z]{3,}", " ".join(real)))
    vocabulary = np.unique(words)

    def write(own, length, share):
        return " ".join(
            np.where(random.random(length) < share, random.choice(own, length), random.choice(words, length))
        )

    for n_topics, size, length in [(150, 10, 200), (300, 30, 20)]:
        topics = np.repeat(random.choice(vocabulary, (n_topics, 20)), size, axis=0)
        result, classes = cluster([write(own, length, 0.35) for own in topics]), np.arange(len(topics)) // size
        what = f"{n_topics} planted topics of {size} generated texts, {length} words each: F, suggested level; best"
        yield Finding(what, f"{f_measure(classes, result.labels):.2f}; {best_f(result, classes):.2f}")
    bitcoin = ["bitcoin", "blockchain", "mining", "wallet", "cryptocurrency", "ledger", "exchange", "coin", "hash"]
    result = cluster(real + [write(bitcoin, 28, 0.2) for _ in range(30)])
    yield Finding("30 generated texts on bitcoin among 9,033 summaries: F of its cluster; node", node_f(result, 30))
    for what, own, share in [("by their frequency", words, 0), ("evenly", vocabulary[::4], 1)]:
        placed = (cluster([write(own, 25, share) for _ in range(2_000)]).levels[0] >= 0).mean()
        yield Finding(f"2,000 texts of words drawn {what}: share put in a cluster", f"{placed:.0%}")
    placed = (cluster(real[::9] + [write(words, 40, 0) for _ in range(300)]).labels[-300:] >= 0).mean()
    yield Finding(
        "300 texts of words drawn by their frequency, among 1,004 summaries: share put in a cluster", f"{placed:.0%}"
    )


def measure_speed_at_scale():
    corpus = load_corpus("wikipedia")
    halves = [f"{item.title} {item.text}"[:120].rsplit(" ", 1)[0] for item in corpus]
    pairs = np.random.default_rng(0).integers(len(halves), size=(100_000, 2))
    items = [replace(corpus[one], title=halves[one], text=halves[other]) for one, other in pairs]
    small, large = (seconds(lambda n=n: cluster(items[:n]), repeats=1) for n in (10_000, 100_000))
    yield Finding(
        "cluster()'s time on 100,000 generated short texts, over that on 10,000",
        large / small,
        f"peak {peak_gigabytes():.1f} GB",
    )


def best_kmeans(data):
    """The best F of k-means over k, picked with the classes."""
    rows = TfidfTransformer(sublinear_tf=True).fit_transform(data.resource_tags)
    return max(f_measure(data.classes, KMeans(k, n_init=10, random_state=0).fit_predict(rows)) for k in range(4, 21, 2))


def measure_tags():
    folksonomies = {
        "lastfm": load_corpus("lastfm"),
        "hetrec-movielens": load_corpus("hetrec-movielens").dropna(subset="class"),
        "2,000 generated pages on unequal topics": generate_folksonomy(2000, 12, mixing=0.3, skew=1, random_state=1),
    }
    for name, triples in folksonomies.items():
        beside = f"k-means on tags, with the best k, {best_kmeans(Folksonomy(triples)):.2f}"
        yield Finding(f"Tags: F on {name}", f"{cluster(triples).scores['F']:.2f}", beside)
