"""Pages from folders, archives and crawls."""

import gzip
import io
import subprocess
import sys
from collections import Counter
from email.message import EmailMessage

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from webclust import InputError, read_documents

FILES = {
    "zoo/b.html": "<title>Lion</title><p>A <b>big</b> cat",
    "café/deep/a.htm": "<p>Espresso",
    "zoo/a.txt": "Tiger\nstripes\r\n\r\nNight hunter",
    "zoo/c.html.gz": gzip.compress(b"<p>Puma"),
    "zoo/logo.png": b"\x89PNG\r\n\x1a\n\0\0",
    "zoo/style.css": "p {color: red}",
    "zoo/empty.html": "",
    ".git/config": "[core]",
    "README.md": "Collected in May",
}


def contents(corpus):
    return [(d.id, d.title, d.text, d.emphasis) for d in corpus], corpus.labels, corpus.skipped


def test_a_folder_gives_classes_and_accounts_for_every_file(pack):
    corpus = read_documents(pack("pages", FILES))
    assert [document.id for document in corpus] == ["café/deep/a.htm", "zoo/a.txt", "zoo/b.html", "zoo/c.html.gz"]
    assert [document.text for document in corpus] == ["Espresso", "Tiger stripes\nNight hunter", "A big cat", "Puma"]
    assert (corpus.labels, corpus.groups) == (["café", "zoo", "zoo", "zoo"], None)
    assert [name for name, _ in corpus.skipped] == [
        ".git",
        "README.md",
        "zoo/empty.html",
        "zoo/logo.png",
        "zoo/style.css",
    ]
    assert {document.url for document in corpus} == {""}
    assert corpus.files == ["café/deep/a.htm", "zoo/a.txt", "zoo/b.html", None]
    assert all((corpus.root / file).is_file() for file in corpus.files[:3])


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
@pytest.mark.parametrize("prefix", ["", "./", "export/"])
def test_an_archive_reads_as_its_folder(pack, name, prefix):
    archive = pack(name, {prefix + member: content for member, content in reversed(FILES.items())})
    assert contents(read_documents(archive)) == contents(read_documents(pack("pages", FILES)))


def test_an_archive_is_known_by_content(pack, tmp_path):
    assert len(read_documents(pack("a.tar.gz", FILES).rename(tmp_path / "webkb-data.gtar.gz"))) == 4


def test_a_flat_folder_has_no_classes_and_a_loose_page_none(pack):
    assert read_documents(pack("flat", {"only/a.html": "a", "only/b.html": "b"})).labels is None
    assert read_documents(pack("loose", {"a.html": "a", "x/b.html": "b"})).labels == [None, "x"]


def test_zips_from_macos_and_chinese_windows(pack, save):
    mac = {"p/cafe\u0301/a.html": "a", "p/tea/b.html": "b", "__MACOSX/p/._a.html": "\0", "p/.DS_Store": "\0"}
    assert read_documents(pack("mac.zip", mac)).labels == ["café", "tea"]
    names = {"AAAAAAAA": "体育新闻", "BBBBBBBB": "财经报道"}
    data = pack("ascii.zip", {f"{name}\\1.html": "x" for name in names}).read_bytes()
    for placeholder, name in names.items():
        data = data.replace(placeholder.encode(), name.encode("gbk"))
    assert read_documents(save("gbk.zip", data)).classes == sorted(names.values())


def test_the_folder_beside_a_saved_page_is_not_a_class(pack):
    corpus = read_documents(pack("saved", {"Cats.html": "cats", "Cats_files/ad.html": "buy", "Dogs.html": "dogs"}))
    assert ([d.id for d in corpus], corpus.labels, len(corpus.skipped)) == (["Cats.html", "Dogs.html"], None, 1)


