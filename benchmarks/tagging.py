"""Paper 2: KSC on graphs whose communities are known, and its cost at the paper's scale."""

import time
from functools import partial

import networkx as nx
import numpy as np
from sklearn.cluster import SpectralClustering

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
    what = "Kernel spectral clustering: share of 48 generated graphs whose communities it finds, not told how many"
    yield Finding(what, ours, f"without our merging of blocks {unmerged}")


def measure_football():
    network = nx.read_gml(reference("graphs/football.gml"), label="id")
    graph = nx.to_scipy_sparse_array(network)
    conferences = [value for _, value in network.nodes(data="value")]
    ours = ari(conferences, KernelSpectralClustering().fit_predict(graph))
    leiden = ari(conferences, find_communities(graph))
    what = "Kernel spectral clustering: agreement (ARI) with the conferences of the college football graph"
    yield Finding(what, f"{ours:.3f}", f"Leiden {leiden:.3f}")


def measure_spectral_speed():
    """Beside scikit-learn's spectral clustering, which is told the number of communities, on two sizes of graph."""
    KernelSpectralClustering().fit(planted_graph([250] * 4)[0])
    for n_communities in (4, 20):
        graph, communities = planted_graph([250] * n_communities)
        ours = KernelSpectralClustering()
        theirs = SpectralClustering(n_communities, affinity="precomputed", random_state=0)
        speed = seconds(partial(theirs.fit, graph), repeats=1) / seconds(partial(ours.fit, graph))
        what = f"Kernel spectral clustering of {len(communities):,} nodes: times as fast as scikit-learn's spectral"
        beside = f"ARI {ari(communities, ours.labels_):.2f} against {ari(communities, theirs.labels_):.2f}"
        yield Finding(what, f"{speed:.1f}", beside)


def measure_leiden_speed():
    """Our Leiden, the notebook's baseline, beside networkx's Louvain on a generated graph."""
    graph, _ = planted_graph([250] * 40, inner=14, outer=14)
    network = nx.from_scipy_sparse_array(graph)
    theirs = []
    their_time = seconds(lambda: theirs.extend(nx.community.louvain_communities(network, seed=0)), repeats=1)
    labels = find_communities(graph)
    ours = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    beside = "modularity " + " against ".join(f"{nx.community.modularity(network, run):.3f}" for run in (ours, theirs))
    speed = their_time / seconds(lambda: find_communities(graph))
    yield Finding("Leiden on 10,000 nodes: times as fast as networkx's Louvain", f"{speed:.0f}", beside)


def measure_speed_at_the_papers_scale():
    """From generated triples to labels, at the size of the paper's whole collection and at a tenth of it."""
    times = []
    for n_pages in (PAPER_PAGES // 10, PAPER_PAGES):
        triples = generate_folksonomy(n_pages)
        start = time.perf_counter()
        data = Folksonomy(triples)
        found = KernelSpectralClustering().fit_predict(data.whole_graph())[: len(data.resources)]
        times.append(time.perf_counter() - start)
    name = "Kernel spectral clustering of 683,529 generated pages, with their users and tags"
    yield Finding(f"{name}: time over that for a tenth as many", f"{times[1] / times[0]:.1f}")
    yield Finding(f"{name}: peak GB", f"{peak_gigabytes():.1f}", f"{len(triples):,} triples")
    yield Finding(f"{name}: F", f"{f_measure(data.classes, found):.3f}", f"{found.max() + 1} clusters, 16 topics")
