"""Encodings, crawls, Markdown, and the dates that some formats carry."""

import json

import pytest

from webclust import InputError, read_documents, read_tags, read_trees

NOON = "2024-05-01T12:00:00+00:00"
SECONDS = 1_714_564_800
HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


def record(name, block, **fields):
    fields = {"Type": "response", "Target_URI": f"http://e.org/{name}", "Date": "2024-05-01T12:00:00Z"} | fields
    header = "".join(f"WARC-{key.replace('_', '-')}: {value}\r\n" for key, value in fields.items())
    return b"WARC/1.1\r\n%bContent-Length: %d\r\n\r\n%b\r\n\r\n" % (header.encode(), len(block), block)


@pytest.mark.parametrize(
    ("declared", "text"),
    [("iso-8859-1", "It’s a café"), ("gbk", "你好世界"), ("shift_jis", "東京の天気"), ("koi8-r", "Привет")],
)
def test_a_declaration_holds_unless_the_bytes_are_utf8(save, declared, text):
    for encoding in ("utf-8", "cp1252" if declared == "iso-8859-1" else declared):
        page = f"<meta charset={declared}><p>{text}".encode(encoding)
        served = f"HTTP/1.1 200 OK\nContent-Type: text/html; charset={declared}\n\n<p>{text}".encode(encoding)
        assert [read_documents(save("a.html", content))[0].text for content in (page, served)] == [text, text]
    quoting = read_documents(save("a.md", f"Put `<meta charset={declared}>` first. {text}"))
    assert quoting[0].text == f"Put <meta charset={declared}> first. {text}"


def test_a_character_cut_in_half_costs_only_itself(save):
    text = "央行宣布下调存款利率，这是今年以来第二次调整，市场普遍认为房价将会受到影响"
    page = f"<meta charset=utf-8><p>{text}".encode() + "番".encode()[:2] + b"<p>end"
    assert read_documents(save("a.html", page))[0].text == f"{text}\ufffd\nend"


def test_the_first_accent_may_come_late(save):
    for encoding in ("utf-8", "cp1252"):
        table = ("text\n" + "plain words\n" * 30_000 + "La canción del niño").encode(encoding)
        assert read_documents(save("a.csv", table))[-1].text == "La canción del niño"


def test_a_crawl_lists_what_is_no_whole_page_and_joins_segments(save):
    first, partial = HTML + b"<p>first ", b"HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 0-5/%d\r\n\r\n<p>abc"
    rest = {"Type": "continuation", "Segment_Origin_ID": "<1>", "Segment_Number": 2}
    crawl = [
        record("long", first, Record_ID="<1>", Segment_Number=1),
        record("again", HTML, Type="revisit"),
        record("long", b"second", Segment_Total_Length=len(first) + 6, **rest),
        record("piece", partial % 900),
        record("all", partial % 6),
        record("half", first, Record_ID="<2>", Segment_Number=1),
    ]
    corpus = read_documents(save("a.warc", b"".join(crawl)))
    assert [(d.id, d.text) for d in corpus] == [("http://e.org/long", "first second"), ("http://e.org/all", "abc")]
    reasons = {id.rpartition("/")[2]: reason for id, reason in corpus.skipped}
    assert list(reasons) == ["again", "piece", "half"]
    assert all(word in reason for word, reason in zip(["revisit", "206", "segments"], reasons.values(), strict=True))


@pytest.mark.parametrize("kept", [3, 30, -60, -12, -6])
def test_a_crawl_cut_anywhere_in_a_record_says_so(save, kept):
    corpus = read_documents(save("a.warc", record("a", HTML + b"a") + record("b", HTML + b"<p>second")[:kept]))
    assert (len(corpus), corpus.skipped[0].id) == (1, "a.warc, after 1 records")


CHROME = {"name": "a", "url": "http://e.org", "date_added": str((SECONDS + 11_644_473_600) * 10**6)}
FIREFOX = {"title": "a", "uri": "http://e.org", "dateAdded": SECONDS * 10**6}
DATED = {
    "a.rss": "<rss><channel><item><title>a</title><pubDate>Wed, 01 May 2024 14:00:00 +0200</pubDate></item>"
    "</channel></rss>",
    "a.atom": "<feed><entry><title>a</title><updated>2025-01-01</updated><published>2024-05-01T12:00:00Z</published>"
    "</entry></feed>",
    "feed.json": json.dumps({"items": [{"content_text": "a", "date_published": "2024-05-01T08:00:00-04:00"}]}),
    "browser.html": f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DT><A HREF="http://e.org" ADD_DATE="{SECONDS}">a</A>',
    "pocket.html": f'<ul><li><a href="http://e.org" time_added="{SECONDS}">a</a>',
    "delicious.xml": '<posts><post href="http://e.org" description="a" time="2024-05-01T12:00:00Z"/></posts>',
    "pinboard.json": json.dumps([{"href": "u", "description": "a", "extended": "", "tags": "", "time": NOON}]),
    "Bookmarks": json.dumps({"roots": {"bookmark_bar": {"children": [CHROME]}}}),
    "firefox.json": json.dumps({"type": "text/x-moz-place-container", "children": [{"children": [FIREFOX]}]}),
    "a.warc": record("a", HTML + b"a"),
    "a.md": "+++\ndate = 2024-05-01T12:00:00Z\n+++\na",
}