@pytest.mark.parametrize(
    "content",
    [
        b"HTTP/2 301\r\nlocation: /\r\n\r\nHTTP/2 200\r\ncontent-type:text/html; charset=koi8-r\r\n\r\n<p>\xcd\xc9\xd2",
        "WWW Alert:  Redirected\nDate: Mon\ngarbled\nContent-type: text/html\n\nмир".encode(),
        "Date: Mon, 02 Dec 1996 15:04:25 GMT\nServer: NCSA\n\n<html>мир".encode(),
        "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><body>мир</body></html>".encode(),
        "<p>мир".encode("utf-16"),
    ],
)
def test_pages_as_crawlers_save_them(save, content):
    assert read_documents(save("index.php@id=1", content))[0].text == "мир"


def test_a_saved_reply_keeps_its_last_status(pack):
    replies = {"a": "HTTP/1.1 301 Moved\n\nHTTP/1.1 404 Not Found\nContent-Type: text/html\n\n<p>Gone", "b.html": "b"}
    assert read_documents(pack("crawl", replies)).columns == {"status": [404, None]}


def test_text_that_only_looks_like_a_header_is_kept(save):
    assert read_documents(save("a.txt", "Note: a<b\nServer: slow\n\nBye"))[0].text == "Note: a<b Server: slow\nBye"


def test_a_page_saved_as_one_file(save):
    message = EmailMessage()
    message.set_content("<title>Té</title><p>Hojas " + "verdes " * 30, subtype="html", cte="quoted-printable")
    message["Content-Location"] = "https://example.org/te"
    message.add_related(b"\x89PNG", "image", "png")
    (page,) = read_documents(save("te.mhtml", message.as_bytes()))
    assert (page.title, page.text, page.url) == ("Té", "Hojas" + " verdes" * 30, "https://example.org/te")


def test_banksearch_by_its_description(pack):
    page = "ID={0}\r\nURL=http://example.org/{0}\r\nSIZE=9\r\nDATASET=Java\r\nHTML=<title>T</title>\r\n<p>Body"
    corpus = read_documents(pack("bank", {f"{id}.txt": page.format(id) for id in ("A0001", "E0621")}))
    assert corpus.labels == ["A", "E"]
    assert (corpus[1].title, corpus[1].text, corpus[1].url) == ("T", "Body", "http://example.org/E0621")


def test_ids_are_unique_across_and_within_files(pack):
    feed = "<rss><channel><item><title>x</title></item></channel></rss>"
    corpus = read_documents(pack("f", {"a.csv": "id,title\n1,a\n1,b\n1 (2),c", "b.csv": "title\nd", "c.rss": feed}))
    assert [d.id for d in corpus] == ["a.csv#1", "a.csv#1 (3)", "a.csv#1 (2)", "b.csv#1", "c.rss#1"]


