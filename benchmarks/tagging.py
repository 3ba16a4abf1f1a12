"""Paper 2 and the recipe for tag triples: quality beside the peers, and cost at the paper's scale."""

import networkx as nx
import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.harness import Finding, peak_gigabytes, reference, seconds
from webclust.clustering import DirectClustering, KernelSpectralClustering
from webclust.clustering.communities import find_communities
from webclust.corpora import load_corpus
from webclust.evaluation import ari, f_measure
from webclust.organize.tagged import SpectralTagRecipe, TagRecipe
from webclust.tagging import Folksonomy, generate_folksonomy, planted_graph

PAPER_PAGES = 683_529


def measure_planted_graphs():
    """Whether KSC finds k unaided, with an ARI of .95, on five graphs for each k from 5 to 20."""
    solved = {True: [], False: []}
    for seed, k in enumerate([*range(5, 21)] * 5, start=5000):
        graph, classes = planted_graph([250] * k, inner=24, outer=4, random_state=seed)
        for merge, outcomes in solved.items():
            model = KernelSpectralClustering(merge_blocks=merge).fit(graph)
            outcomes.append(model.n_clusters_ == k and ari(classes, model.labels_) >= 0.95)
    beside = f"without merging blocks {np.mean(solved[False]):.2f}"
    yield Finding("KSC: share of 80 planted graphs solved", np.mean(solved[True]), beside, at_least=0.9)


def measure_football():
    network = nx.read_gml(reference("graphs/football.gml"), label="id")
    graph, classes = nx.to_scipy_sparse_array(network), [value for _, value in network.nodes(data="value")]
    found, beside = KernelSpectralClustering().fit_predict(graph), f"Leiden {ari(classes, find_communities(graph)):.3f}"
    yield Finding("KSC: ARI on college football", ari(classes, found), beside, at_least=0.85)


def measure_communities():
    graph = planted_graph([250] * 40, inner=14, outer=14)[0]
    network, theirs = nx.from_scipy_sparse_array(graph), []
    their_time = seconds(lambda: theirs.extend(nx.community.louvain_communities(network, seed=0)), repeats=1)
    labels = find_communities(graph)
    ours = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    beside = "modularity " + " against ".join(f"{nx.community.modularity(network, run):.3f}" for run in (ours, theirs))
    speed = their_time / seconds(lambda: find_communities(graph))
    yield Finding("Leiden on 10,000 nodes: times as fast as networkx's Louvain", speed, beside, at_least=1)


def _whole_graph(triples):
    data = Folksonomy(triples)
    return KernelSpectralClustering().fit_predict(data.whole_graph())[: len(data.resources)]


def _at_scale(name, method):
    """From triples to labels on generated folksonomies. A tenth of the paper's size already fills KSC's samples."""
    method(generate_folksonomy(6_000))  # compile first
    times, labels = [], []
    for n_pages in (PAPER_PAGES // 10, PAPER_PAGES):
        triples = generate_folksonomy(n_pages)
        times.append(seconds(lambda triples=triples: labels.append(method(triples)), repeats=1))
    classes, found = Folksonomy(triples).classes, labels[-1]
    yield Finding(f"{name}: time for 683,529 generated pages over a tenth as many", times[1] / times[0], at_most=12)
    yield Finding(f"{name}: peak GB at 683,529 pages", peak_gigabytes(), f"{len(triples):,} triples", at_most=6)
    yield Finding(f"{name}: F at 683,529 pages", f_measure(classes, found), f"{found.max() + 1} clusters, 16 topics")


def measure_whole_graph_at_scale():
    yield from _at_scale("KSC, whole graph", _whole_graph)


def measure_pages_view_at_scale():
    yield from _at_scale("KSC, pages view", lambda triples: SpectralTagRecipe().fit(triples).labels_)


def measure_recipe_at_scale():
    yield from _at_scale("auto on tags", lambda triples: TagRecipe().fit(triples).labels_)


def _oracle_kmeans(data):
    """The best F of ten-start k-means over k, on tags alone or on tags and users."""
    matrices = [TfidfTransformer(sublinear_tf=True).fit_transform(m) for m in (data.resource_tags, data.page_rows())]
    runs = (KMeans(k, n_init=10, random_state=0).fit_predict(rows) for rows in matrices for k in range(2, 21))
    return max(f_measure(data.classes, labels) for labels in runs)


def _folksonomies():
    lastfm = load_corpus("lastfm")
    return {
        "lastfm": lastfm,
        "hetrec-movielens": load_corpus(reference("hetrec-movielens")).dropna(subset="class"),
        "one Last.fm user": lastfm[lastfm["user"] == lastfm.groupby("user")["resource"].nunique().idxmax()],
        "generated, unequal topics": generate_folksonomy(2000, 12, mixing=0.3, skew=1, random_state=1),
    }


def measure_recipe():
    """The recommended recipe with k not given. Its settings were chosen on these kinds of data, lastfm among them."""
    for name, triples in _folksonomies().items():
        data = Folksonomy(triples)
        f = f_measure(data.classes, TagRecipe().fit(triples).labels_)
        beside = f"oracle k-means {_oracle_kmeans(data):.3f}"
        yield Finding(f"auto on tags: F on {name}", f, beside, at_least=0.6 if name == "lastfm" else None)


def measure_recipe_alternatives():
    """What else was tried: the recipe with one step changed, and other methods."""

    def changed(**settings):
        return lambda triples, data: type("Changed", (TagRecipe,), settings)().fit(triples).labels_

    def direct(triples, data):
        return DirectClustering(len(set(data.classes)), random_state=0).fit_predict(TagRecipe().fit(triples).vectors_)

    methods = {
        "the recipe": changed(),
        "without users": changed(user_weight=0),
        "without joining communities": changed(kinship=2),
        "plain modularity": changed(kinship=2, resolution=1),
        "one run, no vote": changed(n_runs=1, n_votes=0),
        "Leiden on the whole graph": lambda triples, data: find_communities(data.whole_graph())[: len(data.resources)],
        "KSC, pages view": lambda triples, data: SpectralTagRecipe().fit(triples).labels_,
        "the recipe, k given": lambda triples, data: TagRecipe(len(set(data.classes))).fit(triples).labels_,
        "Direct, k given": direct,
    }
    sets = [(triples, Folksonomy(triples)) for triples in _folksonomies().values()]
    for name, method in methods.items():
        scores = [f_measure(data.classes, method(triples, data)) for triples, data in sets]
        yield Finding(f"Tags, mean F of the four sets: {name}", np.mean(scores), ", ".join(f"{f:.3f}" for f in scores))
