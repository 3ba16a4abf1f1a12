from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from webclust.errors import InputError
from webclust.evaluation import majority_precision, score
from webclust.evaluation.metrics import METRICS

CLASSES, CLUSTERS = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 1]
labelings = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=25)


def test_worked_example():
    expected = {"F": 0.6889, "purity": 0.6667, "entropy": 0.6309, "NMI": 0.3863, "ARI": 0.0367}
    expected |= {"pair F1": 0.3636, "B-cubed": 0.6667}
    assert score(CLASSES, CLUSTERS, list(expected)) == pytest.approx(expected, abs=5e-5)
    assert majority_precision(CLASSES, [[0, 1], [2, 3, 4, 5]]) == pytest.approx(2 / 3)


@given(labelings)
def test_measures_match_scikit_learn_and_brute_force(items):
    classes, clusters = np.array(items).T
    found = score(classes, clusters, list(METRICS))
    assert found["ARI"] == pytest.approx(peer.adjusted_rand_score(classes, clusters))
    assert found["NMI"] == pytest.approx(peer.normalized_mutual_info_score(classes, clusters), abs=1e-9)
    best = {
        i: max(2 * sum((classes == i) & (clusters == j)) / (sum(classes == i) + sum(clusters == j)) for j in clusters)
        for i in set(classes)
    }
    assert found["F"] == pytest.approx(np.mean([best[i] for i in classes]))
    shared = [(a[0] == b[0]) + (a[1] == b[1]) for a, b in combinations(items, 2)]
    assert found["pair F1"] == pytest.approx(2 * shared.count(2) / sum(shared) if any(shared) else 1)


def test_unclustered_items_are_singletons_and_unlabelled_ones_are_not_scored():
    messy = score(["a", "a", None, "b", "b", np.nan], [0, 0, 0, -1, -1, 1], list(METRICS))
    assert messy == pytest.approx(score(["a", "a", "b", "b"], [0, 0, 1, 2], list(METRICS)))
    with pytest.raises(InputError, match="No item has a class"):
        score([None], [0])
