import csv
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score

from webclust import InputError, cluster, load_corpus, read_documents
from webclust.cli import main
from webclust.records import Corpus, Document
from webclust.topics import METHODS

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
@pytest.mark.parametrize("source", [generated(), generated(n_words=8), triples()], ids=["pages", "short", "tags"])
def test_auto_finds_and_names_the_topics(source, k):
    result = cluster(source, k)
    assert result.method == "auto"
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
        ({"language": "elvish"}, "Unknown language"),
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
    assert [",".join(line.split(",")[:3]) for line in saved.decode().split("\r\n")] == [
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
    saved = {path.name for path in tmp_path.iterdir()}
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="has been edited"):
        result.save(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == saved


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
    assert all(text in f"{item.title} {item.text}" for item in cluster(source).corpus)


def test_links_without_text_cluster_by_their_tags(tmp_path):
    rows = [f"Link {n},https://example.org/{n},{['comet|orbit', 'yeast|dough'][n % 2]},unread" for n in range(12)]
    (tmp_path / "links.csv").write_text("\n".join(["title,url,tags,status", *rows]))
    assert adjusted_rand_score([0, 1] * 6, cluster(tmp_path / "links.csv").labels) == 1


def test_ksc_reads_a_path_as_tags():
    assert cluster(INPUTS / "bookmarks.html", method="ksc").method == "ksc"
    with pytest.raises(InputError, match="holds no tags"):
        cluster(INPUTS / "http-header.html", method="ksc")


def test_the_command_splits_xml_into_records(tmp_path, capsys):
    records = "<book>comet orbit</book><book>yeast dough</book><book>comet tail</book><book>yeast loaf</book>"
    (tmp_path / "books.xml").write_text(f"<shelf>{records}</shelf>")
    command = ["cluster", str(tmp_path / "books.xml"), "--out", str(tmp_path / "out")]
    assert main(command) == main([*command, "--element", "book"]) == 0
    whole, split = capsys.readouterr().out.split("4 items")
    assert "try --element" in whole
    assert split.startswith(" in 2 clusters")


@pytest.mark.parametrize("method", ["auto", "tfidf", "acc", "fcc", "stc", "stcc"])
def test_no_method_clusters_by_the_sites_menus(method):
    pages = generated(n_words=40)
    labels = cluster(pages, 3, method=method).labels
    assert len(set(labels) - {-1}) == 3
    assert adjusted_rand_score(pages.labels, labels) > 0.5
    assert adjusted_rand_score(np.arange(60) % 2, labels) < 0.1


@pytest.mark.parametrize("method", ["auto", "tfidf", "stc"])
@pytest.mark.parametrize("k", [None, 3])
def test_error_pages_and_empty_shells_are_in_no_cluster(method, k):
    errors = [Document(f"e{n}", "404 Not Found", f"The page /comet/{n} was not found.") for n in range(12)]
    shells = [Document(f"s{n}", "Shop", MENUS[0]) for n in range(8)]
    result = cluster([*generated(), *errors, *shells], k, method=method)
    assert all((level[60:] == -1).all() for level in result.levels)
    assert (result.labels[:60] >= 0).mean() > 0.9


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["one apple"], [0]),
        (["red apple", "green apple"], [0, 0]),
        (["apple", "engine"], [-1, -1]),
        (["same old story"] * 20, [0] * 20),
        (["same old story"] * 18 + ["red apple", "green apple", ""], [0] * 18 + [1, 1, -1]),
    ],
)
def test_tiny_and_identical_inputs(texts, expected):
    assert cluster(texts).labels.tolist() == expected


def test_chinese_words_are_related_by_their_characters():
    assert (
        adjusted_rand_score([0, 0, 0, 1, 1, 1], cluster(["房价", "租房", "房东", "考试", "高考", "考生"]).labels) == 1
    )


def test_stop_words_neither_group_nor_name():
    texts = [f"{['acme', 'bolt'][n % 2]} " * 9 + ["comet orbit", "yeast dough"][n // 6] + f" w{n}x" for n in range(12)]
    assert adjusted_rand_score(np.arange(12) % 2, cluster(texts, 2).labels) == 1
    result = cluster(texts, 2, stop_words=["Acme", "bolt"])
    assert adjusted_rand_score(np.arange(12) // 6, result.labels) == 1
    assert not {"acme", "bolt"} & set(" ".join(result.names.values()).replace(",", "").lower().split())


def result_lists():
    """Generated results for three queries, each with the same three topics."""
    generator = random.Random(0)
    rows = [
        (f"{query}{topic}{n}", query, f"{query} {write(topic, 7, generator)}", query + topic)
        for query in ("Jaguar", "Java", "Mercury")
        for topic in TOPICS
        for n in range(10)
    ]
    return pd.DataFrame(rows, columns=["id", "query", "text", "class"])


@pytest.mark.parametrize("method", ["auto", "tfidf", "stcc"])
def test_result_lists_are_clustered_within_each_query(method):
    lists = result_lists().sample(frac=1, random_state=0)
    result = cluster(lists, method=method)
    assert result.at(0).to_frame()["label"].tolist() == lists["query"].tolist()
    assert result.scores["ARI"] > (0.95 if method == "auto" else 0.4)
    assert not any(query.lower() in name.lower() for query in lists["query"] for name in result.names.values())
    pd.testing.assert_frame_equal(result.to_frame().sort_index(), cluster(result_lists(), method=method).to_frame())


@pytest.mark.parametrize("k", [2, 3, 4, 9, 20])
def test_a_count_is_exact_over_all_result_lists(k):
    assert sorted(cluster(result_lists(), k).names) == list(range(k))


def test_a_keyword_for_each_row_is_no_result_list():
    rows = result_lists().assign(query=[f"keyword {n // 2}" for n in range(90)])
    assert cluster(rows).to_frame().equals(cluster(rows.drop(columns="query")).to_frame())


@pytest.mark.parametrize(
    ("method", "k"),
    [
        (KMeans(n_init=5), 3),
        (AgglomerativeClustering(3), None),
        (lambda rows: [f"group {n}" for n in KMeans(3, n_init=5, random_state=0).fit_predict(rows)], None),
    ],
    ids=["sparse", "dense", "function"],
)
def test_a_users_own_method(method, k):
    pages = generated()
    result = cluster([*pages, Document("blank")], k, method=method)
    assert adjusted_rand_score(pages.labels, result.labels[:-1]) == 1
    assert result.labels[-1] == -1
    assert len(set(result.names.values())) == 3
    assert not hasattr(method, "labels_")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": lambda rows: [0]}, "a label for each of 3 rows"),
        ({"method": lambda rows: [0, 0, 1], "n_clusters": 2}, "no parameter n_clusters"),
        ({"method": "stc", "meaning": True}, "cannot use meaning"),
        ({"meaning": np.ones((2, 4))}, "a row for each of the 3 items"),
        ({"meaning": np.full((3, 4), np.nan)}, "missing or infinite"),
        ({"meaning": {"model": 1}}, "meaning must be"),
    ],
)
def test_mistakes_with_a_method_or_meaning_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        cluster(["comet orbit", "yeast dough", "comet tail"], **options)
