from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.io import arff
from scipy.stats import entropy
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from webclust.errors import InputError
from webclust.structure import RoughSetClassifier

COLUMNS = ["diploma", "experience", "French", "reference"]
HIRING = pd.DataFrame(
    map(
        str.split,
        [
            "MBA Medium Yes Excellent Accept",
            "MBA Low Yes Neutral Reject",
            "MCE Low Yes Good Reject",
            "MSc High Yes Neutral Accept",
            "MSc Medium Yes Neutral Reject",
            "MSc High Yes Excellent Accept",
            "MBA High No Good Accept",
            "MCE Low No Excellent Reject",
        ],
    ),
    columns=[*COLUMNS, "decision"],
)


CODER = OrdinalEncoder().fit(HIRING[COLUMNS])


def hiring(**changes):
    model = RoughSetClassifier.paper(discretisation="none", **changes)
    return model.fit(CODER.transform(HIRING[COLUMNS]), HIRING.decision)


def in_words(thing):
    """The hiring table's intervals as the categories that they stand for."""
    text = str(thing)
    for name, values in zip(COLUMNS, CODER.categories_, strict=True):
        for interval, value in zip([f"{name} < 0.5", f"0.5 ≤ {name} < 1.5", f"{name} ≥ 1.5"], values, strict=False):
            text = text.replace(interval, f"{name} = {value}")
    return text


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(2, 14)), draw(st.integers(1, 4))
    X = draw(arrays(float, (rows, columns), elements=st.integers(-2, 3), fill=st.nothing()))
    return X, draw(arrays(int, rows, elements=st.integers(0, 2), fill=st.nothing()))


def greedy_cover(sets):
    """Johnson's algorithm on sets that are written out, and then pruning."""
    sets = remaining = [members for members in sets if members]
    taken = []
    while remaining:
        taken.append(max(sorted(set().union(*remaining)), key=lambda item: sum(item in s for s in remaining)))
        remaining = [members for members in remaining if taken[-1] not in members]
    for item in list(taken):
        if all(members & set(taken) - {item} for members in sets):
            taken.remove(item)
    return sorted(taken)


def mixed_pairs(X, y):
    return [(X[i], X[j]) for i, j in combinations(range(len(y)), 2) if y[i] != y[j]]


