from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score

from webclust.clustering.groups import cohesion, scaled_to_chance
from webclust.clustering.labels import fit_to_own, join_clusters
from webclust.clustering.levels import find_levels
from webclust.clustering.matrices import unit_rows
from webclust.clustering.potts import agreed_partition
from webclust.errors import InputError
from webclust.evaluation import f_measure


def planted(topics, own=0.5, n_words=24, seed=0):
    """Generated TF-IDF rows: a share of words from the 20 of the row's topic, and the rest by Zipf's law."""
    random, topics = np.random.default_rng(seed), np.asarray(topics)
    shape, chances = (len(topics), n_words), 1 / np.arange(20, 4020)
    common = random.choice(4000, shape, p=chances / chances.sum())
    words = np.where(random.random(shape) < own, 4000 + 20 * topics[:, None] + random.integers(20, size=shape), common)
    counts = sparse.csr_array((np.ones(words.size), (np.arange(words.size) // n_words, words.ravel())))
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def assert_nested(levels):
    for coarse, fine in pairwise(levels):
        assert fine.max() > coarse.max()
        assert all(len(set(coarse[fine == n])) == 1 and coarse[fine == n][0] >= 0 for n in range(fine.max() + 1))


@pytest.mark.parametrize(("n_topics", "size"), [(2, 20), (5, 60), (13, 20), (150, 10), (120, 25)])
def test_planted_topics_are_the_suggested_level(n_topics, size):
    topics = np.arange(n_topics * size) % n_topics
    levels, suggested = find_levels(planted(topics))
    assert f_measure(topics, levels[suggested]) > 0.95
    assert suggested == 0, "unrelated topics get no parents"
    assert_nested(levels)


def test_topics_within_topics_are_both_levels():
    fine = np.arange(720) % 24
    parts = [planted(fine // 6, 1), 0.7 * planted(fine, 0.7, seed=1)]
    levels, _ = find_levels(sparse.hstack(parts))
    assert max(adjusted_rand_score(fine // 6, level) for level in levels) > 0.95
    assert max(adjusted_rand_score(fine, level) for level in levels) > 0.9


def test_related_topics_get_a_parent_and_the_others_stay_alone():
    topics = np.arange(960) % 24
    families = np.where(topics < 16, topics // 4, topics)
    levels, suggested = find_levels(sparse.hstack([0.6 * planted(families, 1), planted(topics, 0.8, seed=1)]), 24)
    assert adjusted_rand_score(topics, levels[suggested]) > 0.95
    assert adjusted_rand_score(families, levels[0]) > 0.95


def test_many_close_topics_are_suggested_over_their_few_domains():
    topics = np.arange(2000) % 100
    rows = sparse.hstack([planted(topics // 20, 1), planted(topics, 1, seed=1)])
    levels, suggested = find_levels(rows)
    assert f_measure(topics, levels[suggested]) > 0.9
    assert adjusted_rand_score(topics // 20, levels[0]) > 0.9


def test_a_small_topic_is_a_cluster_beyond_the_sample_too():
    topics = np.r_[np.arange(4000) % 4, [4] * 12]
    levels, suggested = find_levels(planted(topics))
    assert np.flatnonzero(levels[suggested] == levels[suggested][-1]).tolist() == list(range(4000, 4012))


@pytest.mark.parametrize("seed", range(3))
def test_random_rows_are_in_no_cluster_and_hide_no_topic(seed):
    levels, suggested = find_levels(planted([0] * 1225, own=np.repeat([0, 0.5], [1200, 25])[:, None], seed=seed))
    assert (levels[0][:1200] >= 0).mean() < 0.2
    assert len(set(levels[suggested][1200:])) == 1
    assert levels[suggested][-1] >= 0


@pytest.mark.parametrize("k", [1, 2, 4, 7, 60])
def test_a_given_count_is_a_level_and_mixes_no_topics(k):
    topics = np.arange(80) % 4
    levels, suggested = find_levels(planted(topics, 0.7), k)
    assert set(levels[suggested]) - {-1} == set(range(k))
    assert (
        len({pair for pair in zip(topics, levels[suggested], strict=True) if pair[1] >= 0}) <= max(k, 4) + (k > 4) * 4
    )
    assert_nested(levels)


@settings(max_examples=60)
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=25), elements=st.sampled_from([0, 0, 1, 3])),
    st.none() | st.integers(1, 5),
)
def test_any_rows_in_any_order(counts, k):
    rows = unit_rows(counts).toarray().round(9)
    if k and k > len(np.unique(rows[rows.any(axis=1)], axis=0)):
        with pytest.raises(InputError, match="Cannot make"):
            find_levels(rows, k)
        return
    levels, suggested = find_levels(rows, k)
    assert set(levels[suggested]) - {-1} == set(range(k or levels[suggested].max() + 1))
    assert (levels[0][~rows.any(axis=1)] == -1).all()
    assert len(np.unique(np.c_[rows, np.transpose(levels)], axis=0)) == len(np.unique(rows, axis=0))
    assert np.array_equal(np.array(levels)[:, ::-1], find_levels(rows[::-1], k)[0])


def test_another_processors_rounding_changes_nothing():
    rows = planted(np.arange(600) % 12, own=0.15).astype(np.float32)
    nudged = rows.copy()
    nudged.data[::2] = np.nextafter(rows.data[::2], np.float32(2))
    assert np.array_equal(find_levels(rows)[0], find_levels(nudged)[0])


def partitions(n):
    return [[0]] if n == 1 else [[*head, last] for head in partitions(n - 1) for last in range(max(head) + 2)]


def test_the_partition_is_nearly_always_the_best_of_all():
    random, together, n_best = np.random.default_rng(0), np.array([np.equal.outer(p, p) for p in partitions(7)]), 0
    for _ in range(40):
        upper = np.triu(random.normal(size=(7, 7)), 1)
        labels = agreed_partition(upper + upper.T, 8, random)[0]
        n_best += upper[np.equal.outer(labels, labels)].sum() > (together * upper).sum(axis=(1, 2)).max() - 1e-5
    assert n_best >= 34


def test_sums_over_pairs_match_loops():
    rows, labels = unit_rows(np.random.default_rng(0).random((12, 5))), np.array([0] * 6 + [1] * 4 + [2, -1])
    dense = rows.toarray()
    rests = [dense[labels == labels[n]].sum(axis=0) - dense[n] for n in range(10)]
    expected = [row @ rest / np.linalg.norm(rest) for row, rest in zip(dense, rests, strict=False)]
    assert fit_to_own(rows, labels) == pytest.approx([*expected, 0, 0])
    cosines = dense @ dense.T
    means = [cosines[np.triu_indices(n, 1)].mean() for n in (6, 12)]
    assert cohesion(scaled_to_chance(rows, 0), labels)[0] == pytest.approx(means[0] / means[1], rel=1e-4)


def test_clusters_are_joined_with_their_own_topic():
    topics = np.arange(360) % 6
    assert adjusted_rand_score(topics, join_clusters(unit_rows(planted(topics)), np.arange(360) % 60, 6)) == 1
