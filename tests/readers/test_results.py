"""Search results from tables, collections and saved result pages."""

import csv
import gzip
import io
import json
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust import InputError, read_documents
from webclust.readers.columns import DOCUMENT_COLUMNS
from webclust.readers.files import File
from webclust.readers.tables import parse_table

ROWS = [
    {"title": 'The "café" cat', "snippet": "Wild, spotted; shy", "link": "https://e.org/1"},
    {"title": "NA", "snippet": "if x<y then\nwrite <ann@e.org>", "link": "https://e.org/2"},
]
FRAME = pd.DataFrame(ROWS)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
SAVED = {
    "index.csv": FRAME.to_csv(),
    "quoted.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "hinted.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "notes.csv": "Description,An export\n# made in May\n\n" + CSV,
    "joined.csv": FRAME[:1].to_csv(index=False) + FRAME[1:].to_csv(index=False),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "tabs.csv": FRAME.to_csv(index=False, sep="\t"),
    "unicode.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "small.csv.gz": gzip.compress(CSV.encode()),
    "list.json": json.dumps(ROWS).encode("utf-8-sig"),
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "jq.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "google.json": json.dumps({"context": {"title": "Engine"}, "items": ROWS}),
    "bing.json": json.dumps({"webPages": {"value": ROWS}, "related": {"value": [{"text": "cats"}]}}),
    "titled.json": json.dumps({"title": "Export", "results": [row | {"sitelinks": [{"title": "x"}]} for row in ROWS]}),
    "elastic.json": json.dumps(
        {"took": 1, "hits": {"hits": [{"_id": n, "_source": row} for n, row in enumerate(ROWS, 1)]}}
    ),
    "table.parquet": FRAME.to_parquet(),
}
READ = [
    ("1", 'The "café" cat', "Wild, spotted; shy", "https://e.org/1"),
    ("2", "NA", "if x<y then\nwrite <ann@e.org>", "https://e.org/2"),
]


def rows(corpus):
    return [(document.id, document.title, document.text, document.url) for document in corpus]


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same(save, name):
    corpus = read_documents(save(name, SAVED[name]))
    assert (rows(corpus), corpus.skipped, corpus.labels, corpus.groups) == (READ, [], None, None)


def test_a_workbook_with_a_title_numbers_and_several_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name, cells in {"a": [7.0, 1984, "苹果"], "b": ["007", "Second", "香蕉"]}.items():
        sheet = book.create_sheet(name)
        for row in (["Export"], [], [None, "编号", "标题", "查询词"], [], [None, *cells]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    corpus = read_documents(tmp_path / "a.xlsx")
    assert (rows(corpus), corpus.groups) == ([("7", "1984", "", ""), ("007", "Second", "", "")], ["苹果", "香蕉"])
    assert corpus.skipped == [("a.xlsx, sheet Sheet", "lacks the columns")]


def test_other_column_names_can_be_given(save):
    path = save("a.csv", "Kopf,Name,Art\nKatze,Ann,Tier\nAuto,Bo,\n")
    corpus = read_documents(path, columns={"text": "Kopf", "id": "name", "class": "Art"})
    assert (rows(corpus), corpus.labels) == ([("Ann", "", "Katze", ""), ("Bo", "", "Auto", "")], ["Tier", None])
    with pytest.raises(InputError, match="no 'Kpof' column among 'Kopf', 'Name', 'Art'"):
        read_documents(path, columns={"text": "Kpof"})
    with pytest.raises(InputError, match="Did you mean 'title'"):
        read_documents(path, columns={"titel": "Kopf"})
    with pytest.raises(InputError, match=r"among 'Kopf', 'Art'.*columns="):
        read_documents(save("b.csv", "Kopf;Art\nKatze;Tier"))


@pytest.mark.parametrize(
    "value", [[{"query": q, "results": [{"title": "x"}]} for q in "ab"], {q: [{"title": "x"}] for q in "ab"}]
)
def test_json_may_group_results_by_query(save, value):
    assert read_documents(save("a.json", json.dumps(value))).groups == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.csv", "title,url\na,u\nb, c,u\nd,u", "line 3"),
        ("a.csv", "title,url\na,u\n,u\nd,u", "line 3"),
        ("a.jsonl", '{"title": "a"}\n{"title": "b\n{"title": "d"}', "line 2"),
        ("a.json", '{"items": [{"title": "a"}, {"error": 1}, {"title": "d"}]}', "record 2"),
    ],
)
def test_a_bad_row_is_listed_and_costs_no_other(save, name, content, place):
    corpus = read_documents(save(name, content))
    assert [document.title for document in corpus] == ["a", "d"]
    assert [id for id, _ in corpus.skipped] == [f"{name}, {place}"]


