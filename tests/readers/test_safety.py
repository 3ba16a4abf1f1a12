"""Limits, damaged files, and input that no one meant to be read."""

import gzip
import io
import os
import subprocess
import sys
import tarfile
import zipfile
import zlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclust import InputError, limits, read_documents, read_tags
from webclust.corpora import as_data

GOOD = {"a.html": "<p>first", "z.html": "<p>last"}


def warc_record(http):
    fields = b"WARC-Type: response\r\nWARC-Target-URI: http://e.org\r\nContent-Length: %d" % len(http)
    return b"WARC/1.0\r\n%b\r\n\r\n%b\r\n\r\n" % (fields, http)


@pytest.fixture
def small_limits(monkeypatch):
    for name in ("MAX_PAGE_BYTES", "MAX_FILE_BYTES", "FREE_EXPANSION_BYTES"):
        monkeypatch.setattr(limits, name, 100_000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 20)


@pytest.mark.parametrize("form", ["folder", "a.zip", "a.tar", "a.tar.gz"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("big.html", b"x" * 500_000),
        ("big.html.gz", gzip.compress(b"x" * 500_000)),
        ("cut.gz", gzip.compress(b"<p>x")[:-9]),
    ],
    ids=["large", "expanding", "damaged"],
)
def test_one_bad_file_never_costs_the_rest(pack, monkeypatch, small_limits, form, name, content):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 200_000)
    corpus = read_documents(pack(form, {"a.html": GOOD["a.html"], name: content, "z.html": GOOD["z.html"]}))
    assert ([document.text for document in corpus], [id for id, _ in corpus.skipped]) == (["first", "last"], [name])


@pytest.mark.parametrize(("tag", "count"), [("<div>", 20_000), ("<p>", 2_000_001)])
def test_a_page_too_deep_or_with_too_many_tags_is_skipped(pack, tag, count):
    corpus = read_documents(pack("folder", GOOD | {"deep.html": tag * count}))
    assert (len(corpus), corpus.skipped[0].id) == (2, "deep.html")


@pytest.mark.parametrize("form", ["a.zip", "a.tar.xz"])
@pytest.mark.parametrize("inner", [bytes, gzip.compress])
def test_many_files_that_together_expand_too_far(pack, small_limits, form, inner):
    with pytest.raises(InputError, match="expands more than 20 times"):
        read_documents(pack(form, {f"{number}.html": inner(b"x" * 90_000) for number in range(20)}))


