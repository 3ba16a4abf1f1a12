import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from webclust.clustering.communities import find_communities
from webclust.clustering.labels import by_size
from webclust.errors import InputError

GRAPHS = {
    "karate": nx.karate_club_graph,
    "weighted": lambda: nx.convert_node_labels_to_integers(nx.les_miserables_graph()),
    "planted": lambda: nx.planted_partition_graph(8, 40, 0.25, 0.03, seed=0),
    "hubs": lambda: nx.powerlaw_cluster_graph(400, 3, 0.5, seed=0),
}


def groups(labels):
    return [set(np.flatnonzero(labels == label)) for label in np.unique(labels)]


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
@pytest.mark.parametrize("name", GRAPHS)
def test_modularity_matches_that_of_networkx_louvain(name, resolution):
    graph = GRAPHS[name]()
    matrix = nx.to_scipy_sparse_array(graph, range(len(graph)))
    ours = [groups(find_communities(matrix, resolution, random_state=seed)) for seed in range(3)]
    theirs = [nx.community.louvain_communities(graph, resolution=resolution, seed=seed) for seed in range(3)]
    quality = [[nx.community.modularity(graph, run, resolution=resolution) for run in runs] for runs in (ours, theirs)]
    assert np.mean(quality[0]) > np.mean(quality[1]) - 0.005


def test_the_karate_club_reaches_its_known_optimum():
    graph = nx.karate_club_graph()
    labels = find_communities(nx.to_scipy_sparse_array(graph, weight=None))
    assert nx.community.modularity(graph, groups(labels), weight=None) == pytest.approx(0.4198, abs=1e-4)


@given(st.integers(1, 30), st.floats(0, 1), st.floats(0.05, 2))
def test_communities_are_connected_ordered_and_not_worth_joining(n, density, resolution):
    upper = sparse.triu(sparse.random_array((n, n), density=density, rng=n), 1).toarray()
    weights = upper + upper.T
    labels = find_communities(weights + np.eye(n), resolution)
    assert (labels == find_communities(sparse.csr_matrix(weights), resolution)).all()
    assert all(nx.is_connected(nx.from_numpy_array(weights).subgraph(group)) for group in groups(labels))
    assert (np.diff(np.bincount(labels)) <= 0).all()
    degrees, members = weights.sum(axis=1), np.eye(labels.max() + 1)[labels]
    expected = np.outer(degrees, degrees) / max(degrees.sum(), 1e-9)
    assert np.triu(members.T @ (weights - resolution * expected) @ members, 1).max() < 1e-6


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.ones((2, 3)), "square"),
        (-np.ones((2, 2)), "negative"),
        (np.full((2, 2), np.nan), "finite"),
    ],
)
def test_bad_input_is_refused(graph, message):
    with pytest.raises(InputError, match=message):
        find_communities(graph)


def test_label_helpers_keep_minus_one_for_none():
    assert by_size(np.array([-1, -1, -1, 7, 3, 3, 5])).tolist() == [-1, -1, -1, 1, 0, 0, 2]