def test_two_stray_quotes_swallow_no_rows(save):
    corpus = read_documents(save("a.tsv", 'id\ttitle\n1\t"open\n2\t"Aida" review\n3\t"big\n4\tmiddle\n5\t12"\n'))
    assert [document.title for document in corpus] == ['"open', '"Aida" review', '"big', "middle", '12"']


def test_cells_lose_markup_and_control_codes(save):
    page = "<html><meta charset=gbk><title>页面</title><p>a<p><b>b"
    records = [{"text": page}, {"text": "\x1b[32mQ&amp;amp;amp;A\x1b[0m\0 \ud83d"}, {"text": "long " * 50_000}]
    corpus = read_documents(save("a.jsonl", "\n".join(map(json.dumps, records)).replace("\\u9875\\u9762", "页面")))
    assert (corpus[0].title, corpus[0].text, corpus[1].text, len(corpus[2].text)) == ("页面", "a\nb", "Q&A", 249_999)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("declared", ["utf-8", "gbk"])
def test_a_page_in_a_cell_does_not_choose_the_encoding_of_its_table(tmp_path, encoding, declared):
    title, text = "央行宣布下调存款利率", "这是今年以来第二次调整，市场普遍认为房价将会受到影响"
    (tmp_path / "a.csv").write_bytes(f"title,text\n{title},<html><meta charset={declared}><p>{text}\n".encode(encoding))
    assert [(page.title, page.text) for page in read_documents(tmp_path / "a.csv")] == [(title, text)]


CELL = st.text('ab ,;"\n|中', min_size=1, max_size=8).filter(lambda cell: cell == cell.strip() != "")


@given(st.lists(st.tuples(CELL, CELL), max_size=6), st.sampled_from(",;\t|"), st.sampled_from([0, csv.QUOTE_ALL]))
def test_what_the_csv_module_writes_reads_back(table, delimiter, quoting):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows([("title", "text"), *table])
    cells = parse_table(File("a.csv", stream.getvalue().encode()), [DOCUMENT_COLUMNS]).cells
    assert list(zip(cells["title"], cells["text"], strict=True)) == table


@pytest.mark.parametrize(("form", "results", "key"), [("set", "results", "resultID"), ("set.tar.gz", "docs", "docID")])
def test_a_collection_in_ambients_layout(pack, form, results, key):
    files = {
        "x/topics.txt": "ID\tdescription\n1\tJaguar\n2\tLife_on_Mars\n",
        "x/subTopics.txt": "ID\tdescription\n1.1\tcat\n1.2\tcar\n",
        f"x/{results}.txt": "ID\turl\ttitle\tsnippet\n1.1\tu\tCats &amp;amp; cars\ts\n2.1\tu\tSong\n",
        "x/STRel.txt": f"subTopicID\t{key}\n1.2\t1.1\n1.1\t1.1\n",
    }
    corpus = read_documents(pack(form, files))
    assert rows(corpus) == [("1.1", "Cats & cars", "s", "u"), ("2.1", "Song", "", "u")]
    assert (corpus.labels, corpus.groups, corpus.skipped) == (["1.2", None], ["Jaguar", "Life on Mars"], [])


def test_ambient(reference):
    corpus = read_documents(reference / "ambient")
    assert (len(corpus), len(set(corpus.groups)), sum(map(bool, corpus.labels))) == (4400, 44, 2224)
    assert not [document.id for document in corpus if re.search("&amp;|<b>", document.title + document.text)]


def test_a_saved_result_page(save):
    page = """<nav>Images</nav>
    <div class=r><a href="/url?q=https://e.org/1&amp;sa=U"><h3>Jag<em>uar</em> cat</h3></a>
    <div class=r>Big cat</div></div>
    <table><tr class=r><td><a href="https://e.org/2">Jaguar car</a><td>Fast<td>saloon</table>"""
    path = save("search.html", page)
    assert rows(read_documents(path, selector=".r")) == [
        ("1", "Jaguar cat", "Big cat", "https://e.org/1"),
        ("2", "Jaguar car", "Fast\nsaloon", "https://e.org/2"),
    ]
    for selector, cause in {".absent": "nothing matches", "div[": "not a CSS selector"}.items():
        with pytest.raises(InputError, match=cause):
            read_documents(path, selector=selector)
