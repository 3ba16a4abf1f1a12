"""Which files of a folder are read, and what is said of the rest."""

import json
import shutil
import struct
import zipfile
import zlib
from collections import Counter

import pandas as pd
import pytest

from webclust import InputError, read_documents, read_tags, read_trees
from webclust.corpora import as_data, check_kind, fingerprint

PAGES = {"index.html": "<p>home", "guide/a.html": "<p>kilns", "guide/b.html": "<p>glaze"}
FEED = "<rss><channel><item><title>Kilns</title></item></channel></rss>"
REPLY = json.dumps({"id": 7, "title": {"rendered": "Kilns"}, "content": {"rendered": "<p>kilns"}})


def ids(corpus):
    return [document.id for document in corpus]


@pytest.mark.parametrize(
    "rest",
    [
        {
            "_sources/index.rst.txt": "home",
            "_sources/guide/a.rst.txt": "kilns",
            "_static/glossary.json": '{"kiln": {"title": "kiln", "body": "an oven"}}',
        },
        {
            "fonts/css?family=Lato": "@font-face {font-family: Lato}",
            "wp-json/wp/v2/posts/7": REPLY,
            "wp-json/index.html": '{"name": "Pottery", "description": "A site"}',
            "feed/index.html": FEED,
            "xmlrpc.php?rsd": "<?xml version='1.0'?><rsd/>",
            **{f"wp-json/oembed/embed?n={n}": "<?xml version='1.0'?><oembed/>" for n in range(9)},
        },
    ],
    ids=["documentation", "mirror"],
)
@pytest.mark.parametrize("form", ["site", "site.zip"])
def test_a_site_gives_its_pages_and_lists_the_rest(pack, form, rest):
    corpus = as_data(pack(form, PAGES | rest))
    assert (ids(corpus), [id for id, _ in corpus.skipped]) == (sorted(PAGES), sorted(rest))


def test_pages_with_their_sources_beside_them_are_a_site(pack):
    files = {f"{name}.{kind}": "kilns" for name in "ab" for kind in ("html", "txt")} | {"notes.txt": "glazes"}
    assert ids(read_documents(pack("manual", files))) == ["a.html", "b.html"]


def test_texts_and_tables_are_read_where_there_is_no_site(pack):
    notes = {f"{n}.md": "A note" for n in range(5)}
    assert len(read_documents(pack("notes", notes | {"index.html": "a", "404.html": "b"}))) == 7
    mixed = {"a.html": "a", "b.html": "b", "c.txt": "c", "d.csv": "title\nd", "styles": "p {color: red}"}
    assert ids(read_documents(pack("mixed", mixed))) == ["a.html", "b.html", "c.txt", "d.csv#1"]


@pytest.mark.parametrize("pattern", ["guide/*", "guide", "guide/", "./guide", "*/?.html", "www/guide/*"])
def test_exclude_leaves_the_other_ids_as_they_were(pack, pattern):
    folder = pack("mirror", {f"www/{name}": page for name, page in PAGES.items()})
    corpus = read_documents(folder, exclude=pattern)
    assert (ids(corpus), corpus.files) == (["www/index.html"], ["www/index.html"])
    assert corpus.skipped == [("www/guide/a.html", "excluded"), ("www/guide/b.html", "excluded")]
    assert ids(as_data(folder, exclude=["index.html"])) == ["www/guide/a.html", "www/guide/b.html"]
    with pytest.raises(InputError, match="excluded"):
        as_data(folder, exclude=["*"])


def test_ids_and_exclusions_hold_when_a_second_sub_folder_appears(pack):
    files = {
        "blog/a.html": "a",
        "blog/drafts/b.html": "b",
        "blog/drafts/pay.pdf": "%PDF-",
        "blog/c.csv": "id,text\n7,c",
    }
    first = as_data(pack("site", files), exclude=["drafts"])
    later = as_data(pack("site", {"shop/d.html": "d"}), exclude=first.options["exclude"])
    assert (ids(first), ids(later)) == (["blog/a.html", "blog/c.csv#7"], [*ids(first), "shop/d.html"])
    assert first.skipped == later.skipped == [("", "excluded")] * 2
    inside = as_data(later.root / "blog", exclude=later.options["exclude"], root=later.root)
    assert (ids(inside), inside.labels, inside.files) == (ids(first), ["blog"] * 2, ["blog/a.html", None])
    assert ids(as_data(later.root / "blog/c.csv", root=later.root)) == ["blog/c.csv#7"]


