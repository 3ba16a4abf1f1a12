"""load_corpus and its cache, as_data, and the named corpora."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mistune
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from webclust import InputError, load_corpus
from webclust.corpora import as_data, describe, fingerprint, store
from webclust.records import Corpus, Document, Tree

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture
def pages(tmp_path, monkeypatch):
    """A folder of two pages, and a cache of its own."""
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / "cache"))
    for name in ("cat", "dog"):
        (tmp_path / "my [pages]" / name).mkdir(parents=True)
        (tmp_path / "my [pages]" / name / "a.html").write_text(f"<p>{name}")
    return tmp_path / "my [pages]"


def kind(data):
    return "tags" if isinstance(data, pd.DataFrame) else "trees" if isinstance(data[0], Tree) else "documents"


@pytest.mark.parametrize(
    ("name", "asked", "expected"),
    [
        ("results-clean.csv", None, "documents"),
        ("tags-odd-values.tsv", None, "tags"),
        ("record-missing-dtd.xml", None, "trees"),
        ("feed-gb2312.xml", None, "documents"),
        ("feed-gb2312.xml", "trees", "trees"),
        ("bookmarks.html", None, "documents"),
        ("bookmarks.html", "tags", "tags"),
    ],
)
def test_the_reader_fits_the_file(pages, name, asked, expected):
    assert kind(load_corpus(INPUTS / name, kind=asked)) == expected


def test_articles_that_list_their_tags_are_documents(pages):
    (pages / "a.csv").write_text("user,url,text,tags\nann,u,Some words,a;b\n")
    assert kind(load_corpus(pages / "a.csv")) == "documents"


def test_classes_choose_and_mistakes_are_named(pages):
    assert [document.text for document in load_corpus(pages, ["dog"])] == ["dog"]
    for arguments, options, cause in [
        ((pages, ["dogs"]), {}, "Did you mean 'dog'"),
        (("manaul",), {}, "Did you mean 'manual'"),
        (("lastfm",), {"kind": "documents"}, "holds tags, but documents are needed"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_corpus(*arguments, **options)


@pytest.mark.parametrize("name", ["my_pages (2024)", "_a_ `b` [c](d) $e$ &amp; www.e.org", "网页"])
def test_a_description_shows_the_name_as_plain_text_and_no_path(pages, name):
    shown = BeautifulSoup(mistune.html(describe(pages.rename(pages.with_name(name)))), "lxml").p
    assert f"folder “{name}”." in shown.text
    assert {tag.name for tag in shown()} <= {"span"}  # which keeps a formula from starting
    assert "CC BY-SA" in describe("wikipedia")


def test_the_cache_is_never_stale(pages):
    page = pages / "cat/a.html"
    before, written = fingerprint(pages), page.stat()
    assert load_corpus(pages) == load_corpus(pages)
    page.write_text("<p>cow")
    os.utime(page, ns=(written.st_atime_ns, written.st_mtime_ns))  # the same size and time
    assert (load_corpus(pages)[0].text, fingerprint(pages) == before) == ("cow", False)
    (pages / "cat").rename(pages / "bull")
    assert load_corpus(pages).labels == ["bull", "dog"]
    before, moved = fingerprint(pages), pages.rename(pages.with_name("moved"))
    assert (fingerprint(moved), load_corpus(moved).root) == (before, moved.resolve())


def test_runs_at_once_parse_once_and_new_code_or_a_damaged_entry_parses_again(pages, monkeypatch):
    calls = []

    def load(_=None):
        return store.remembered(lambda: "same", lambda: calls.append(time.sleep(0.05)) or "parsed")

    with ThreadPoolExecutor(4) as pool:
        assert (list(pool.map(load, range(4))), len(calls)) == (["parsed"] * 4, 1)
    next(pages.parent.glob("cache/parsed/*.pickle")).write_bytes(b"\x80damaged")
    assert (load(), load(), len(calls)) == ("parsed", "parsed", 2)
    monkeypatch.setattr(store, "_code", lambda: "edited")
    assert (load(), len(calls)) == ("parsed", 3)


def test_a_cache_that_cannot_be_written_still_serves_what_it_holds(pages, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError("read-only")

    assert store.remembered(lambda: "shared", lambda: "stored") == "stored"
    for writer in ("filelock.FileLock.acquire", "pathlib.Path.touch", "webclust.corpora.store._store"):
        monkeypatch.setattr(writer, refuse)
    assert store.remembered(lambda: "shared", lambda: "parsed again") == "stored"
    assert store.remembered(lambda: "one user's own", lambda: "parsed") == "parsed"


def test_an_entry_with_one_changed_byte_is_not_served(pages):
    assert load_corpus(pages)[1].text == "dog"
    (entry,) = pages.parent.glob("cache/parsed/*.pickle")
    entry.write_bytes(entry.read_bytes().replace(b"dog", b"dig", 1))
    assert [(page.id, page.text) for page in load_corpus(pages)] == [("cat/a.html", "cat"), ("dog/a.html", "dog")]


def test_input_that_changes_while_it_is_read_is_not_stored(pages):
    assert store.remembered(iter(["old", "new"]).__next__, lambda: "mixed") == "mixed"
    assert store.remembered(lambda: "old", lambda: "clean") == "clean"


def test_the_cache_is_bounded(pages, monkeypatch):
    monkeypatch.setattr(store, "MAX_CACHE_BYTES", 2500)
    for size in (1000, 1001, 1002, 1003, 9000):
        assert len(store.remembered(str(size).strip, bytes(size).strip)) == size
    sizes = [path.stat().st_size for path in pages.parent.glob("cache/parsed/*.p*")]
    assert (len(sizes), sum(sizes) <= 2500) == (2, True)


def test_as_data_reads_a_path_without_leaving_a_copy(pages):
    assert as_data(pages).labels == ["cat", "dog"]
    assert "Città" in as_data(INPUTS / "record-missing-dtd.xml")[0].text
    assert not list(pages.parent.glob("cache/parsed/*"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (["a<b", None, "<html><p>page"], [("0", "a<b"), ("1", ""), ("2", "page")]),
        (pd.Series(["a", None], index=[5, 9]), [("5", "a"), ("9", "")]),
        (pd.DataFrame({"ID": [1.0, 1.0], "摘要": ["a", pd.NA]}), [("1", "a"), ("1 (2)", "")]),
        ([{"id": "x", "body": "a"}], [("x", "a")]),
        ((Document("d", text="a"), Document("d", text="b")), [("d", "a"), ("d (2)", "b")]),
        (Corpus([Tree("t", ("p",), (-1,), ("a",))]), [("t", "a")]),
    ],
)
def test_as_data_keeps_one_document_an_item(source, expected):
    assert [(document.id, document.text) for document in as_data(source)] == expected


def test_as_data_cleans_triples():
    frame = pd.DataFrame({"userID": [1, 2, None], "URL": ["a", "b", "c"], "tag": [7, 8, 9], "class": ["x", None, "z"]})
    frame.attrs["titles"] = {"a": "A"}
    triples = as_data(frame)
    assert triples.fillna("").to_numpy().tolist() == [["1", "a", "7", "x"], ["2", "b", "8", ""]]
    assert (triples.attrs["skipped"], triples.attrs["titles"]) == ([("table, row 2", "no user")], {"a": "A"})
    assert as_data(triples).equals(triples)


@pytest.mark.parametrize("source", [7, {"a": "b"}, [["a"]], pd.DataFrame({"x": ["a"]}), "some text, not a list"])
def test_as_data_refuses_what_it_cannot_read(source):
    with pytest.raises(InputError, match=r"Give|Rename"):
        as_data(source)


def test_a_fingerprint_needs_nothing_heavy():
    code = (
        "import sys, webclust.corpora as c; c.fingerprint(sys.argv[1]); print({'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code, INPUTS], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("name", "size", "classes"),
    [
        ("manual", 773, 10),
        ("headlines", 10_000, 10),
        ("plos", 344, 4),
        ("wikipedia", 9033, 11),
        ("wikipedia-es", 6239, 8),
    ],
)
def test_named_corpora_are_as_described(name, size, classes):
    corpus = load_corpus(name)
    assert (len({item.id for item in corpus}), len(corpus.classes), corpus.skipped) == (size, classes, [])
    assert f"{size:,} " in describe(name)
    assert f"in {classes} " in describe(name)


def test_the_manual_does_not_name_its_classes_in_dotted_paths():
    assert not [page.id for page in load_corpus("manual") if "eric7." in page.title + page.text]


def test_lastfm_has_no_genre_tags_left():
    triples = load_corpus("lastfm")
    assert (triples["resource"].nunique(), triples["class"].nunique()) == (2011, 10)
    assert not triples["tag"].isin(["1", "24", "83"]).any()
    assert set(load_corpus("lastfm", ["jazz"])["class"]) == {"jazz"}


def test_lastfm_equals_its_original_but_for_tag_names(reference):
    original, columns = load_corpus(reference / "hetrec-lastfm"), ["user", "resource", "class"]
    assert original[columns].equals(load_corpus("lastfm")[columns])
    assert original["tag"][0] == "chillout"
