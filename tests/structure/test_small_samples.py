"""With few trees and unequal classes, the default classifier must do no worse than guessing the larger."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from webclust import load_corpus
from webclust.records import Tree
from webclust.structure import RoughSetClassifier, StructureVectorizer


def random_tree(random, mark=()):
    parents, path = [-1], [0]
    for node in range(1, random.integers(5, 20)):
        del path[random.integers(1, len(path) + 1) :]
        parents.append(path[-1])
        path.append(node)
    labels = ("root", *random.choice(list("abcdefgh"), len(parents) - 1).tolist(), *mark)
    return Tree("", labels, (*parents, *[0] * len(mark)), ("",) * len(labels))


def mean_accuracy(common, rare, n_trees, draws=8):
    """Train on `n_trees` and test on 100, a fifth of each from the rare class."""
    scores = []
    for random in map(np.random.default_rng, range(draws)):
        first, second = ([pool[i] for i in random.permutation(len(pool))] for pool in (common, rare))
        few = n_trees // 5
        model = make_pipeline(StructureVectorizer("structure"), RoughSetClassifier())
        model.fit(first[: 4 * few] + second[:few], [0] * 4 * few + [1] * few)
        scores.append(model.score(first[-80:] + second[-20:], [0] * 80 + [1] * 20))
    return np.mean(scores)


def generated(mark=()):
    random = np.random.default_rng(0)
    return [random_tree(random) for _ in range(200)], [random_tree(random, mark) for _ in range(100)]


@pytest.mark.parametrize("n_trees", [10, 20, 30])
def test_noise_scores_what_guessing_does(n_trees):
    assert mean_accuracy(*generated(), n_trees) >= 0.79


@pytest.mark.parametrize("n_trees", [20, 30])
def test_a_mark_amid_the_noise_is_still_learned(n_trees):
    assert mean_accuracy(*generated(["mark"]), n_trees) >= 0.97


def test_two_trees_are_enough_where_the_schemas_differ():
    book, paper = (Tree("", ("work", tag), (-1, 0), ("", "")) for tag in ("isbn", "journal"))
    assert mean_accuracy([book] * 90, [paper] * 30, 10, draws=1) == 1


@pytest.mark.parametrize("n_trees", [10, 20, 30])
def test_browsing_logs_score_what_guessing_does(reference, n_trees):
    logs = load_corpus("cslogs")
    rare, common = sorted((logs.keep_classes([name]).items for name in logs.classes), key=len)
    assert mean_accuracy(common, rare, n_trees) >= 0.79


def test_cuts_that_pay_by_luck_do_not_decide_alone():
    random, classes = np.random.default_rng(0), np.arange(530) % 5 == 0
    tables = [random.normal(size=(530, 1000)) for _ in range(4)]
    scores = [RoughSetClassifier().fit(rows[:30], classes[:30]).score(rows[30:], classes[30:]) for rows in tables]
    assert np.mean(scores) >= 0.79