@parametrize_with_checks([RoughSetClassifier(n_reducts=200), RoughSetClassifier.paper()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_boolean_reasoning_worked_example():
    X = [(0.8, 2), (1, 0.5), (1.3, 3), (1.4, 1), (1.4, 2), (1.6, 3), (1.3, 1)]
    a, b = RoughSetClassifier.paper().fit(X, [1, 0, 0, 1, 0, 1, 1]).cuts_
    assert (a.tolist(), b.tolist()) == (pytest.approx([1.15, 1.5]), [1.5])


@given(tables())
def test_boolean_reasoning_equals_johnson_on_all_pairs(table):
    X, y = table
    values = [np.unique(column) for column in X.T]
    cuts = [(a, cut) for a, column in enumerate(values) for cut in (column[:-1] + column[1:]) / 2]
    expected = greedy_cover(
        [{(a, cut) for a, cut in cuts if (u[a] < cut) != (v[a] < cut)} for u, v in mixed_pairs(X, y)]
    )
    found = RoughSetClassifier.paper().fit(sparse.csr_array(X), y).cuts_
    assert [(a, cut) for a, column in enumerate(found) for cut in column] == expected


@pytest.mark.parametrize(
    ("method", "classes", "cuts"), [("mdl", "AAABBB", [3.5]), ("mdl", "AABABB", []), ("auto", "AABABB", [2.5])]
)
def test_mdl_worked_example(method, classes, cuts):
    model = RoughSetClassifier(discretisation=method).fit(np.arange(1, 7)[:, None], list(classes))
    assert model.cuts_[0].tolist() == cuts


def textbook_mdl(x, y):
    def describe(part):
        return len(part), entropy(np.bincount(part), base=2), len(set(part))

    def remainder(cut):
        return round(sum(n * h for n, h, _ in map(describe, (y[x < cut], y[x > cut]))) / len(y), 9)

    values = np.unique(x)
    if len(values) < 2:
        return []
    cut = min((values[:-1] + values[1:]) / 2, key=remainder)
    (n, h, c), (_, h1, c1), (_, h2, c2) = map(describe, (y, y[x < cut], y[x > cut]))
    if h - remainder(cut) <= (np.log2(n - 1) + np.log2(3**c - 2) - (c * h - c1 * h1 - c2 * h2)) / n:
        return []
    return [*textbook_mdl(x[x < cut], y[x < cut]), cut, *textbook_mdl(x[x > cut], y[x > cut])]


@pytest.mark.parametrize("seed", range(8))
def test_mdl_equals_the_textbook_recursion(seed):
    random = np.random.default_rng(seed)
    y = random.integers(0, 4, 80)
    x = np.round(y - 1 + random.normal(0, 0.15 * (seed + 1), 80), 1)
    assert RoughSetClassifier(discretisation="mdl").fit(x[:, None], y).cuts_[0] == pytest.approx(textbook_mdl(x, y))


def test_reducts_rules_and_votes_worked_example():
    assert set(hiring(reducts="full").reducts_) == {(0, 1)}
    model = hiring()
    assert sorted(map(in_words, model.rules(COLUMNS))) == [
        "if diploma = MBA and experience = Medium then Accept (1)",
        "if diploma = MCE then Reject (2)",
        "if diploma = MSc and experience = Medium then Reject (1)",
        "if experience = High then Accept (3)",
        "if experience = Low then Reject (3)",
    ]
    new = CODER.transform(pd.DataFrame([["MCE", "High", "Yes", "Good"]], columns=COLUMNS))
    assert model.predict_proba(new)[0] == pytest.approx([0.6, 0.4])
    assert in_words(model.explain(new, COLUMNS)[0]).splitlines() == [
        "Accept, with certainty 0.60; rules fired: 2",
        "  if experience = High then Accept (3)",
        "  if diploma = MCE then Reject (2)",
    ]


def test_the_fallback_is_used_and_reported():
    model = RoughSetClassifier.paper(reducts="full").fit([[0, 0], [0, 1], [1, 0]], list("abb"))
    assert str(model.explain([[1, 1]])[0]) == "b, the fallback: no rule fired"
    assert RoughSetClassifier().fit([[1], [1], [1]], list("abb")).predict([[2]]) == ["b"]


def test_conditions_print_readably():
    years = RoughSetClassifier.paper().fit([[1999], [2000], [2001]], list("aba"))
    assert ("1999.5 ≤ year < 2000.5",) in [rule.conditions for rule in years.rules(["year"])]
    words = RoughSetClassifier.paper(discretisation="presence").fit([[0], [0.2], [0.4]], list("abb"))
    assert list(map(str, words.rules(["we"]))) == ["if we > 0 then b (2)", "if we = 0 then a (1)"]


@given(tables())
def test_reducts_equal_johnson_on_all_pairs(table):
    X, y = table
    full = greedy_cover([set(np.flatnonzero(u != v)) for u, v in mixed_pairs(X, y)])
    assert set(RoughSetClassifier.paper(discretisation="none", reducts="full").fit(X, y).reducts_) == {tuple(full)} - {
        ()
    }
    own = [greedy_cover([set(np.flatnonzero(u != v)) for v in X[y != label]]) for u, label in zip(X, y, strict=True)]
    rules = {(tuple(reduct), tuple(u[reduct])) for u, reduct in zip(X, own, strict=True) if reduct}
    expected = [
        (reduct, [((X[y == c][:, reduct] == v).all(axis=1)).sum() for c in np.unique(y)]) for reduct, v in rules
    ]
    model = RoughSetClassifier.paper(discretisation="none").fit(X, y)
    assert sorted(zip(model.reducts_, model.support_.tolist(), strict=True)) == sorted(expected)


@given(tables(), st.sampled_from(["auto", "mdl", "boolean", "presence", "none"]))
def test_sparse_equals_dense_and_rows_are_judged_alone(table, discretisation):
    X, y = table
    model = RoughSetClassifier(discretisation=discretisation, n_reducts=20)
    certainty = model.fit(X, y).predict_proba(X)
    assert certainty.sum(axis=1) == pytest.approx(1)
    assert model.fit(sparse.coo_array(X), y).predict_proba(X[::-1]) == pytest.approx(certainty[::-1])


def test_rows_are_judged_the_same_in_any_batch(monkeypatch):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 5)), random.integers(0, 3, 300)
    whole = RoughSetClassifier(n_reducts=100).fit(X, y).predict_proba(X)
    monkeypatch.setattr("webclust.structure.rough_sets._CELLS_AT_ONCE", 1)
    assert RoughSetClassifier(n_reducts=100).fit(X, y).predict_proba(X) == pytest.approx(whole)


