"""What each rule of `auto` is worth, and `auto` beside the papers' methods. Notebook 07 shows both tables."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.harness import Finding
from benchmarks.phrases import headline_lists
from benchmarks.snippets import HAS_MEANING, SHORT_TEXTS, lists_of, sample, short_texts
from webclust import cluster, load_corpus
from webclust.clustering import DirectClustering
from webclust.clustering.levels import N_VOTES, find_levels
from webclust.evaluation import ari, f_measure
from webclust.report.beyond import METHODS_TABLE, RULES_TABLE
from webclust.tagging import generate_folksonomy
from webclust.topics.additions import resources_of
from webclust.vectors import Vectorizer, embed, model_for

PAGES = ("manual", "webkb", "news2013", "chaos2017")
# Each rule, and the value that takes it out.
CLUSTERING_RULES = {
    "Hubs are shortened": ("groups.DAMPING", 0),
    "Eight runs vote": ("levels.N_VOTES", 1),
    "Unrelated parts leave": ("kinship.PART_RESOLUTIONS", ()),
    "Tiny topics are dissolved": ("levels.SMALLEST_TOPIC", 0),
    "Tight topics are choosier": ("groups.CHOOSINESS", 0),
    "Little text, fewer topics": ("levels.ENOUGH_ENTRIES", 1),
    "Chance clusters are dropped": ("noise.LEAST_FIT", -1),
}
VECTOR_RULES = {
    "80 terms an item": ("vectorizer.TERMS_PER_ITEM", 10**6),
    "The title counts more": ("vectorizer.TITLE_SHARE", 0),
    "Users count beside tags": ("vectorizer.USER_SHARE", 0),
    "The template counts a little": ("fields.TEMPLATE_WEIGHT", 0),
}


def sets_by_kind():
    """Each kind's data sets. A set is a list of corpora, whose scores are averaged."""
    movielens = load_corpus("hetrec-movielens").dropna(subset="class")
    generated = generate_folksonomy(2000, 12, mixing=0.3, skew=1, random_state=1)
    return {
        "pages": [[sample(load_corpus(name), 1_000)] for name in PAGES],
        "short texts": [[short_texts(name)] for name in SHORT_TEXTS],
        "result lists": [lists_of("ambient"), lists_of("semeval2013")[::3], headline_lists()[:3]],
        "tags": [[load_corpus("lastfm")], [movielens], [generated]],
    }


def rows_and_classes(data):
    if isinstance(data, pd.DataFrame):
        return Vectorizer("tags").fit_transform(data), resources_of(data).labels
    query = data.groups[0] if data.groups else None
    return Vectorizer(query=query).fit_transform(data.items), data.labels


def vectorized(sets):
    return [[rows_and_classes(data) for data in corpora] for corpora in sets]


def topics(rows, seed=0):
    with patch("webclust.clustering.levels.FINER_RESOLUTIONS", ()):  # the levels below the topics are not scored
        levels, suggested = find_levels(rows, random_state=seed)
    return levels[suggested]


def mean_score(kind, sets):
    measure = ari if kind == "result lists" else f_measure
    return np.mean([np.mean([measure(classes, topics(rows)) for rows, classes in corpora]) for corpora in sets])


def hard_shapes(kinds):
    """What a mean score does not show: noise, seeds, the number of clusters, and many topics with k given."""
    random_words = np.random.default_rng(0).integers(4_000, size=(1_000, 25))
    noise = TfidfVectorizer().fit_transform(" ".join(f"w{word}" for word in text) for text in random_words)
    pages = [rows for [(rows, _)] in kinds["pages"]]
    [(tweets, classes)] = kinds["short texts"][SHORT_TEXTS.index("tweets")]
    levels, suggested = find_levels(tweets, len(set(classes)))
    [(snippets, _)] = kinds["short texts"][SHORT_TEXTS.index("search-snippets")]
    return {
        "random texts placed": np.mean(topics(noise) >= 0),
        "seeds agree": np.mean([ari(topics(rows), topics(rows, seed=1)) for rows in pages]),
        "89 topics, k given": f_measure(classes, levels[suggested]),
        "clusters for 8 topics": topics(snippets).max() + 1,
    }