@pytest.mark.parametrize("name", DATED)
def test_dates_are_kept(save, name):
    assert read_documents(save(name, DATED[name])).columns["date"] == [NOON]


def test_an_item_without_a_date_has_none(pack):
    folder = pack("f", {"a.rss": DATED["a.rss"], "b.rss": DATED["a.rss"].replace("May", "soon")})
    assert read_documents(folder).columns == read_trees(folder).columns == {"date": [NOON, None]}
    assert read_documents(folder / "b.rss").columns == {}


def test_the_folders_of_json_bookmarks_are_classes_and_tags(save):
    bar = {"name": "Bookmarks bar", "children": [{"name": "Garden", "children": [CHROME]}, CHROME]}
    path = save("Bookmarks", json.dumps({"roots": {"bookmark_bar": bar}}))
    assert (read_documents(path).labels, list(read_tags(path)["tag"])) == (["Garden", None], ["Garden"])


@pytest.mark.parametrize(
    ("markdown", "title", "text"),
    [
        ("---\r\ntitle: 'A: b'\r\ntags:\r\n- x\r\n---\r\nBody", "A: b", "Body"),
        ("---\nNo front matter here\n\n---\nBody", "", "No front matter here\nBody"),
        ("![A kiln](k.png) See [this][1] on <title> tags\n\n[1]: http://e.org", "", "See this on <title> tags"),
    ],
)
def test_markdown_reads_as_its_page(save, markdown, title, text):
    assert [(d.title, d.text) for d in read_documents(save("a.md", markdown))] == [(title, text)]


@pytest.mark.parametrize(
    "page",
    [
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><style/></head><body><textarea/>kept</body></html>',
        '<head><noscript>&lt;img src="p.gif"&gt;</noscript></head>kept',
        '<x-a><template shadowroot="open"><x-b><template shadowrootmode="open">kept</template></x-b></template></x-a>',
    ],
)
def test_what_a_browser_shows_is_the_text(save, page):
    assert read_documents(save("a.html", page))[0].text == "kept"


GERMAN = "Wählen Sie die Größe für das Menü"


def test_one_stray_byte_costs_only_itself(save):
    table = ("text\n" + f"{GERMAN}\n" * 200).encode() + b"Caf\xe9 am Markt"
    assert {document.text for document in read_documents(save("a.csv", table))} == {GERMAN, "Caf\ufffd am Markt"}
    page = f"<meta charset=utf-8><p>{GERMAN}".encode() + b"<p>\xa9 2024"
    assert read_documents(save("a.html", page))[0].text == f"{GERMAN}\n\ufffd 2024"


def test_a_table_that_is_half_in_another_encoding_names_the_cause(save):
    rows = f"{GERMAN}\n" * 20
    with pytest.raises(InputError, match="some lines are UTF-8 and others, such as line 22, are not"):
        read_documents(save("a.csv", f"text\n{rows}".encode() + rows.encode("cp1252")))


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [("iso-8859-9", "cp1254", "“Ağır” İş"), ("tis-620", "cp874", "“ภาษาไทย”…"), ("euc-kr", "cp949", "똠방각하")],
)
def test_a_declaration_is_read_as_browsers_read_it_and_outlasts_a_bad_byte(save, declared, encoding, text):
    page = f"<meta charset={declared}><p>{text}<p>".encode(encoding) + b"\x81"
    assert read_documents(save("a.html", page))[0].text == f"{text}\n\ufffd"


def test_a_coding_that_is_none_at_all(save):
    replies = [HTML.replace(b"OK", b"OK\r\nContent-Encoding: " + coding) + b"<p>kilns" for coding in (b"none", b"br")]
    corpus = read_documents(save("a.warc", record("a", replies[0]) + record("b", replies[1])))
    assert ([d.text for d in corpus], corpus.columns["status"], len(corpus.skipped)) == (["kilns"], [200], 1)


@pytest.mark.parametrize(("name", "start"), [("a.html", "<meta charset=utf-8><p>"), ("a.txt", "\ufeff")])
def test_declared_utf8_outlasts_more_stray_bytes_than_it_has_accents(save, name, start):
    content = f"{start}café ".encode() + "“au lait”".encode("cp1252")
    assert read_documents(save(name, content))[0].text == "café \ufffdau lait\ufffd"


def test_what_only_looks_like_an_entity_loses_no_feed(save):
    feed = "<rss><channel><item><title>R&D; Q&A &eacute;</title></item></channel></rss>"
    assert read_documents(save("a.rss", feed))[0].title == "R&D; Q&A é"
