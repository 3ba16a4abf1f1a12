from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from webclust.clustering import Chameleon
from webclust.clustering.chameleon import Group, build_dendrogram, measure_group, merge_score
from webclust.clustering.graph_cut import bisect
from webclust.errors import InputError

POINTS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=40).map(np.array)


def random_graph(n, seed):
    random = np.random.default_rng(seed)
    weights = np.triu(random.random((n, n)) * (random.random((n, n)) < 0.4), 1)
    return weights + weights.T


@parametrize_with_checks(
    [Chameleon(), Chameleon(affinity="precomputed")],
    expected_failed_checks=lambda model: (
        {"check_clustering": "it passes points, never similarities"} if model.affinity == "precomputed" else {}
    ),
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_bisection_is_balanced_and_nearly_always_the_best():
    optimal = 0
    for seed in range(30):
        weights = random_graph(10, seed)
        cut = bisect(sparse.csr_array(weights))
        assert 3 <= cut.side.sum() <= 7
        assert cut.weight == pytest.approx(weights[cut.side][:, ~cut.side].sum())
        sides = (np.isin(range(10), chosen) for size in (3, 4, 5) for chosen in combinations(range(10), size))
        optimal += cut.weight < min(weights[side][:, ~side].sum() for side in sides) + 1e-9
    assert optimal >= 27


def test_a_grid_is_cut_across_its_width():
    assert bisect(nx.to_scipy_sparse_array(nx.grid_2d_graph(8, 40))).edges == 8


def test_merge_score_by_hand():
    # Pairs with inner edges of 0.8 and 0.6, joined by edges of 0.3 and 0.1: RI = 0.4 / 0.7 and RC = 0.2 / 0.7.
    one, other = Group(np.arange(2), 0.8, 0.8), Group(np.arange(2), 0.6, 0.6)
    assert merge_score(one, other, 0.4, 2, alpha=2) == pytest.approx(0.04665, abs=1e-5)


@given(st.integers(1, 25), st.integers(0, 99), st.integers(1, 6))
def test_parts_are_small_and_merging_ends_at_the_components(n, seed, largest):
    graph = sparse.csr_array(random_graph(n, seed) ** 8 > 0.1, dtype=float)
    tree = build_dendrogram(graph, largest)
    assert np.bincount(tree.parts).max() <= largest
    assert adjusted_rand_score(tree.cut(1), sparse.csgraph.connected_components(graph)[1]) == 1


@given(st.integers(2, 18), st.integers(0, 99), st.integers(1, 4))
def test_each_merge_is_the_best_by_brute_force(n, seed, largest):
    weights = random_graph(n, seed)
    graph = sparse.csr_array(weights)
    tree = build_dendrogram(graph, largest)
    for step, (pair, by_score) in enumerate(zip(tree.merges, tree.by_score, strict=True)):
        nodes, ranks = tree.after(step), {}
        for both in combinations(np.unique(nodes), 2):
            one, other = (measure_group(graph, np.flatnonzero(nodes == node)) for node in both)
            if (seam := weights[np.ix_(one.points, other.points)]).any():
                lone = seam.size == 1
                ranks[both] = lone, seam.sum() if lone else merge_score(one, other, seam.sum(), np.count_nonzero(seam))
        assert max(ranks, key=ranks.get) == tuple(sorted(pair))
        assert by_score != max(ranks.values())[0]


@pytest.mark.parametrize(
    "data",
    [
        make_moons(600, noise=0.08, random_state=0),
        make_circles(800, noise=0.06, factor=0.5, random_state=0),
        make_blobs([400, 100, 100], centers=[(0, 0), (6, 0), (6, 3)], cluster_std=[1.2, 0.5, 0.5], random_state=0),
    ],
)
def test_shapes_as_points_and_as_similarities(data):
    points, classes = data
    k = classes.max() + 1
    similarities = rbf_kernel(points, gamma=10 / points.var())
    assert adjusted_rand_score(classes, Chameleon(k).fit_predict(points)) > 0.9
    assert adjusted_rand_score(classes, Chameleon(k, affinity="precomputed").fit_predict(similarities)) > 0.85


@given(POINTS, st.data())
def test_exactly_n_clusters_in_any_order(points, data):
    points = np.unique(points, axis=0)
    model = Chameleon(data.draw(st.integers(1, len(points))), n_neighbours=2)
    order = data.draw(st.permutations(range(len(points))))
    labels = model.fit_predict(points)
    assert set(labels) == set(range(model.n_clusters))
    assert model.fit_predict(points[order]).tolist() == labels[order].tolist()


def test_strays_do_not_use_up_a_cluster():
    similarities = np.zeros((203, 203))
    similarities[:200, :200] = rbf_kernel(make_blobs(200, centers=[(0, 0), (5, 0)], shuffle=False, random_state=0)[0])
    labels = Chameleon(2, affinity="precomputed").fit_predict(sparse.csr_array(similarities))
    assert labels[200:].tolist() == [-1] * 3
    assert adjusted_rand_score(np.arange(200) < 100, labels[:200]) > 0.9


@pytest.mark.parametrize(
    ("options", "matrix", "cause"),
    [
        ({"n_clusters": 5}, np.eye(3), "n_samples=3"),
        ({"affinity": "cosine"}, np.eye(3), "Unknown affinity"),
        ({"affinity": "precomputed"}, np.ones((3, 2)), "square"),
        ({"affinity": "precomputed"}, -np.ones((3, 3)), "egative"),
        ({"n_neighbours": 0}, np.eye(3), "n_neighbours"),
        ({"part_share": None}, np.eye(3), "part_share must be a number above 0"),
    ],
)
def test_refusals(options, matrix, cause):
    with pytest.raises(InputError, match=cause):
        Chameleon(**options).fit(matrix)


@pytest.mark.parametrize("name", ["cluto-t4-8k", "cluto-t7-10k"])
def test_the_original_point_sets(reference, name):
    lines = (reference / "chameleon-2d" / f"{name}.arff").read_text().splitlines()
    rows = np.array([line.split(",") for line in lines if line[:1].isdigit() and "noise" not in line], dtype=float)
    assert adjusted_rand_score(rows[:, 2], Chameleon(len(set(rows[:, 2]))).fit_predict(rows[:, :2])) >= 0.9