def measure_rules():
    data = sets_by_kind()
    kinds = {kind: vectorized(sets) for kind, sets in data.items()}
    table = {}
    for rule, (name, value) in {"All rules": ("levels.N_VOTES", N_VOTES), **CLUSTERING_RULES}.items():
        with patch(f"webclust.clustering.{name}", value):
            table[rule] = {kind: mean_score(kind, sets) for kind, sets in kinds.items()} | hard_shapes(kinds)
    for rule, (name, value) in VECTOR_RULES.items():
        kind = "tags" if "USER" in name else "pages"
        with patch(f"webclust.vectors.{name}", value):
            table[rule] = {kind: mean_score(kind, vectorized(data[kind]))}
    pd.DataFrame(table).T.to_csv(RULES_TABLE, index_label="rule", float_format="%.3f", lineterminator="\n")
    yield Finding("Rules of `auto` that were each taken out in turn", len(table) - 1, "notebook 07 has the table")


def n_classes(data):
    return data["class"].nunique() if isinstance(data, pd.DataFrame) else len(data.classes)


def by_cluster(data, method="auto", given=False, meaning=None):
    return cluster(data, n_classes(data) if given else None, method=method, meaning=meaning).labels


def by_direct(data):
    return DirectClustering(n_classes(data), random_state=0).fit_predict(rows_and_classes(data)[0])


def by_lsa(data):
    rows = rows_and_classes(data)[0]
    reduced = TruncatedSVD(min(100, rows.shape[0] // 2), random_state=0).fit_transform(rows)
    return KMeans(n_classes(data), n_init=3, random_state=0).fit_predict(normalize(reduced))


def by_embeddings(data):
    rows = embed(data.items, model_for(True, ["en"]))
    return KMeans(n_classes(data), n_init=3, random_state=0).fit_predict(normalize(rows))


def measure_methods():
    kinds = {
        "pages": [sample(load_corpus(name), 1_000) for name in PAGES],
        "short texts": [short_texts(name) for name in SHORT_TEXTS],
        "search results": lists_of("ambient"),
        "tags": [load_corpus("lastfm")],
    }
    texts = ["pages", "short texts", "search results"]
    short = texts[1:] if HAS_MEANING else []
    methods = {
        ("auto", "no"): (by_cluster, kinds),
        ("auto, with meaning", "no"): (partial(by_cluster, meaning=True), short),
        ("Paper 2: kernel spectral clustering", "no"): (partial(by_cluster, method="ksc"), ["tags"]),
        ("Paper 3: suffix trees", "no"): (partial(by_cluster, method="stc"), texts),
        ("Paper 3: suffix trees with Chameleon", "no"): (partial(by_cluster, method="stcc"), texts),
        ("auto", "yes"): (partial(by_cluster, given=True), kinds),
        ("auto, with meaning", "yes"): (partial(by_cluster, given=True, meaning=True), short),
        ("Paper 1: fuzzy weights, then Direct", "yes"): (partial(by_cluster, method="fcc", given=True), texts),
        ("auto's vectors, then Direct", "yes"): (by_direct, kinds),
        ("auto's vectors, then LSA and k-means", "yes"): (by_lsa, kinds),
        ("Embeddings, then k-means", "yes"): (by_embeddings, short),
    }
    scores = {}
    for name, (method, own_kinds) in methods.items():
        for kind in own_kinds:
            measure = ari if kind == "search results" else f_measure
            classes = [resources_of(data).labels if kind == "tags" else data.labels for data in kinds[kind]]
            scores[name, kind] = list(map(measure, classes, map(method, kinds[kind])))
    means = {name: {kind: np.mean(scores[name, kind]) for kind in own} for name, (_, own) in methods.items()}
    table = pd.DataFrame(means).T.rename_axis(["method", "told k"])
    table.to_csv(METHODS_TABLE, float_format="%.3f", lineterminator="\n")
    for name, told in methods:
        if name in ("auto", "auto, with meaning") and ((name, told), "short texts") in scores:
            each = scores[(name, told), "short texts"]
            what = f"Mean F on five sets of short texts by {name}, k {'given' if told == 'yes' else 'not given'}"
            beside = ", ".join(f"{own} {value:.2f}" for own, value in zip(SHORT_TEXTS, each, strict=True))
            yield Finding(what, f"{np.mean(each):.3f}", beside, headline=told == "no")
