import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

from webclust.errors import InputError
from webclust.readers.trees import parse_tree
from webclust.records import Corpus, Document
from webclust.structure import InnerProductClassifier, StructureVectorizer
from webclust.structure.experiment import deal, draw_feed, tables, thinned, usable, without_codes


def corpus(labels, groups=None):
    return Corpus([parse_tree(f"<t{n}/>", str(n)) for n in range(len(labels))], list(labels), groups)


def test_a_file_stays_on_one_side_and_every_tree_is_tested_once_a_round():
    data = usable(corpus("ab" * 12, [str(n // 2) for n in range(24)]), None, False, 0)
    splits = deal(data, 6, 0)
    assert len(splits) == 6
    assert not any(set(train.groups) & set(test.groups) for train, test in splits)
    assert sorted(tree.id for _, test in splits[:4] for tree in test) == sorted(tree.id for tree in data)


def test_trees_are_dealt_singly_where_a_class_is_one_file():
    assert len(set(usable(corpus("ab" * 4, list("xy" * 4)), None, False, 0).groups)) == 8


def test_small_classes_are_listed_as_skipped_and_roots_are_masked():
    data = usable(corpus([*"aaaabbbbc", None]), None, True, 0)
    assert (data.classes, [entry.id for entry in data.skipped]) == (["a", "b"], ["8", "9"])
    assert {tree.labels[0] for tree in data} == {"root"}
    for few in corpus("aaaabbb"), Corpus(data.items):
        with pytest.raises(InputError, match="Two classes"):
            usable(few, None, False, 0)


def test_rows_are_blank_without_subtrees_and_left_out_without_words():
    data, left_out = corpus("aaaabbbb"), {}
    features = {use: StructureVectorizer.paper(use) for use in ("structure", "content")} | {
        "text": lambda *sides: sides
    }
    [(name, rows, new_rows)] = tables(features, data, data[:2], left_out)
    assert (name, rows.tolist(), new_rows.tolist()) == ("structure", [[0]] * 8, [[0]] * 2)
    assert list(left_out) == ["content", "text"]


def test_markup_leaves_the_words_and_stays_in_the_shape():
    source = '<p>See (p53) <fig id="float">10.1371/journal.g002</fig> at https://x.org now 北京2008奥运</p>'
    tree = parse_tree(source)
    [plain] = without_codes(Corpus([tree]))
    assert plain.text.split() == ["See", "at", "now", "北京奥运"]
    assert (plain.labels, plain.parents) == (tree.labels, tree.parents)


@pytest.mark.parametrize("n_words", [1, 3, 6, 50])
def test_thinning_keeps_so_many_words_in_their_own_nodes(n_words):
    tree = parse_tree("<a><b>one two three</b><c/><d>four five six</d></a>")
    versions = [thinned(Corpus([tree]), n_words, seed)[0] for seed in range(8)]
    for thin in versions:
        assert len(thin.text.split()) == min(n_words, 6)
        assert all(set(kept.split()) <= set(text.split()) for kept, text in zip(thin.texts, tree.texts, strict=True))
        assert (thin.labels, thin.parents) == (tree.labels, tree.parents)
    assert (len(set(versions)) > 1) == (n_words < 6)


def test_a_feed_and_its_control_differ_only_in_their_edits():
    news = Corpus([Document(str(n), f"line{n}") for n in range(160)], list("ab" * 80))
    (train, test), (control, _) = (draw_feed(news, 2, strength, 0) for strength in (1, 0))
    assert (len(train), len(test)) == (60, 20)
    assert len({word for tree in [*train, *test] for word in tree.text.split()}) == 160
    assert [tree.text for tree in train] == [tree.text for tree in control]
    assert [len(set(zip(side.labels, (tree.labels for tree in side), strict=True))) for side in (train, control)] == [
        2,
        4,
    ]
    with pytest.raises(InputError, match="120 documents in each"):
        draw_feed(news, 3, 1, 0)


def test_the_inner_product_finds_the_nearest_neighbour():
    random = np.random.default_rng(0)
    rows, classes = sparse.csr_matrix(random.random((80, 6))), random.integers(0, 3, 50)
    models = InnerProductClassifier(), KNeighborsClassifier(1, metric="cosine")
    ours, peers = (model.fit(rows[:50], classes).predict(rows[50:]).tolist() for model in models)
    assert ours == peers


def test_equally_similar_rows_vote_and_a_blank_row_gets_the_largest_class():
    model = InnerProductClassifier().fit([[1, 0], [2, 0], [3, 0], [0, 1], [0, 1]], list("baabb"))
    assert model.predict([[5, 0], [0, 0]]).tolist() == ["a", "b"]