def test_files_from_several_trees_name_no_user(save):
    paths = [save(name, "a") for name in ("home/ann/site/a.html", "srv/b.html", "mnt/c/Users/ann/c.html")]
    corpus = as_data(pd.Series(paths, index=[4, 2, 3]))
    assert (ids(corpus), corpus.index.tolist()) == (["site/a.html", "srv/b.html", "c.html"], [4, 2, 3])
    assert "ann" not in repr([corpus.files, corpus.labels, corpus.name])


def test_a_corpus_says_which_ids_are_only_positions(pack):
    files = {"a.html": "a", "b.csv": "id,text\n7,b\n,c", "c.rss": FEED}
    assert read_documents(pack("mixed", files)).positional == [False, False, True, True]
    frame = pd.DataFrame({"text": ["a", "b"]}, index=[5, 9])
    assert [as_data(data).positional for data in (frame, frame.rename_axis("ticket"))] == [[True, True], None]


def test_a_remembered_selector_is_used_only_where_it_applies(save):
    earlier = as_data(save("a.html", "<p>one<p>two"), selector="p")
    assert (earlier.name, earlier.options) == ("a.html", {"selector": "p"})
    sources = [save("b.html", "<p>1<p>2<p>3"), save("b.csv", "text\na"), ["a", "b"]]
    assert [len(as_data(source, remembered=earlier.options)) for source in sources] == [3, 1, 2]


def test_exclude_takes_rows_and_resources_too(save):
    corpus = as_data(save("a.csv", "id,text,views\ndraft-1,a,5\npost-1,b,6"), exclude=["draft-*"])
    assert (ids(corpus), corpus.columns) == (["post-1"], {"views": [6]})
    triples = as_data(save("b.csv", "user,url,tag\n1,a.org,x\n1,b.org,y"), exclude=["a.*"])
    assert (list(triples["resource"]), triples.attrs["skipped"]) == (["b.org"], [("", "excluded")])


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", "title\na", {"selector": "div"}, "`selector` is for a page"),
        ("a.html", "<p>a", {"columns": {"text": "body"}}, "`columns` is for a table"),
        ("a.csv", "title\na", {"element": "item"}, "`element` is for XML"),
        ("a.csv", "title\na", {"classes": {"a": "b"}}, "no 'resource' column"),
        ("a.xml", "<a/>", {"element": "a", "selector": "a"}, "another option"),
        ("a.html", "<p>a", {"selector": "p", "as_tags": True}, "calls for tags"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(save, name, content, options, cause):
    with pytest.raises(InputError, match=cause):
        as_data(save(name, content), **options)


@pytest.mark.parametrize("spell", [str, lambda path: path])
def test_a_list_of_file_names_is_read_in_its_order(pack, spell):
    folder = pack("pages", {"z/my page.html": "<p>last", "a/b.txt": "first", "a/unlisted.html": "x", "c.pdf": "%PDF-"})
    paths = [spell(folder / name) for name in ("z/my page.html", "c.pdf", "a/b.txt")]
    corpus = as_data(paths)
    assert [(d.id, d.text) for d in corpus] == [("z/my page.html", "last"), ("a/b.txt", "first")]
    assert (corpus.labels, corpus.root, corpus.skipped[0].id) == (["z", "a"], folder.resolve(), "c.pdf")
    assert as_data(pd.Series(paths, index=[5, 9, 2])).index.tolist() == [5, 2]
    with pytest.raises(InputError, match="no file or folder"):
        as_data([*paths, spell(folder / "absent.html")])


def test_texts_that_mention_files_stay_texts():
    texts = ["How to edit index.html", "https://e.org/a.html", "tests"]
    assert [[document.text for document in as_data([text])] for text in texts] == [[text] for text in texts]
    with pytest.raises(InputError, match="no file or folder"):
        as_data(["pages/a.html", "pages/b.html"])


def test_xml_is_known_by_content(pack):
    folder = pack("help", {f"{n}.page": f'<?xml version="1.0"?><page><p>打印机 {n}</p></page>' for n in range(3)})
    assert [document.text for document in as_data(folder)] == ["打印机 0", "打印机 1", "打印机 2"]
    assert read_trees(folder).files == ["0.page", "1.page", "2.page"]


@pytest.mark.parametrize("form", ["", ".tar", ".zip"])
def test_nothing_names_a_folder_above_the_input(pack, tmp_path, form):
    link = f'<DT><A HREF="file://{tmp_path}/plan.html" TAGS="x">Plan</A>'
    files = {"a.html": "a", "b.png": b"\x89PNG", "me.html": f"<!DOCTYPE NETSCAPE-Bookmark-file-1>{link}"}
    path = pack(f"site{form}", {f"{tmp_path}/{name}" if form else name: content for name, content in files.items()})
    corpus, triples = read_documents(path), read_tags(path)
    said = repr([corpus.items, corpus.labels, corpus.skipped, corpus.files, triples.to_dict(), triples.attrs])
    assert (len(corpus), len(triples)) == (2, 1)
    assert tmp_path.name not in said


def test_skipped_rows_share_their_reasons(save):
    corpus = read_documents(save("a.csv", "title,url\na,u\n" + ",u\n" * 600 + "a,b,c\n" * 23))
    assert sorted(Counter(reason for _, reason in corpus.skipped).values()) == [23, 600]
    assert len({id for id, _ in corpus.skipped}) == 623


def test_only_what_is_read_enters_the_fingerprint(pack):
    before = fingerprint(folder := pack("pages", {"a.html": "a", "b.csv": "title\nb"}))
    manifest = {"format_version": 1, "files": {"items.json": ""}}
    litter = {".DS_Store": "x", "log.out": "x", "README.md": "x", "a.png": b"\x89PNG", "items.json": '["a"]'}
    litter |= {"manifest.json": json.dumps(manifest | {"kind": "result"}), "sweeps/a/runs/1/a.csv": "title\na"}
    pack("pages", litter | {"sweeps/a/manifest.json": json.dumps(manifest | {"kind": "sweep"})})
    assert (fingerprint(folder), ids(read_documents(folder))) == (before, ["a.html", "b.csv#1"])
    assert fingerprint(pack("pages", {"b.csv": "title\nc"})) != before


def test_the_wrong_kind_is_refused(pack, save, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / "cache"))
    sources = {"documents": pack("p", {"a.txt": "a"}), "trees": save("a.xml", "<a/>"), "tags": "lastfm"}
    for held, source in [*sources.items(), ("tags", save("a.csv", "user,url,tag\n1,a,x"))]:
        check_kind(source, held)
        for kind in sources.keys() - {held}:
            with pytest.raises(InputError, match=r"No .* in|holds tags"):
                check_kind(source, kind)


