"""Paper 2: KSC on graphs whose communities are known, and its cost at the paper's scale."""

import networkx as nx
import numpy as np

from benchmarks.harness import Finding, peak_gigabytes, reference, seconds
from webclust.clustering import KernelSpectralClustering
from webclust.clustering.communities import find_communities
from webclust.evaluation import ari, f_measure
from webclust.tagging import Folksonomy, generate_folksonomy, planted_graph

PAPER_PAGES = 683_529


def measure_planted_graphs():
    """Whether KSC finds k unaided, with an ARI of .95, on three generated graphs for each k from 5 to 20."""
    solved = {True: [], False: []}
    for seed, k in enumerate([*range(5, 21)] * 3, start=5000):
        graph, classes = planted_graph([250] * k, inner=24, outer=4, random_state=seed)
        for merge, outcomes in solved.items():
            model = KernelSpectralClustering(merge_blocks=merge).fit(graph)
            outcomes.append(model.n_clusters_ == k and ari(classes, model.labels_) >= 0.95)
    ours, unmerged = (f"{np.mean(outcomes):.0%}" for outcomes in solved.values())
    yield Finding("KSC: share of 48 generated graphs solved", ours, f"without merging blocks {unmerged}")


def measure_football():
    network = nx.read_gml(reference("graphs/football.gml"), label="id")
    graph, classes = nx.to_scipy_sparse_array(network), [value for _, value in network.nodes(data="value")]
    found, beside = KernelSpectralClustering().fit_predict(graph), f"Leiden {ari(classes, find_communities(graph)):.3f}"
    yield Finding("KSC: ARI on college football", f"{ari(classes, found):.3f}", beside)


def measure_communities():
    """Our Leiden, the notebook's baseline, beside networkx's Louvain on a generated graph."""
    graph = planted_graph([250] * 40, inner=14, outer=14)[0]
    network, theirs = nx.from_scipy_sparse_array(graph), []
    their_time = seconds(lambda: theirs.extend(nx.community.louvain_communities(network, seed=0)), repeats=1)
    labels = find_communities(graph)
    ours = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    beside = "modularity " + " against ".join(f"{nx.community.modularity(network, run):.3f}" for run in (ours, theirs))
    speed = their_time / seconds(lambda: find_communities(graph))
    yield Finding("Leiden on 10,000 nodes: times as fast as networkx's Louvain", f"{speed:.0f}", beside)


def measure_whole_graph_at_scale():
    """From generated triples to labels, at the size of the paper's whole collection and at a tenth of it."""

    def fit(triples):
        data = Folksonomy(triples)
        return data.classes, KernelSpectralClustering().fit_predict(data.whole_graph())[: len(data.resources)]

    times, answers = [], []
    for n_pages in (PAPER_PAGES // 10, PAPER_PAGES):
        triples = generate_folksonomy(n_pages)
        times.append(seconds(lambda triples=triples: answers.append(fit(triples)), repeats=1))
    (classes, found), name = answers[-1], "KSC, whole graph of 683,529 generated pages"
    yield Finding(f"{name}: time over that for a tenth as many", f"{times[1] / times[0]:.1f}")
    yield Finding(f"{name}: peak GB", f"{peak_gigabytes():.1f}", f"{len(triples):,} triples")
    yield Finding(f"{name}: F", f"{f_measure(classes, found):.3f}", f"{found.max() + 1} clusters, 16 topics")