def test_bookmarks_keep_folders_notes_and_tags(save):
    export = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p>
    <DT><H3>Food &amp; drink</H3><DD>Folder note<DL><p><DT><A HREF="https://e.org/?a=1&amp;b=>" TAGS="tea">Oolong</A>
    <DD>Brew it hot</DL><p><DT><A HREF="javascript:go()">Tool</A><DT><A HREF="https://e.org/2">Maps</A></DL></DL>"""
    corpus = read_documents(save("bookmarks.html", export))
    assert [(d.title, d.text, d.url) for d in corpus] == [
        ("Oolong", "Brew it hot. tea", "https://e.org/?a=1&b=>"),
        ("Maps", "", "https://e.org/2"),
    ]
    assert (corpus.labels, len(corpus.skipped)) == (["Food & drink", None], 1)


def crawl(compress):
    """A WARC file as warcio writes it."""
    stream = io.BytesIO()
    writer = WARCWriter(stream, gzip=compress)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
    html, zipped = ("Content-Type", "text/html; charset=gbk"), gzip.compress(b"<p>second")
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(zipped), zipped)
    for name, status, headers, body in [
        ("a", "200 OK", [html], "<p>第一".encode("gbk")),
        ("gone", "404 Not Found", [html], b"<p>missing"),
        ("logo", "200 OK", [("Content-Type", "image/png")], b"\x89PNG"),
        ("b", "200 OK", [html, ("Content-Encoding", "gzip"), ("Transfer-Encoding", "chunked")], chunks),
        ("a", "200 OK", [html], b"<p>" + b" ".join(b"%d" % number for number in range(500))),
    ]:
        http = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
        record = writer.create_warc_record(
            f"http://e.org/{name}", "response", io.BytesIO(body), len(body), http_headers=http
        )
        writer.write_record(record)
    return stream.getvalue()


@pytest.mark.parametrize("compress", [False, True])
def test_a_crawl(save, compress):
    assert read_documents(save("in/a.warc", crawl(compress)).parent)[0].id == "http://e.org/a"
    corpus = read_documents(save("crawl.warc" + ".gz" * compress, crawl(compress)))
    assert [document.id for document in corpus] == ["http://e.org/a", "http://e.org/b", "http://e.org/a (2)"]
    assert [document.text for document in corpus][:2] == ["第一", "second"]
    assert ["404" in corpus.skipped[0].reason, "image/png" in corpus.skipped[1].reason] == [True, True]


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("lost", [30, 300, 1100])
def test_a_truncated_crawl_is_reported_and_no_page_is_half_read(save, compress, lost):
    corpus = read_documents(save("crawl.warc", crawl(compress)[:-lost]))
    assert [document.text for document in corpus] == ["第一", "second"]
    assert "truncated" in corpus.skipped[-1].reason


def test_a_plain_script_reads_pages_without_pandas(pack, save):
    code = "import sys, webclust; print(len(webclust.read_documents(sys.argv[1])), 'pandas' in sys.modules)"
    done = subprocess.run(
        [sys.executable, save("script.py", code), pack("pages", FILES)], capture_output=True, text=True
    )
    assert done.stdout.split() == ["4", "False"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.7", "not a page"),
        ("a.xml", b"<record/>", "read_trees"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "save it as .xlsx"),
        ("a.zip", b"PK\x03\x04cut", "cannot be opened"),
        ("a.tar.gz", b"<html>Access denied", "cannot be opened"),
        ("a.csv", b"", "empty"),
        ("a.json", b'{"title": ', "not valid JSON"),
    ],
)
def test_a_file_that_gives_nothing_names_the_cause(save, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_documents(save(name, content))


@pytest.mark.parametrize("path", ["", "absent", "x" * 5000, "a\0b"], ids=["empty", "absent", "long", "nul"])
def test_a_missing_path(path):
    with pytest.raises(InputError, match="no file or folder"):
        read_documents(path)


def test_webkb_as_distributed(reference):
    corpus = read_documents(reference / "webkb.tar.xz")
    sizes = Counter(corpus.labels)
    assert (len(corpus), corpus.skipped) == (8282, [])
    assert [sizes[name] for name in ("course", "faculty", "project", "student")] == [930, 1124, 504, 1641]
    assert not [
        document.id for document in corpus if document.text.startswith(("MIME-Version", "Server:", "WWW Alert"))
    ]
    assert corpus[0].url == "http://cs.cornell.edu/Info/Courses/Current/CS415/CS414.html"


def test_an_earlier_report_is_not_a_page(pack):
    report = '<!doctype html><meta name="generator" content="webclust"><p>Clusters'
    corpus = read_documents(pack("pages", {"a.html": "a", "clusters/report.html": report}))
    assert (len(corpus), corpus.labels, corpus.skipped[0].id) == (1, None, "clusters/report.html")


def test_prose_with_a_tab_and_a_heading_is_not_a_table(save):
    assert [d.text for d in read_documents(save("a.txt", "By\tAnn\n\nAbstract\nCats"))] == ["By Ann\nAbstract Cats"]