def test_too_many_files_documents_or_rows(pack, save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ITEMS", 5)
    monkeypatch.setattr(limits, "MAX_ROWS", 9)
    for path, cause in {
        pack("a.zip", dict.fromkeys("abcdef", "x")): "more than 5 files",
        save("a.csv", "title\n" + "x\n" * 6): "more than 5 documents",
        save("b.csv", "title\n" + "x\n" * 10): "more than 9 rows",
        save("c.csv", "title,url\n" + "x,y,z\n" * 6): "more than 5 rows cannot be read",
        save("a.json", "[" + "0," * 20 + "0]"): "more than 9 JSON values",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_documents(path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_table_that_repeats_one_long_text(tmp_path, small_limits, name):
    table = pd.DataFrame({"text": ["word " * 2000] * 200})
    (table.to_excel if name == "a.xlsx" else table.to_parquet)(tmp_path / name)
    with pytest.raises(InputError, match="limit for this table"):
        read_documents(tmp_path / name)


def test_quotes_that_reopen_on_every_line_are_refused_early(save):
    with pytest.raises(InputError, match="never closed"):
        read_documents(save("a.csv", "title,text\n" + 'a","b\n' * 5000))


@pytest.mark.parametrize("form", ["a.zip", "a.tar"])
def test_nothing_is_unpacked(pack, tmp_path, form):
    archive = pack(form, {"../../out.html": "a", f"{tmp_path}/in.html": "b"})
    assert not [d.id for d in read_documents(archive) if d.id.startswith(("/", ".."))]
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and named pipes")
def test_links_and_pipes_are_not_followed(pack, save, tmp_path):
    folder = pack("folder", GOOD)
    (folder / "link.txt").symlink_to(save("private.txt", "secret"))
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(folder, "folder")
    for source in (folder, tmp_path / "a.tar"):
        corpus = read_documents(source)
        assert (len(corpus), [id for id, _ in corpus.skipped]) == (2, ["link.txt", "loop", "pipe"])


@pytest.mark.parametrize("length", [1024, 1100, 1600])
def test_a_truncated_tar_keeps_its_start_and_says_so(pack, save, length):
    corpus = read_documents(
        save("cut.tar", pack("a.tar", {"a.html": "first", "z.html": "x" * 400}).read_bytes()[:length])
    )
    assert [document.text for document in corpus] == ["first"]
    assert any("cut short" in reason for _, reason in corpus.skipped)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_the_real_limits_under_a_cap_on_memory_and_time(save, tmp_path):
    gigabyte = gzip.compress(b"x" * 1_000_000) * 1000
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1_000_000_000
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.html.gz", gigabyte)
    with save("sparse.html", "<p>").open("r+b") as sparse:
        sparse.truncate(5_000_000_000)
    http = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + zlib.compress(b"x" * 70_000_000, 1, 31)
    paths = [
        save("page.html.gz", gigabyte),
        save("header.tar.gz", gzip.compress(header.tobuf(tarfile.GNU_FORMAT)) + gigabyte),
        save("header.warc.gz", gzip.compress(b"WARC/1.0\r\nWARC-Type: ") + gigabyte),
        save("body.warc", warc_record(http)),
        save("deep.json", "[" * 1_000_000),
        tmp_path / "a.zip",
        tmp_path / "sparse.html",
    ]
    script = """if True:
        import resource, sys
        from webclust import InputError, read_documents
        resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        for path in sys.argv[1:]:
            try:
                read_documents(path)
            except InputError as error:
                print(error)
    """
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, env=environment)
    causes = [
        "limit of 64 MB",
        "impossible size",
        "impossible size",
        "limit for a page",
        "not valid JSON",
        "64 MB",
        "64 MB",
    ]
    assert done.stderr == ""
    assert [cause in line for cause, line in zip(causes, done.stdout.splitlines(), strict=True)] == [True] * 7


def samples():
    table = pd.DataFrame({"user": ["u", "v"], "url": ["http://e.org", "b"], "tag": ["t", "é"], "title": ["x", "y"]})
    workbook, zipped, tarred = io.BytesIO(), io.BytesIO(), io.BytesIO()
    table.to_excel(workbook)
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("é/a.csv"), table.to_csv())
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("é.html"))
    http = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<p>x\r\n0\r\n\r\n"
    return {
        "a.csv": table.to_csv(quoting=1).encode(),
        "a.json": table.to_json().encode(),
        "a.jsonl": table.to_json(orient="records", lines=True).encode(),
        "a.parquet": table.to_parquet(),
        "a.xlsx": workbook.getvalue(),
        "a.zip": zipped.getvalue(),
        "a.tar": tarred.getvalue()[:2048],
        "a.csv.gz": gzip.compress(table.to_csv().encode(), mtime=0),
        "a.warc": warc_record(http),
        "a.html": b'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><H3>f</H3><DL><A HREF="u" TAGS="t">x</A><DD>n</DL>',
        "a.mht": b'Content-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n\nx\n--b--',
    }


SAMPLES = samples()
EDIT = st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"[", b"-"]))


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=25)
@given(edits=st.lists(EDIT, min_size=1, max_size=3))
def test_a_damaged_file_gives_records_or_one_line(save, name, edits):
    data = bytearray(SAMPLES[name])
    for where, removed, inserted in edits:
        start = int(where * len(data))
        data[start : start + removed] = inserted
    path = save(name, bytes(data))
    for read in (read_documents, read_tags, as_data):
        outcome = outcome_of(read, path)
        assert len(outcome) > 0
        assert not isinstance(outcome, str) or "\n" not in outcome


def outcome_of(read, path):
    try:
        return read(path)
    except InputError as error:
        return str(error)


FOLDER = st.lists(st.sampled_from(["a/", "b/", "é d/"]), max_size=3).map("".join)


@given(st.dictionaries(FOLDER, st.binary(max_size=30), max_size=6))
def test_every_file_is_read_or_listed(pack, contents):
    files = {f"{folder}x.html": content for folder, content in contents.items()} | {"a/good.html": "text"}
    corpus = read_documents(pack("a.zip", files))
    assert len({document.id for document in corpus}) + len(corpus.skipped) == len(files)
