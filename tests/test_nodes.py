import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from webclust.nodes import Node, disjoint, from_ids, grow

# A path of choices for each item. -1 leaves it out from there on.
PATHS = st.lists(st.lists(st.integers(-1, 2), min_size=3, max_size=3), min_size=1, max_size=25)


def nested(paths):
    return [
        np.array([-1 if -1 in path[:depth] else int("".join(map(str, [1, *path[:depth]]))) for path in paths])
        for depth in (1, 2, 3)
    ]


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels.tolist()) - {-1}}


@given(PATHS)
def test_a_tree_holds_every_group_once_and_survives_its_table(paths):
    levels = nested(paths)
    root = grow(levels)
    found = [frozenset(node.members) for node in root.walk()]
    assert len(found) == len(set(found)) == len({node.id for node in root.walk()})
    assert set(found) == set().union(*map(groups, levels))
    assert from_ids(root.levels()) == root


@given(PATHS, st.integers(0, 2))
def test_the_suggested_level_is_numbered_from_the_largest(paths, level):
    ids = grow(nested(paths), level).levels()
    labels = ids[min(level, len(ids) - 1)]
    sizes = np.bincount(labels[labels >= 0]).tolist()
    assert sizes == sorted(sizes, reverse=True)
    assert all(sizes)


def test_an_item_goes_to_the_first_cluster_that_holds_it():
    cats = Node(0, "cats", (0, 1, 2), (Node(1, "lions", (0, 1)), Node(2, "tigers", (1, 2))))
    root = disjoint([cats, Node(3, "cars", (2, 3)), Node(4, "both", (0, 3))], 5)
    found = {node.name: node.members for node in root.walk()}
    assert found == {"cats": (0, 1, 2), "lions": (0, 1), "tigers": (2,), "cars": (3,)}
    assert root.levels()[0].tolist() == [0, 0, 0, 1, -1]
    assert disjoint([], 2).levels().tolist() == [[-1, -1]]
