from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.weighting import cluto_matrices, published_differences
from webclust.clustering import DirectClustering, direct
from webclust.errors import InputError
from webclust.evaluation import f_measure


def i2(rows, labels):
    rows, labels = normalize(rows), np.array(labels)
    return sum(np.linalg.norm(rows[labels == cluster].sum(axis=0)) for cluster in set(labels))


@parametrize_with_checks([DirectClustering(3, n_trials=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_worked_example():
    rows = np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [0, 1]])
    model = DirectClustering(2, random_state=0).fit(rows)
    assert model.labels_[0] == model.labels_[1] != model.labels_[2] == model.labels_[3]
    assert (model.criterion_, i2(rows, [0, 1, 1, 1])) == pytest.approx((3.7947, 3.7785), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_small_cases_reach_the_brute_force_optimum(seed):
    rows = np.random.default_rng(seed).random((7, 4)) ** 3
    best = max(i2(rows, (0, *labels)) for labels in product(range(2), repeat=6))
    assert DirectClustering(2, n_trials=30, random_state=0).fit(rows).criterion_ == pytest.approx(best, abs=1e-4)


@given(st.integers(0, 1000), st.integers(1, 19))
def test_no_single_move_improves_the_result(seed, k):
    rows = np.random.default_rng(seed).random((20, 6)) ** 4
    model = DirectClustering(k, n_trials=1, max_iter=100, random_state=seed).fit(rows)
    assert len(set(model.labels_)) == k
    assert model.criterion_ == pytest.approx(i2(rows, model.labels_), abs=1e-3)
    for cluster in range(k):
        assert i2(rows, np.where(np.arange(20) == seed % 20, cluster, model.labels_)) < model.criterion_ + 1e-3


def test_the_idf_column_model_is_idf():
    counts = np.random.default_rng(0).poisson(0.5, (40, 15)).astype(float)
    inside = DirectClustering(4, column_model="idf", random_state=0).fit_predict(sparse.csr_array(counts))
    outside = DirectClustering(4, random_state=0).fit_predict(counts * np.log2(40 / (counts > 0).sum(axis=0)))
    assert list(inside) == list(outside)


def test_the_number_of_cores_does_not_matter(monkeypatch):
    rows = np.random.default_rng(0).random((300, 90))  # enough for threads
    results = []
    for cores in (1, 4):
        monkeypatch.setattr(direct, "cpu_count", lambda cores=cores: cores)
        results.append(list(DirectClustering(9, random_state=1).fit_predict(rows)))
    assert results[0] == results[1]


def test_empty_rows_are_in_no_cluster():
    assert list(DirectClustering(2).fit_predict(np.zeros((3, 2)))) == [-1, -1, -1]
    assert list(DirectClustering(2).fit_predict([[0, 0], [1, 2], [0, 0]])) == [-1, 0, -1]
    with pytest.raises(InputError, match="n_clusters=4"):
        DirectClustering(4).fit(np.eye(3))


def test_it_matches_cluto(reference):
    scores = [
        f_measure(classes, DirectClustering(len(set(classes)), column_model="idf", random_state=seed).fit_predict(rows))
        for rows, classes in cluto_matrices().values()
        for seed in range(5)
    ]
    assert np.mean(scores) >= 0.57
    assert np.mean(published_differences()) <= 0.02
