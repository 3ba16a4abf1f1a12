from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

from webclust.clustering import KernelSpectralClustering, spectral, spectral_counting, spectral_model
from webclust.clustering.furs import furs
from webclust.clustering.spectral_model import KernelModel
from webclust.errors import InputError
from webclust.tagging import planted_graph


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph), weight=None, dtype=float)


def cliques(*sizes):
    graph = sparse.block_diag([sparse.csr_array(1 - np.eye(size)) for size in sizes], format="csr")
    return graph, np.repeat(np.arange(len(sizes)), sizes)


def test_furs_on_the_karate_club():
    graph = matrix(nx.karate_club_graph())
    training = furs(graph, 6)
    assert training.tolist() == [33, 0, 32, 1, 5, 27]
    assert furs(graph, 6, among=np.setdiff1d(range(34), training)).tolist() == [2, 25, 4, 29, 3, 31]


@given(st.integers(1, 40), st.floats(0, 1), st.integers(0, 50))
def test_furs_picks_distinct_nodes_up_to_all(n, density, size):
    picks = furs(matrix(nx.gnp_random_graph(n, density, seed=0)), size)
    assert len(set(picks)) == len(picks) == min(n, size)


def test_two_cliques_worked_by_hand():
    rows = normalize(matrix(nx.barbell_graph(4, 0)))
    model = KernelModel(rows[[0, 3, 4, 5, 6]], 5)
    np.testing.assert_allclose(model.eigenvalues, [0.6854, 0.3408, 0.1316, 0.0460], atol=1e-4)
    np.testing.assert_allclose(model.alpha[:, 0], [0.6617, 0.4154, -0.3155, -0.3808, -0.3808], atol=1e-4)
    assert model.bias[0] == pytest.approx(0.0359, abs=1e-4)
    expected = [0.8464, 0.6258, 0.6258, 0.6134, -0.5283, -0.6611, -0.6611, -0.5341]
    np.testing.assert_allclose(model.project(rows)[:, 0], expected, atol=1e-4)


