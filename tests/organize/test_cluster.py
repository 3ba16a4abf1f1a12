import csv
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from webclust import InputError, cluster, load_corpus, read_documents
from webclust.cli import main
from webclust.clustering.consensus import consensus
from webclust.clustering.labels import fit_to_own, membership
from webclust.clustering.matrices import unit_rows
from webclust.organize import METHODS
from webclust.organize.pages import PageRecipe
from webclust.records import Corpus, Document

INPUTS = Path(__file__).parents[1] / "inputs"
TOPICS = {
    "space": "comet orbit planet telescope galaxy nebula rocket asteroid crater eclipse",
    "baking": "flour yeast dough oven butter crust sugar pastry loaf icing",
    "football": "goal striker referee penalty league stadium keeper tackle corner trophy",
}
MENUS = ["Home Contact Privacy Subscribe Newsletter Archive", "Login Basket Checkout Delivery Returns Voucher"]


def write(topic, n_words, generator):
    return " ".join(generator.choices(TOPICS[topic].split(), k=n_words))


def generated(n=60, n_words=120):
    """Generated pages on three topics, from two sites whose menus are longer than their articles."""
    generator, topics = random.Random(0), [list(TOPICS)[number % 3] for number in range(n)]
    menus = ["\n".join([menu] * (n_words // 10)) for menu in MENUS]
    items = [
        Document(f"p{number}", write(topic, 2, generator), f"{menus[number % 2]}\n{write(topic, n_words, generator)}")
        for number, topic in enumerate(topics)
    ]
    return Corpus(items, topics)


def triples():
    generator = random.Random(0)
    rows = [
        (f"{topic} fan {generator.randrange(5)}", f"https://example.org/{n}", tag, topic)
        for n, topic in enumerate(list(TOPICS) * 20)
        for tag in write(topic, 6, generator).split()
    ]
    return pd.DataFrame(rows, columns=["user", "resource", "tag", "class"])


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize(
    ("source", "method"),
    [(generated(), "auto (pages)"), (generated(n_words=8), "auto (short texts)"), (triples(), "auto (tags)")],
    ids=["pages", "short", "tags"],
)
def test_auto_finds_and_names_the_topics(source, method, k):
    result = cluster(source, k)
    assert result.method == method
    assert adjusted_rand_score(result.corpus.labels, result.labels) == 1 == result.scores["ARI"]
    for name, topic in zip(result.to_frame()["label"], result.corpus.labels, strict=True):
        assert set(name.replace(",", "").split()) <= set(TOPICS[topic].split())


@pytest.mark.parametrize("method", METHODS)
def test_shuffling_changes_nothing(method):
    source = triples() if method == "ksc" else generated(45).to_frame()
    if method != "ksc":
        source = pd.concat([source, source[:4].assign(id=list("abcd"))])
    frames = [
        cluster(rows, method=method).to_frame().set_index("id").sort_index()
        for rows in (source, source.sample(frac=1, random_state=1))
    ]
    pd.testing.assert_frame_equal(*frames)
    assert frames[0]["label"].nunique() == frames[0]["cluster"].nunique() > 1


@pytest.mark.parametrize("method", ["auto", "tfidf", "fcc", "stc", "stcc"])
@pytest.mark.parametrize("repeat", [1, 60])
@pytest.mark.parametrize("k", [None, 1, 2])
@pytest.mark.parametrize(
    "texts",
    [
        ["comet orbit "],
        ["comet orbit ", "yeast dough "],
        ["comet orbit "] * 50,
        ["", "", "the of 12 "],
        ["", "comet orbit ", "comet planet ", "la masa y el horno de pan ", "面包和面团的做法。", "面包的烤箱温度。"],
    ],
    ids=["one", "two", "identical", "empty", "mixed"],
)
def test_odd_inputs_give_a_result_or_one_line(texts, k, repeat, method):
    try:
        result = cluster([text * repeat for text in texts], k, method=method)
    except InputError as error:
        cause = str(error)
    else:
        frame = result.to_frame()
        assert list(frame["id"]) == [str(n) for n in range(len(texts))]
        assert frame.groupby(np.array(texts))["cluster"].nunique().max() == 1
        assert result.explain(0).cluster == result.labels[0]
        assert result.predict(["zebra"]).tolist() == [-1]
        assert "item" in result._repr_html_()
        return
    assert "\n" not in cause
    assert "no words" in cause or "Cannot make 2" in cause


def test_a_page_that_fits_nowhere_is_set_apart():
    strays = [Document("blank"), Document("stray", "Tax", "invoice ledger audit " * 50)]
    result = cluster([*generated(), *strays])
    assert result.to_frame()[-2:].to_numpy().tolist() == [[stray.id, -1, "(in no cluster)"] for stray in strays]
    assert "2 in no cluster" in str(result)
    assert "in no cluster" in str(result.explain("stray"))


def test_pages_beyond_the_sample_join_their_topic(monkeypatch):
    monkeypatch.setattr(PageRecipe, "sample_size", 45)
    assert cluster(generated(150)).scores["F"] == 1


@pytest.mark.parametrize("method", ["auto", "tfidf", "fcc"])
def test_predict_and_explain(method):
    result = cluster(generated(), 3, method=method)
    assert list(result.predict(["yeast and dough", "a comet in orbit", "zebra"])) == [*result.labels[[1, 0]], -1]
    assert list(result.predict(result.corpus)) == list(result.labels)
    why = result.explain("p0")
    assert next(iter(why.terms)) in TOPICS["space"].split() or method == "fcc"
    assert why.similarity > why.runner_up_similarity
    with pytest.raises(InputError, match="No item has the id"):
        result.explain("p999")


def test_predict_keeps_the_order_of_new_resources():
    result = cluster(triples())
    new = pd.DataFrame({"user": "new", "resource": ["z", "a", "m"], "tag": ["comet", "yeast", "zebra"]})
    assert list(result.predict(new)) == [*result.labels[:2], -1]
    with pytest.raises(InputError, match="tag triples"):
        result.predict(["comet"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "tfid"}, "Did you mean 'tfidf'"),
        ({"method": "ksc"}, "needs tag triples"),
        ({"n_clusters": 0}, "whole number"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"language": "fr"}, "Unknown language"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        cluster(["comet orbit", "yeast dough", "comet tail"], **options)


@pytest.mark.parametrize("name", json.loads((INPUTS / "expected.json").read_text(encoding="utf-8")))
def test_every_sample_input_clusters_and_saves(name, tmp_path):
    result = cluster(INPUTS / name)
    result.save(tmp_path)
    with (tmp_path / "assignments.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [item.id for item in result.corpus]


def test_the_spreadsheet_keeps_chinese_and_runs_no_formula(tmp_path):
    cluster(pd.DataFrame({"id": ["=1+1", "@a", "-2+3"], "text": ["面包烤箱", "面包面团", "comet"]})).save(tmp_path)
    saved = (tmp_path / "assignments.csv").read_bytes()
    assert saved.decode().split("\r\n") == [
        "\ufeffid,cluster,label",
        "'=1+1,0,面包",
        "'@a,0,面包",
        "'-2+3,-1,(in no cluster)",
        "",
    ]


def test_only_earlier_results_are_replaced(tmp_path):
    result = cluster(read_documents(INPUTS / "results-clean.csv"))
    result.save(tmp_path)
    result.save(tmp_path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="Choose another folder"):
        result.save(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["assignments.csv", "report.html"]


def test_fit_to_own_matches_a_loop():
    generator = np.random.default_rng(0)
    rows, labels = unit_rows(generator.random((12, 5))), np.array([0] * 6 + [1] * 4 + [2, -1])
    dense = rows.toarray()
    rests = [dense[labels == labels[n]].sum(axis=0) - dense[n] for n in range(10)]
    expected = [row @ rest / np.linalg.norm(rest) for row, rest in zip(dense, rests, strict=False)]
    assert fit_to_own(rows, labels) == pytest.approx([*expected, 0, 0])


@pytest.mark.parametrize("k", [2, 5, 13])
def test_planted_topics_are_counted_and_found(k):
    generator, topics = np.random.default_rng(k), np.arange(20 * k) % k
    views = [unit_rows(generator.poisson(0.05 + 0.6 * (np.arange(30 * k) % k == topics[:, None])))]
    assert adjusted_rand_score(topics, consensus(views, None, generator)) > 0.98
    assert len(set(consensus(views, k + 3, generator)) - {-1}) == k + 3


def test_a_few_odd_items_do_not_take_a_cluster(monkeypatch):
    # Three topics of 100. Half the trials join the first two, and the last two items drift from topic to topic.
    topics = np.arange(300) // 100
    trials = [np.r_[np.maximum(topics, n % 2), [n % 3] * 2] for n in range(12)]
    votes = sparse.vstack([membership(labels) for labels in trials], format="csr")
    monkeypatch.setattr("webclust.clustering.consensus._Trials.votes", lambda *_: votes)
    labels = consensus([unit_rows(np.ones((302, 2)))], 3, np.random.default_rng(0))
    assert list(labels) == [*topics, -1, -1]


def test_auto_beats_tfidf_on_real_pages(reference):
    pages = load_corpus(reference / "chaos2017.tar.xz")
    assert cluster(pages, 36).scores["F"] > cluster(pages, 36, method="tfidf").scores["F"] + 0.03


@pytest.mark.parametrize("text", ["Bake the loaf until the crust is golden.", "把面包放进烤箱烤到表皮金黄为止"])
@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "parquet", None])
def test_text_under_an_unknown_heading_is_never_ignored(suffix, text, tmp_path):
    source = frame = pd.DataFrame({"Name": ["Di Roy", "Bo Chan"], "When": "1 May 2020 10 am", "Feedback": text})
    if suffix:
        source = tmp_path / f"survey.{suffix}"
        write = getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")
        write(source, **({"orient": "records"} if suffix == "json" else {"index": False}))
        assert read_documents(source, columns={"text": "Feedback"})[0].text == text
        assert read_documents(source, columns={"title": "Name"})[0].text == ""
    with pytest.raises(InputError, match="seems to be in the column 'Feedback'"):
        cluster(source)


def test_links_without_text_cluster_by_their_tags(tmp_path):
    rows = [f"Link {n},https://example.org/{n},{['comet|orbit', 'yeast|dough'][n % 2]},unread" for n in range(12)]
    (tmp_path / "links.csv").write_text("\n".join(["title,url,tags,status", *rows]))
    assert adjusted_rand_score([0, 1] * 6, cluster(tmp_path / "links.csv").labels) == 1


def test_ksc_reads_a_path_as_tags():
    assert cluster(INPUTS / "bookmarks.html", method="ksc").method == "ksc"
    with pytest.raises(InputError, match="Tag triples are needed here, and this looks like pages or texts"):
        cluster(INPUTS / "http-header.html", method="ksc")


def test_the_command_splits_xml_into_records(tmp_path, capsys):
    records = "<book>comet orbit</book><book>yeast dough</book><book>comet tail</book><book>yeast loaf</book>"
    (tmp_path / "books.xml").write_text(f"<shelf>{records}</shelf>")
    command = ["cluster", str(tmp_path / "books.xml"), "--out", str(tmp_path / "out")]
    assert main(command) == main([*command, "--element", "book"]) == 0
    whole, split = capsys.readouterr().out.split("4 items")
    assert "try --element" in whole
    assert split.startswith(" in 2 clusters")
