from collections import Counter, defaultdict
from itertools import combinations
from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust import limits
from webclust.errors import InputError
from webclust.readers.trees import parse_tree
from webclust.records import Tree
from webclust.structure import TreeMiner
from webclust.structure.scopes import Forest


@st.composite
def trees(draw):
    parents, path = [-1], [0]
    for node in range(1, draw(st.integers(1, 8))):
        del path[draw(st.integers(1, len(path))) :]
        parents.append(path[-1])
        path.append(node)
    return Tree("", tuple(draw(st.sampled_from("aabc")) for _ in parents), tuple(parents), ("",) * len(parents))


def every_embedding(tree, max_size, embedded, ordered):
    """Brute force: try each set of nodes, and write down the pattern that it forms."""

    def ancestors(node):
        parent = tree.parents[node]
        return [] if parent < 0 else [parent, *(ancestors(parent) if embedded else [])]

    def shape(node, parent_of):
        branches = [shape(child, parent_of) for child, parent in parent_of.items() if parent == node]
        return tree.labels[node], tuple(branches if ordered else sorted(branches))

    found = defaultdict(list)
    for size in range(1, max_size + 1):
        for nodes in combinations(range(len(tree.labels)), size):
            parent_of = {node: next((up for up in ancestors(node) if up in nodes), None) for node in nodes[1:]}
            if None not in parent_of.values():
                found[shape(nodes[0], parent_of)].append(nodes)
    return found


def nested(pattern, ordered, node=0):
    branches = [nested(pattern, ordered, child) for child, parent in enumerate(pattern.parents) if parent == node]
    return pattern.labels[node], tuple(branches if ordered else sorted(branches))


@pytest.mark.parametrize("embedded", [True, False])
@pytest.mark.parametrize("ordered", [True, False])
@given(
    forest=st.lists(st.tuples(trees(), st.integers(0, 1)), min_size=1, max_size=5),
    unseen=trees(),
    support=st.sampled_from([0, 0.5, 0.75, 1]),
    max_size=st.integers(2, 5),
)
def test_patterns_counts_and_matches_equal_brute_force(embedded, ordered, forest, unseen, support, max_size):
    training, y = map(list, zip(*forest, strict=True))
    truth = [every_embedding(tree, max_size, embedded, ordered) for tree in [*training, unseen]]
    held = Counter((pattern, label) for found, label in zip(truth, y, strict=False) for pattern in found)
    frequent = {pattern for (pattern, label), n in held.items() if n >= ceil(support * y.count(label))}

    miner = TreeMiner(support, embedded=embedded, ordered=ordered, max_size=max_size)
    counts = miner.fit_transform(training, y).toarray().tolist()
    mined = [nested(pattern, ordered) for pattern in miner.patterns_]
    assert sorted(mined) == sorted(frequent)
    assert miner.class_support_.tolist() == [[held[pattern, label] for label in miner.classes_] for pattern in mined]
    expected = [[len({nodes[0] for nodes in found[pattern]}) for pattern in mined] for found in truth]
    assert counts == expected[:-1]
    assert miner.transform([*training, unseen]).toarray().tolist() == expected
    for pattern, lists in zip(mined, miner.find(miner.patterns_, Forest([unseen], embedded=embedded)), strict=True):
        matched = {node for scopes in lists for nodes in scopes.matched() for node in nodes}
        assert matched == {node for nodes in truth[-1][pattern] for node in nodes}


@pytest.mark.parametrize("ordered", [True, False])
def test_zakis_example(zaki, ordered):
    miner = TreeMiner(1.0, ordered=ordered, max_size=9)
    counts = miner.fit_transform(zaki).toarray().T.tolist()
    assert list(miner.get_feature_names_out()) == ["a", "b", "c", "d", "a(b)", "a(d)", "a(b d)"]
    assert counts[4:] == [[1, 1, 2]] * 3  # the third tree has two nodes a, each above a b and a d


@pytest.mark.parametrize(("support", "embedded", "n_patterns"), [(2 / 3, True, 12), (1, False, 5), (2 / 3, False, 10)])
def test_pattern_counts_of_zakis_example(zaki, support, embedded, n_patterns):
    assert len(TreeMiner(support, embedded=embedded, max_size=9).fit(zaki).patterns_) == n_patterns


def test_the_scope_list_of_one_label(zaki):
    forest = Forest(zaki, embedded=True)
    nodes = next(forest.single_nodes()).paths[:, 0]
    first = forest.trees.searchsorted(forest.trees[nodes])
    entries = zip(forest.trees[nodes], nodes - first, forest.ends[nodes] - first, strict=True)
    assert list(entries) == [(0, 0, 3), (1, 1, 3), (2, 0, 7), (2, 4, 7)]


@pytest.mark.parametrize("ordered", [True, False])
def test_repeated_siblings_cost_linear_work(ordered, monkeypatch):
    monkeypatch.setattr(limits, "FREE_SUBTREE_MATCHES", 0)
    monkeypatch.setattr(limits, "SUBTREE_MATCHES_PER_NODE", 7)
    miner = TreeMiner(ordered=ordered, max_size=6).fit([parse_tree(f"<list>{'<item/>' * 2000}</list>")])
    assert str(miner.patterns_[-1]) == "list(item item item item item)"


def test_support_rounds_up_but_not_for_floating_point():
    forest = [parse_tree("<a/>")] * 7 + [parse_tree("<b/>")] * 93
    assert len(TreeMiner(0.07).fit(forest).patterns_) == 2
    assert len(TreeMiner(0.071).fit(forest).patterns_) == 1
    assert len(TreeMiner(0, min_count=8).fit(forest).patterns_) == 1


def test_text_is_no_part_of_a_pattern():
    assert list(TreeMiner().fit([parse_tree("<p>one <b/></p>")]).get_feature_names_out()) == ["b", "p", "p(b)"]


@pytest.mark.parametrize("budget", ["MAX_SUBTREES", "FREE_SUBTREE_MATCHES"])
@pytest.mark.parametrize("ordered", [True, False])
def test_a_search_past_its_budget_names_what_to_change(budget, ordered, monkeypatch):
    monkeypatch.setattr(limits, budget, 500)
    wide = parse_tree(f"<r>{''.join(f'<t{n}/>' for n in range(20))}</r>")
    with pytest.raises(
        InputError, match=rf"Lower max_size \(now 21\), raise min_support .* raise webclust.limits.{budget}"
    ):
        TreeMiner(max_size=21, ordered=ordered).fit([wide])


def test_bad_input_is_explained(zaki):
    with pytest.raises(InputError, match="min_support must be a number from 0 to 1, not 70"):
        TreeMiner(70).fit(zaki)
    with pytest.raises(InputError, match="read_trees"):
        TreeMiner().fit(["<a/>"])
    with pytest.raises(InputError, match="no class"):
        TreeMiner().fit(zaki, ["x", None, "y"])
    with pytest.raises(InputError, match="one class for each"):
        TreeMiner().fit(zaki, ["x"])