def test_a_table_of_too_many_intervals_is_refused():
    with pytest.raises(InputError, match="intervals are too many"):
        RoughSetClassifier(discretisation="none").fit(np.arange(100_000)[:, None], np.arange(100_000) % 2)


def uci(reference, name):
    table = pd.DataFrame(arff.loadarff(reference / "uci" / f"{name}.arff")[0]).drop(columns="animal", errors="ignore")
    codes = np.column_stack([pd.factorize(values)[0] for _, values in table.items()])
    return codes[:, :-1], codes[:, -1], list(table.columns)


def discerns(X, y, columns):
    keys = X[:, list(columns)] @ 13 ** np.arange(len(columns))
    return len(np.unique(keys)) == len(np.unique(keys * 7 + y))


def test_zoos_reduct_is_among_the_33(reference):
    X, y, names = uci(reference, "zoo")
    subsets = np.arange(2**16)
    enough = np.ones(2**16, dtype=bool)
    for differing in {int((u != v) @ 2 ** np.arange(16)) for u, v in mixed_pairs(X, y)}:
        enough &= subsets & differing > 0
    members = ((subset, tuple(a for a in range(16) if subset >> a & 1)) for subset in np.flatnonzero(enough))
    reducts = {columns for subset, columns in members if not any(enough[subset ^ 1 << a] for a in columns)}
    assert (len(reducts), min(map(len, reducts))) == (33, 5)
    assert {names[a] for a in set.intersection(*map(set, reducts))} == {"aquatic", "legs"}
    assert RoughSetClassifier.paper(discretisation="none", reducts="full").fit(X, y).reducts_[0] in reducts


@pytest.mark.parametrize("name", ["zoo", "mushroom"])
def test_every_reduct_discerns_all_and_is_minimal(reference, name):
    X, y, _ = uci(reference, name)
    [full] = set(RoughSetClassifier.paper(discretisation="none", reducts="full").fit(X, y).reducts_)
    assert discerns(X, y, full)
    assert not any(discerns(X, y, fewer) for fewer in combinations(full, len(full) - 1))

    randomised = RoughSetClassifier(discretisation="none", max_conditions=None, n_reducts=300)
    for model in RoughSetClassifier.paper(discretisation="none"), randomised:
        for rule, support in zip(model.fit(X, y).rules(), model.support_, strict=True):
            met = np.array([meets(X, condition) for condition in rule.conditions])
            assert np.bincount(y[met.all(axis=0)], minlength=len(support)).tolist() == support.tolist()
            assert np.count_nonzero(support) == 1
            assert all(len(np.unique(y[np.delete(met, i, axis=0).all(axis=0)])) > 1 for i in range(len(met)))
    assert RoughSetClassifier.paper(discretisation="none").fit(X, y).score(X, y) == 1


def meets(X, condition):
    """Read a printed condition back."""
    match condition.split():
        case [name, "<", high]:
            low = "-inf"
        case [name, "≥", low]:
            high = "inf"
        case [low, "≤", name, "<", high]:
            pass
    return (float(low) <= X[:, int(name[1:])]) & (X[:, int(name[1:])] < float(high))
