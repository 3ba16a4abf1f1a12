import numpy as np
import pandas as pd
import pytest

from webclust.errors import InputError
from webclust.phrases.experiment import at_equal_coverage, largest_groups, measure, result_lists, shared_between
from webclust.records import Corpus, Document


def corpus(texts, **known):
    return Corpus([Document(str(number), text=text) for number, text in enumerate(texts)], **known)


def curves(**points):
    rows = [(method, "q", 0, *point) for method, curve in points.items() for point in curve]
    return pd.DataFrame(rows, columns=["method", "query", "seed", "coverage", "precision"])


def test_latin_queries_match_whole_words_and_chinese_ones_anywhere():
    data = corpus(["A Star"] * 10 + ["start"] * 10 + ["在北京的star"] * 12 + ["rare"] * 9)
    lists = result_lists(data, ["star", "北京", "rare", "", "("], max_results=20)
    assert {query: len(hits) for query, hits in lists.items()} == {"star": 20, "北京": 12}
    assert shared_between(list(lists.values())) == pytest.approx((10 / 20 + 10 / 12) / 2)


def test_own_queries_come_first_and_with_no_hits_the_items_are_dealt():
    assert list(result_lists(corpus(["x"] * 25, groups=["b"] * 10 + ["a"] * 10 + [None] * 5), ["x"])) == ["b", "a"]
    hands = result_lists(corpus(["x"] * 250), ["y"])
    assert sorted(int(item.id) for hand in hands.values() for item in hand) == list(range(250))
    with pytest.raises(InputError, match="only one result"):
        result_lists(corpus(["x"]), ["x"])


def test_marks_by_hand():
    results = corpus(["x"] * 6, labels=["a", "a", "b", "b", None, "b"])
    marks = measure(results, [[0, 1, 2], [2, 3, 4]])
    assert (marks["precision"], marks["coverage"]) == (4 / 5, 5 / 6)
    assert marks["pair F1"] == pytest.approx(2 * 1 / (3 + 4))  # result 2 goes to the first folder
    assert [group.tolist() for group in largest_groups(np.array([0, 1, -1, 1, -1, -1]))] == [[1, 3], [0]]


def test_curves_are_read_only_where_both_reach():
    runs = curves(low=[(0.2, 0.9), (0.8, 0.3), (0.8, 0.0)], high=[(0.6, 0.7), (1, 0.3)], dot=[(0.3, 1)], far=[(0.9, 1)])
    assert at_equal_coverage(runs, "precision", "high", "low").to_numpy() == pytest.approx(np.array([[0.6, 0.4]]))
    assert at_equal_coverage(runs, "precision", "dot", "low").to_numpy() == pytest.approx(np.array([[1, 0.8]]))
    assert at_equal_coverage(runs, "precision", "far", "low").empty


def test_merging_less_along_the_same_curve_gains_nothing():
    runs = curves(early=[(x, 1 - x) for x in (0.1, 0.4)], late=[(x, 1 - x) for x in (0.3, 0.5, 0.9)])
    ((first, second),) = at_equal_coverage(runs, "precision", "early", "late").to_numpy()
    assert first == pytest.approx(second)