@pytest.mark.parametrize(("checked", "name"), [(b"??/a.html", "体育/a.html"), (b"renamed since", "??/a.html")])
def test_a_zips_unicode_path_field(tmp_path, checked, name):
    info, path = zipfile.ZipInfo("??/a.html"), "体育/a.html".encode()
    info.extra = struct.pack("<HHBL", 0x7075, 5 + len(path), 1, zlib.crc32(checked)) + path + b"UT\1\0\0"
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(info, "a")
        archive.writestr("z.html", "z")
    assert name in ids(read_documents(tmp_path / "a.zip"))


@pytest.mark.parametrize(("form", "packed"), [("zip", "srv/site"), ("gztar", "srv/site"), ("gztar", ".")])
def test_an_archives_ids_hold_when_a_second_sub_folder_appears(pack, tmp_path, form, packed):
    site = pack("srv/site", {"blog/a.html": "a", "blog/old/b.html": "b"})
    above = site if packed == "." else tmp_path
    first = as_data(shutil.make_archive(tmp_path / "january", form, above, packed), exclude=["old/*.html"])
    pack("srv/site", {"shop/c.html": "c"})
    later = as_data(shutil.make_archive(tmp_path / "february", form, above, packed), exclude=first.options["exclude"])
    assert (ids(first), ids(later)) == (["blog/a.html"], ["blog/a.html", "shop/c.html"])


def test_an_archive_that_lists_no_folders_is_named_after_the_one_that_was_packed(pack):
    assert ids(read_documents(pack("site.zip", {"site/blog/a.html": "a"}))) == ["blog/a.html"]
    assert ids(read_documents(pack("other.zip", {"home/ann/blog/a.html": "a"}))) == ["a.html"]
