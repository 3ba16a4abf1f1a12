"""What a table keeps beside its text: its lines, its other columns and its index."""

import json
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from webclust import InputError, limits, read_documents
from webclust.corpora import as_data

FRAME = pd.DataFrame(
    {
        "url": ["https://e.org/1", "https://e.org/2", "https://e.org/3"],
        "title": ["Kilns", "", "Glaze"],
        "traffic": [120, 5, 7],
        "share": [0.5, 0.1, None],
        "code": ["007", "8", "12"],
        "author": ["Ann", "Bo", None],
    }
)
OTHERS = {"traffic": [120, 7], "share": [0.5, None], "code": ["007", "12"], "author": ["Ann", None]}
WRITERS = {
    "a.csv": FRAME.to_csv,
    "european.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=","),
    "a.xlsx": FRAME.to_excel,
    "a.parquet": FRAME.set_axis([5, 1, 9]).to_parquet,
    "a.json": FRAME.to_json,
    "a.jl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_columns_are_kept_in_line_with_the_rows_that_were_read(tmp_path, name):
    WRITERS[name](tmp_path / name)
    corpus = read_documents(tmp_path / name)
    assert (json.dumps(corpus.columns), len(corpus.skipped)) == (json.dumps(OTHERS), 1)
    assert corpus[1:].columns["traffic"] == [7]


@pytest.mark.parametrize(
    ("delimiter", "cells", "expected"),
    [
        (",", ["987", "12,500", "1,234,567", "n/a"], [987, 12_500, 1_234_567, None]),
        (",", ["-1.5", "2", "1e-05"], [-1.5, 2, 0.00001]),
        (";", ["1.234,5", "7"], [1234.5, 7]),
        (";", ["1\u202f234,5", "0,125"], [1234.5, 0.125]),
        (";", ["1.234", "987"], ["1.234", "987"]),
        (",", ["1", "many", "NA"], ["1", "many", "NA"]),
        (",", ["1234567890123456789", "1"], ["1234567890123456789", "1"]),
    ],
)
def test_numbers_as_people_write_them(save, delimiter, cells, expected):
    table = f"text{delimiter}n\n" + "".join(f'a{delimiter}"{cell}"\n' for cell in cells)
    assert read_documents(save("a.csv", table)).columns == {"n": expected}


def test_numbers_that_are_stored_as_text(save):
    frame = pd.DataFrame({"text": ["a", "b"], "n": ["12.5", "7"], "version": ["3.10", "3.11"]})
    assert as_data(save("a.json", frame.to_json())).columns == {"n": [12.5, 7], "version": ["3.10", "3.11"]}
    assert as_data(frame).columns["n"] == ["12.5", "7"]


def test_columns_with_no_heading_or_the_same_one_are_kept(save):
    corpus = read_documents(save("a.csv", ",text,n,n,,\n0,a,1,2,3,"))
    assert corpus.columns == {"n": [1], "n (2)": [2], "column 5": [3]}


def test_json_by_column_may_have_other_fields_beside(save):
    path = save("a.json", json.dumps({"title": ["a", "b"], "about": {"x": 1, "y": 2, "z": 3}}))
    assert [document.title for document in read_documents(path)] == ["a", "b"]


def test_the_columns_of_several_files_are_joined(pack):
    corpus = read_documents(pack("f", {"a.csv": "text,n,x\na,1,5", "b.csv": "text,x,m\nb,big,2", "c.txt": "c"}))
    assert corpus.columns == {"n": [1, None, None], "x": ["5", "big", None], "m": [None, 2, None]}


def test_a_merged_cell_speaks_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    day = datetime(2024, 5, 1, 9)
    for row in (["Export"], ["class", "text", "seen"], ["pots", "a", day], [None, "b"], [None, "c"], ["owls", "d"]):
        book.active.append(row)
    for cells in ("A1:C1", "A3:A4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    corpus = read_documents(tmp_path / "a.xlsx")
    assert (corpus.labels, corpus.columns["seen"][0]) == (["pots", "pots", None, "owls"], "2024-05-01T09:00:00")


@pytest.mark.parametrize(
    ("cell", "lines"),
    [
        ("Home\r\n\r\n  About  us\nKilns", ["Home", "About us", "Kilns"]),
        ("Q&amp;A\n<b>About</b> us\nif x<y\nthen y>x", ["Q&A", "About us", "if x<y", "then y>x"]),
        ("<nav>Home</nav><p>About\nus</p>Kilns", ["Home", "About us", "Kilns"]),
        ('Paste <iframe src="u">\nor <!-- this\nhere', ['Paste <iframe src="u">', "or <!-- this", "here"]),
        ('See <a\nhref="u">this</a>\nthe <script> ele\xadment', ["See this", "the <script> element"]),
    ],
)
def test_line_breaks_are_kept(save, cell, lines):
    frame = pd.DataFrame({"text": [cell]})
    for source in ([cell], frame, frame["text"], [{"body": cell}], save("a.csv", frame.to_csv())):
        assert as_data(source)[0].text.split("\n") == lines


def test_a_pages_text_reads_the_same_from_a_file_a_table_and_a_string(save):
    text = read_documents(save("a.html", "<nav>Home</nav><nav>R&amp;D</nav><p>Kilns are hot"))[0].text
    assert text == "Home\nR&D\nKilns are hot"
    assert [as_data(source)[0].text for source in (save("a.txt", text), [text])] == [text, text]


@pytest.mark.parametrize(
    "index", [pd.Index([7, 3, 3]), pd.MultiIndex.from_tuples([("a", 1), ("b", 1), ("a", 2)])], ids=["repeats", "levels"]
)
def test_every_row_keeps_its_place_in_the_index(monkeypatch, index):
    monkeypatch.setattr(limits, "MAX_PAGE_TAGS", 5)
    frame = pd.DataFrame(
        {"text": ["<p>a" * 9, None, "kilns"], "day": pd.to_datetime(["2024-05-01", None, None])}, index
    )
    for corpus in (as_data(frame), as_data(frame["text"]), as_data(as_data(frame))):
        assert corpus.index.equals(index)
        assert ([document.text for document in corpus], len(corpus.skipped)) == (["", "", "kilns"], 1)
    assert as_data(frame).columns == {"day": ["2024-05-01T00:00:00", None, None]}
    assert as_data(frame, exclude=[as_data(frame)[0].id]).index.equals(index[1:])


def test_each_missing_value_of_pandas_is_an_empty_document():
    assert [d.text for d in as_data(["a", pd.NA, None, float("nan"), pd.NaT])] == ["a", "", "", "", ""]


def test_columns_can_be_named_in_memory():
    frame = pd.DataFrame({"Name": ["Ann"], "Review": ["The kiln was far too small for us"], "Stars": [2]})
    corpus = as_data(frame, columns={"text": "Review"})
    assert (corpus[0].text, corpus.columns) == (frame["Review"][0], {"Stars": [2]})
    assert as_data(frame, columns={"user": "Name", "resource": "Stars", "tag": "Review"})["resource"][0] == "2"
    for source, options in [
        (["a"], {"columns": {"text": "a"}}),
        (frame, {"selector": "p"}),
        (corpus, {"element": "p"}),
    ]:
        with pytest.raises(InputError, match="does not apply"):
            as_data(source, **options)


def test_a_crawlers_mime_types_are_never_the_text(save):
    corpus = read_documents(save("a.csv", "Address,Content,Title 1\nu,text/html; charset=UTF-8,Tents\nv,image/png,"))
    assert ([(d.title, d.text) for d in corpus], len(corpus.skipped)) == ([("Tents", "")], 1)