def check_invariants(rows, n_vectors):
    model, kernel = KernelModel(sparse.csr_array(rows), n_vectors), rows @ rows.T
    d, alpha, values = kernel.sum(axis=1), model.alpha, model.eigenvalues
    centring = np.eye(len(d)) - (1 / d) / (1 / d).sum()
    projections = model.project(sparse.csr_array(rows))
    np.testing.assert_allclose(centring @ kernel @ alpha / d[:, None], alpha * values, atol=1e-8)
    np.testing.assert_allclose(alpha.sum(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(projections, values * d[:, None] * alpha, atol=1e-7)
    np.testing.assert_allclose((1 / d) @ projections, 0, atol=1e-8)
    assert ((values > 0) & (values < 1 + 1e-9)).all()
    general = np.sort(np.linalg.eigvals(centring @ kernel / d[:, None]).real)[::-1][:n_vectors]
    np.testing.assert_allclose(values, general[general > 1e-9], atol=1e-7)


@given(st.integers(1, 25), st.floats(0, 1), st.integers(1, 30))
def test_the_invariants_of_the_eigenproblem(n, density, n_vectors):
    rows = (np.random.default_rng(n).random((n, 12)) < density) + np.eye(12)[np.arange(n) % 12]
    check_invariants(normalize(rows), n_vectors)


def test_the_invariants_hold_when_only_some_eigenvectors_are_computed():
    check_invariants(normalize(planted_graph([130] * 4)[0].toarray()), 20)
    check_invariants(normalize(1 - np.eye(510)), 20)


def test_batches_and_the_table_change_nothing(monkeypatch):
    rows = normalize(planted_graph([50] * 3)[0])
    model = KernelModel(rows[:40], 5)
    expected = (rows @ rows[:40].T).toarray() @ model.alpha + model.bias
    monkeypatch.setattr(spectral_model, "_BATCH_CELLS", 200)
    np.testing.assert_allclose(model.project(rows), expected, atol=1e-12)
    monkeypatch.setattr(spectral_model, "_TABLE_CELLS", 0)
    np.testing.assert_allclose(model.project(rows), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([10, 10, 10], 1.6083), ([20, 10], 0.8938), ([10, 10, 7], 1.5347), ([10, 10, 5, 5], 1.8426), ([30], 0), ([], 0)],
)
def test_block_scores(sizes, expected):
    assert spectral_counting.block_score(sizes, 30) == pytest.approx(expected, abs=1e-4)


@given(st.integers(1, 40), st.sampled_from(spectral_counting.THRESHOLDS), st.integers(1, 5))
def test_blocks_agree_with_a_plain_loop(n, threshold, min_size):
    distances = spectral_counting.cosine_distances(np.random.default_rng(n).normal(size=(n, 3)))
    left, expected = list(range(n)), np.full(n, -1)
    while left:
        block = max(([j for j in left if distances[i, j] <= threshold] for i in left), key=len)
        left = [node for node in left if node not in block]
        if len(block) >= min_size:
            expected[block] = expected.max() + 1
    assert (spectral_counting.find_blocks(distances, threshold, min_size) == expected).all()


@pytest.mark.parametrize("k", [2, 3, 5, 9, 14, 20])
def test_it_finds_planted_communities_unaided(k):
    graph, classes = planted_graph([250] * k, random_state=1000 + k)
    model = KernelSpectralClustering().fit(graph)
    assert model.n_clusters_ == k
    assert adjusted_rand_score(classes, model.labels_) >= 0.95
    assert not set(model.training_) & set(model.validation_)


def test_the_published_rule_cuts_up_two_communities():
    assert KernelSpectralClustering(merge_blocks=False).fit(planted_graph([250] * 2)[0]).n_clusters_ > 2


@given(st.integers(2, 6), st.integers(0, 20))
def test_the_angular_fit_agrees_with_a_plain_loop(k, seed):
    training, points = np.random.default_rng(seed).normal(size=(2, 30, 5))
    patterns = [tuple(row[: k - 1] >= 0) for row in training]
    codebook = sorted(dict.fromkeys(patterns), key=patterns.count, reverse=True)[:k]
    groups = np.array([np.argmin([sum((row[: k - 1] >= 0) != word) for word in codebook]) for row in points])
    assert (spectral_counting.decode(training, points, k) == groups).all()

    centres = [points[groups == group, : k - 1].mean(axis=0) for group in set(groups)]
    cosines = normalize(points[:, : k - 1]) @ normalize(centres).T
    best = cosines.argmax(axis=1)
    expected = sum(cosines[best == group, group].mean() for group in set(best)) / k
    assert spectral_counting.angular_fit(groups, points, k)[0] == pytest.approx(expected)


@pytest.mark.parametrize("k", [3, 6, 10])
def test_the_angular_fit_comes_within_one_of_the_planted_number(k):
    """Sign patterns lose what tells two communities apart more often than blocks do."""
    graph, classes = planted_graph([300] * k, random_state=k)
    model = KernelSpectralClustering(count_by="angular fit").fit(graph)
    assert model.n_clusters_ == max(model.scores_, key=model.scores_.get)
    assert abs(model.n_clusters_ - k) <= 1
    assert adjusted_rand_score(classes, model.labels_) >= 0.85


def test_a_block_score_of_ones_own_chooses_the_threshold():
    graph = planted_graph([250] * 2)[0]
    model = KernelSpectralClustering(merge_blocks=False, block_score=lambda sizes, n: sizes.min() / n).fit(graph)
    assert model.n_clusters_ == 2


@pytest.mark.parametrize(("given", "k"), [(None, 11), (12, 12)])
def test_college_football(reference, given, k):
    graph = nx.read_gml(reference / "graphs/football.gml", label="id")
    model = KernelSpectralClustering(given).fit(matrix(graph))
    assert model.n_clusters_ == k
    assert adjusted_rand_score([graph.nodes[node]["value"] for node in sorted(graph)], model.labels_) >= 0.85


def test_new_nodes_project_beside_their_communities():
    graph, classes = planted_graph([250] * 5)
    model = KernelSpectralClustering(5).fit(graph[:1000, :1000])
    points = model.project(graph[:, :1000])
    assert points.shape == (1250, 4)
    placed = (points[1000:] @ spectral_counting.prototypes(model.labels_, points[:1000]).T).argmax(axis=1)
    assert adjusted_rand_score(classes, np.r_[model.labels_, placed]) > 0.95
    with pytest.raises(InputError, match="1000 columns"):
        model.project(graph)


@pytest.mark.parametrize("sizes", [(20,), (3, 3), (200, 300, 400), (3,) * 100, (6,) * 200, (10, 20, 30, 3)])
def test_separate_cliques_are_the_clusters(sizes):
    graph, classes = cliques(*sizes)
    assert adjusted_rand_score(classes, KernelSpectralClustering().fit_predict(graph)) == 1


def test_unreached_nodes_follow_the_graph():
    graph = nx.from_scipy_sparse_array(planted_graph([250] * 4)[0])
    nx.add_path(graph, [0, *range(1000, 1010)])
    graph.add_node(1010)
    model = KernelSpectralClustering().fit(matrix(graph))
    reached = model.model_.reaches(matrix(graph))
    assert (reached[:1000].all(), reached[1002:].any()) == (True, False)
    assert (model.labels_[1000:1010] == model.labels_[0]).all()
    assert model.labels_[1010] == -1


@given(
    st.integers(1, 40),
    st.sampled_from([0, 0.03, 0.1, 0.3, 1]),
    st.sampled_from([None, None, 1, 2, 5]),
    st.booleans(),
    st.sampled_from([1, 8, 5000]),
    st.sampled_from(["blocks", "angular fit"]),
)
def test_any_graph_gets_consecutive_repeatable_labels(n, density, k, merge, max_sample, count_by):
    graph = matrix(nx.gnp_random_graph(n, density, seed=n))
    model = KernelSpectralClustering(k and min(k, n), merge_blocks=merge, count_by=count_by)
    with patch.object(spectral, "MOST_SAMPLE", max_sample):
        scaled, labels = model.fit_predict(4 * graph.toarray()), model.fit_predict(graph)
    assert set(labels) - {-1} == set(range(model.n_clusters_))
    assert model.n_clusters_ <= (k or n)
    assert (labels[graph.sum(axis=1) == 0] == -1).all()
    assert (labels == scaled).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "at least 1"),
        ({"n_clusters": 9}, "Cannot make"),
        ({"sample_share": 15}, "at most 1"),
    ],
)
def test_bad_parameters_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        KernelSpectralClustering(**options).fit(cliques(4, 4)[0])


def test_bad_shapes_are_refused():
    with pytest.raises(InputError, match="square"):
        KernelSpectralClustering().fit(np.ones((3, 4)))
    with pytest.raises(InputError, match="one row a node"):
        KernelSpectralClustering().fit(np.ones((3, 3)), features=np.ones((4, 2)))


def test_scikit_learn_estimator_checks():
    expected = {"check_clustering": "it passes points, and this estimator takes a graph"}
    check_estimator(KernelSpectralClustering(), expected_failed_checks=expected, on_skip=None)
