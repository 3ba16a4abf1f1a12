import pickle
from math import log

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from webclust.errors import InputError
from webclust.readers import read_trees
from webclust.readers.trees import parse_tree
from webclust.structure import RoughSetClassifier, StructureVectorizer
from webclust.structure.formulas import position_weights

JOURNAL = parse_tree(
    "<Journal><Name>xml</Name><Vol/><Articles><Title>xml xml</Title><Author/><Abstract>tree</Abstract></Articles>"
    "</Journal>"
)
FOUR = [
    JOURNAL,
    parse_tree("<Journal><Name>xml</Name><Articles><Title/><Abstract/></Articles></Journal>"),
    *[parse_tree("<Journal><Name/></Journal>")] * 2,
]
NOTES = [
    parse_tree(f"<note><to>{name}</to><body>lunch <b>today</b></body></note>") for name in ("Ann", "Bo", "Cy", "Di")
]
BILLS = [parse_tree(f"<note><sum>{n}</sum><body>pay today</body></note>") for n in range(4)]
KINDS = ["note"] * 4 + ["bill"] * 4


def first_row(vectorizer, trees, y=None):
    row = vectorizer.fit_transform(trees, y)[0].toarray()[0]
    return dict(zip(vectorizer.get_feature_names_out(), row, strict=True))


def test_position_weights_are_the_papers():
    assert position_weights(JOURNAL) == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 1 / 9, 1 / 9, 1 / 9])


def test_formula_1():
    row = first_row(StructureVectorizer.paper("structure", min_support=0.5), FOUR)
    assert [row["[Journal(Name)]"], row["[Articles(Title Abstract)]"]] == pytest.approx([0.4055, 0.9163], abs=1e-4)


def test_formula_2():
    row = first_row(StructureVectorizer.paper("content", weighting="position"), FOUR)
    assert row == pytest.approx({"xml": 5 / 9, "tree": 1 / 9})


def test_formula_3():
    assert first_row(StructureVectorizer.paper("content"), FOUR) == pytest.approx({"xml": 0.9285, "tree": 0.3714}, 1e-3)


def test_formula_4_over_two_structures():
    vectorizer = StructureVectorizer.paper("joint", min_support=0.5).fit(FOUR)
    names = list(map(str, vectorizer.structures_))
    kept = [names.index("Journal(Name)"), names.index("Articles(Title Abstract)")]
    vectorizer.structures_ = [vectorizer.structures_[number] for number in kept]
    vectorizer.structure_support_ = vectorizer.structure_support_[kept]
    assert vectorizer.keywords_ == ["xml", "tree"]
    assert vectorizer.transform([JOURNAL]).toarray()[0] == pytest.approx([0.3388, 0.1018], abs=1e-4)


def test_formula_4_reads_mixed_text_and_loses_what_no_structure_covers():
    trees = [parse_tree("<p>keep <rare>lose</rare></p>"), parse_tree("<p/>")]
    assert first_row(StructureVectorizer.paper("joint"), trees) == pytest.approx({"keep": log(1.5) / 2, "lose": 0})


@pytest.mark.parametrize("weighting", ["log", "paper", "counts", "position"])
@pytest.mark.parametrize("use", ["structure", "content", "joint"])
def test_a_row_depends_only_on_its_tree_and_the_training_data(use, weighting):
    vectorizer = StructureVectorizer(use, weighting=weighting)
    rows = vectorizer.fit_transform(NOTES + BILLS, KINDS).toarray()
    assert rows.shape[1] == len(vectorizer.get_feature_names_out())
    copy = pickle.loads(pickle.dumps(vectorizer))
    again = copy.transform([parse_tree("<unknown>words</unknown>"), BILLS[0], NOTES[1]]).toarray()
    assert again == pytest.approx(np.array([0 * rows[0], rows[4], rows[1]]))
    assert copy.transform([]).shape == (0, rows.shape[1])


def test_each_class_picks_the_columns_that_mark_it():
    vectorizer = StructureVectorizer("content", n_keywords=2).fit(NOTES + BILLS, KINDS)
    assert sorted(vectorizer.keywords_) == ["lunch", "pay"]


@pytest.mark.parametrize("weight", [0, 0.3, 0.5, 1])
def test_the_weight_is_structures_share_of_a_row(weight):
    row = first_row(StructureVectorizer(structure_weight=weight), NOTES + BILLS, KINDS)
    structure = [value for name, value in row.items() if name.startswith("[")]
    assert np.square(structure).sum() == pytest.approx(weight)
    assert np.square(list(row.values())).sum() == pytest.approx(1)
    assert (bool(structure), len(structure) < len(row)) == (weight > 0, weight < 1)


def test_chinese_is_cut_into_words():
    assert {"存款", "利率"} & set(StructureVectorizer("content").fit([parse_tree("<t>央行下调利率</t>")]).keywords_)


def test_trees_without_text_work_jointly_but_not_by_content(zaki):
    assert StructureVectorizer("joint").fit_transform(zaki).nnz
    with pytest.raises(InputError, match="no words"):
        StructureVectorizer("content").fit(zaki)
    with pytest.raises(InputError, match="Lower min_support"):
        StructureVectorizer("structure").fit([parse_tree("<a/>"), parse_tree("<b/>")])
    with pytest.raises(InputError, match="Did you mean 'joint'"):
        StructureVectorizer("jiont").fit(zaki)


def test_the_pipeline_works_in_a_grid_search():
    pipeline = make_pipeline(StructureVectorizer(), RoughSetClassifier(n_reducts=50))
    search = GridSearchCV(pipeline, {"structurevectorizer__use": ["structure", "content", "joint"]}, cv=2)
    assert search.fit(NOTES + BILLS, KINDS).cv_results_["mean_test_score"].tolist() == [1, 1, 1]


def test_sibling_order_alone_can_decide():
    trees = [parse_tree("<r><a/><b/></r>")] * 3 + [parse_tree("<r><b/><a/></r>")] * 3
    for ordered, accuracy in (True, 1), (False, 0.5):
        pipeline = make_pipeline(StructureVectorizer("structure", ordered=ordered), RoughSetClassifier(n_reducts=50))
        assert pipeline.fit(trees, list("xxxyyy")).score(trees, list("xxxyyy")) == accuracy


def test_a_readers_weights_and_stop_words_reach_the_rows():
    level = StructureVectorizer.paper("content", weighting="position", positions=lambda tree: [1] * len(tree.labels))
    assert first_row(level, FOUR) == {"xml": 3, "tree": 1}
    assert first_row(level.set_params(stop_words=["XML"]), FOUR) == {"tree": 1}
    with pytest.raises(ValueError, match="one weight for each node"):
        first_row(level.set_params(positions=lambda tree: [1]), FOUR)


def test_support_is_counted_in_each_class_or_over_all():
    for per_class, expected in (True, {"note", "to", "body", "b", "sum"}), (False, {"note", "body"}):
        vectorizer = StructureVectorizer.paper("structure", max_size=1, per_class=per_class).fit(NOTES + BILLS, KINDS)
        assert set(map(str, vectorizer.structures_)) == expected


def test_sigmod_record_by_structure_alone(reference):
    corpus = read_trees(reference / "sigmod-record")
    trees = [tree.with_root("page") for tree in corpus]
    pipeline = make_pipeline(StructureVectorizer("structure"), RoughSetClassifier())
    assert pipeline.fit(trees[::2], corpus.labels[::2]).score(trees[1::2], corpus.labels[1::2]) >= 0.98
