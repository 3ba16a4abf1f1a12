import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph

from webclust.clustering import neighbours
from webclust.clustering.neighbours import neighbour_graph
from webclust.errors import InputError


def share_found(graph, rows, k):
    """How many of the links that brute force makes, or links as strong, the graph has."""
    cosines = cosine_similarity(rows)
    np.fill_diagonal(cosines, 0)
    return (np.sort(graph.toarray())[:, -k:] >= np.sort(cosines)[:, [-k]] - 1e-5).mean()


def test_small_matrices_agree_with_scikit_learn():
    rows = sparse.random_array((300, 60), density=0.2, rng=0, format="csr")
    chosen = kneighbors_graph(rows, 7, metric="cosine").toarray()
    expected = np.maximum(chosen, chosen.T) * cosine_similarity(rows)
    np.testing.assert_allclose(neighbour_graph(rows, 7).toarray(), expected, atol=1e-6)


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(-2, 3)), st.integers(1, 15)
)
def test_links_are_the_best_positive_cosines(rows, k):
    graph, cosines = neighbour_graph(rows, k).toarray(), cosine_similarity(rows).clip(0)
    np.fill_diagonal(cosines, 0)
    assert (graph == graph.T).all()
    np.testing.assert_allclose(graph[graph > 0], cosines[graph > 0], atol=1e-6)
    np.testing.assert_allclose(np.sort(graph)[:, -k:], np.sort(cosines)[:, -k:], atol=1e-6)


def test_the_approximate_search_finds_nearly_all_neighbours_of_real_pages(reference, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    monkeypatch.setattr(neighbours, "_VISITS_PER_ENTRY", 10)  # as little of the index as a far larger corpus sees
    rows = TfidfTransformer().fit_transform(sparse.load_npz(reference / "cluto/k1a.npz"))
    assert share_found(neighbour_graph(rows, 10), rows, 10) > 0.95


def test_the_approximate_search_handles_dense_rows_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    rows = make_blobs(2000, 20, centers=10, random_state=0)[0]
    graph = neighbour_graph(rows, 10)
    assert share_found(graph, rows, 10) > 0.95
    monkeypatch.setattr(neighbours, "cpu_count", lambda: 3)
    assert (neighbour_graph(rows, 10) != graph).nnz == 0


def test_identical_rows_stay_sparse():
    graph = neighbour_graph(np.ones((6000, 2)), 5)
    assert np.diff(graph.indptr).min() >= 5
    assert graph.nnz <= 2 * 5 * 6000


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        neighbour_graph(np.eye(3), 0)
    with pytest.raises(ValueError, match="NaN"):
        neighbour_graph(np.full((3, 3), np.nan), 1)
