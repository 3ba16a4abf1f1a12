import shutil
import xml.etree.ElementTree as standard
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.errors import InputError
from webclust.readers import read_trees
from webclust.readers.feeds import is_feed, read_feed
from webclust.readers.files import File
from webclust.readers.trees import parse_tree
from webclust.readers.xml import DEEPEST_XML

INPUTS = Path(__file__).parents[1] / "inputs"
RSS = """<?xml version="1.0"?>
<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>Sport</title><link>https://example.org/sport</link>
<item><media:title>A photo</media:title><title>Cup &amp;amp; plate</title><link> https://example.org/1 </link>
<description>Short</description><content:encoded><![CDATA[<p>The <b>whole</b> story</p>]]></content:encoded></item>
<item><title>Draw</title><guid>https://example.org/2</guid><media:content>film</media:content>
<description>&lt;p&gt;No goals&lt;/p&gt;</description></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>The &lt;b&gt; tag</title>
<link rel="edit" href="https://example.org/edit"/><link href="https://example.org/b"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>two <em>three</em></p></div></content>
</entry></feed>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
<channel><title>Channel</title></channel><item><title>Only</title><description>item</description></item></rdf:RDF>"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def feed(text):
    return [(item.title, item.text, item.url) for item in read_feed(File("feed", text.encode()), None)]


def test_elements_attributes_and_mixed_text_are_nodes():
    tree = parse_tree('<x:p xmlns:x="u" z="1" a="2">one<!-- no --> two<b>three</b><?pi no?>four<br/></x:p>')
    assert tree.labels == ("p", "@a", "@z", "#text", "b", "#text", "br")
    assert tree.parents == (-1, 0, 0, 0, 0, 0, 0)
    assert tree.text == "2 1 one two three four"


@pytest.mark.parametrize(
    ("name", "count", "phrases"),
    [
        ("feed-gb2312.xml", 2, ["镕炉", "存款利率下调"]),
        ("feed-html-entities.xml", 2, ["Café", "Picking leaves"]),
        ("record-missing-dtd.xml", 1, ["Città"]),
    ],
)
def test_ordinary_files_read_right(name, count, phrases):
    file = File(name, (INPUTS / name).read_bytes())
    readings = [[tree.text for tree in read_trees(INPUTS / name)]]
    assert is_feed(file) == name.startswith("feed")
    if is_feed(file):
        readings.append([f"{item.title} {item.text}" for item in read_feed(file, None)])
    for texts in readings:
        assert len(texts) == count
        assert all(phrase in " ".join(texts) for phrase in phrases)
        assert "<p>" not in " ".join(texts)


def test_each_kind_of_feed_gives_title_body_and_link():
    assert feed(RSS) == [
        ("Cup & plate", "The whole story", "https://example.org/1"),
        ("Draw", "No goals", "https://example.org/2"),
    ]
    assert feed(ATOM) == [("The <b> tag", "One\ntwo three", "https://example.org/b")]
    assert feed(RDF) == [("Only", "item", "")]
    assert all(is_feed(File("", text.encode("utf-16"))) for text in (RSS, ATOM, RDF))
    assert not is_feed(File("", b"<html><body><rss> is a tag</body></html>"))


def test_the_document_is_a_file_an_item_or_a_named_element(tmp_path):
    write(tmp_path, {"a/feed.rss": RSS, "b/list.xml": "<all><r>1<r>2</r></r><x><r>3</r></x></all>"})
    default = read_trees(tmp_path)
    assert [tree.id for tree in default] == ["a/feed.rss#1", "a/feed.rss#2", "b/list.xml"]
    assert default.labels == ["a", "a", "b"]
    assert default.groups == ["a/feed.rss", "a/feed.rss", "b/list.xml"]
    assert "Sport" not in default[0].text
    assert [tree.labels[0] for tree in read_trees(tmp_path, element="/")] == ["rss", "all"]
    records = read_trees(tmp_path, element="r")
    assert [tree.text for tree in records] == ["1 2", "3"]
    assert records.skipped == [("a/feed.rss", "it has no <r> element")]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_reads_as_its_folder(tmp_path, kind):
    folder = write(tmp_path / "pages", {"a/1.xml": "<r>one</r>", "b/2.xml": "<r>two</r>"})
    assert read_trees(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "pages")) == read_trees(folder)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('<?xml version="1.0"\n?>\n<r>\n<a></b></r>', "line 4"),
        ("<r>\r<a>\rcut short", "line 3"),
        ("<r/>\n<r/>", "line 2"),
        ("<r>\n1 < 2</r>", "line 2: malformed XML"),
        ('<!DOCTYPE r SYSTEM "absent.dtd">\n<r>&ours;</r>', "line 2: malformed XML: Entity 'ours' not defined"),
        ('<!DOCTYPE r SYSTEM "absent.dtd">\n<r a="&ours;"/>', "line 2: malformed XML: Entity 'ours' not defined"),
        ("<rss><channel/></rss>", "no items"),
        ("Notes on these files", "not XML"),
        ("<a>" * (DEEPEST_XML + 2) + "</a>" * (DEEPEST_XML + 2), "nested more than 256"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_and_costs_only_itself(tmp_path, content, reason):
    corpus = read_trees(write(tmp_path, {"bad.xml": content, "good.xml": "<r>fine</r>"}))
    assert [tree.text for tree in corpus] == ["fine"]
    assert [name.partition(",")[0] for name, _ in corpus.skipped] == ["bad.xml"]
    assert reason in ": ".join(corpus.skipped[0])
    assert "line" not in corpus.skipped[0].reason
    with pytest.raises(InputError, match=r"bad\.xml"):
        read_trees(tmp_path / "bad.xml")


def test_a_file_that_is_not_in_its_declared_encoding(tmp_path):
    files = {"a.xml": '<?xml version="1.0" encoding="utf-8"?>\n<r>Città</r>'.encode("cp1252")}
    assert read_trees(write(tmp_path, files))[0].text == "Città"


def test_a_lone_ampersand_is_itself():
    assert parse_tree('<r a="?p=1&q=2">R & D &#38; AT&T &amp; <![CDATA[&]]></r>').text == "?p=1&q=2 R & D & AT&T & &"


def test_html_that_is_escaped_inside_xml_is_reduced_to_its_words(tmp_path):
    row = '<row Body="&lt;ul&gt;&lt;li&gt;Rye&lt;/li&gt;&lt;/ul&gt;" Tags="&lt;bread&gt;">&lt;p&gt;Oats&lt;/p&gt;</row>'
    write(tmp_path, {"posts.xml": f"<posts>{row}</posts>"})
    assert [read_trees(tmp_path, element=element)[0].text for element in (None, "row")] == ["Rye <bread> Oats"] * 2


def test_nesting_up_to_the_limit_reads():
    assert len(parse_tree("<a>" * DEEPEST_XML + "</a>" * DEEPEST_XML).labels) == DEEPEST_XML


def test_entities_of_the_file_win_and_cdata_is_left_alone():
    tree = parse_tree('<!DOCTYPE r [<!ENTITY copy "mine &eacute;">]><r>&copy; &reg; &lt; <![CDATA[&reg;]]></r>')
    assert tree.text == "mine é ® < &reg;"


@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)),
        f'<!ENTITY e0 "{"ha" * 20_000}"><!ENTITY e9 "{"&e0;" * 20_000}">',
    ],
    ids=["exponential", "quadratic"],
)
def test_entity_expansion_is_bounded(declarations):
    with pytest.raises(InputError, match="entities expand"):
        parse_tree(f"<!DOCTYPE r [{declarations}]><r>&e9;</r>")


@pytest.mark.parametrize(
    "template",
    [
        '<!DOCTYPE r [<!ENTITY e SYSTEM "{text}">]><r>&e;</r>',
        '<!DOCTYPE r SYSTEM "{dtd}"><r>&e;</r>',
        '<!DOCTYPE r [<!ENTITY % p SYSTEM "{dtd}"> %p;]><r>&e;</r>',
    ],
)
def test_an_entity_from_another_file_is_refused(tmp_path, template):
    write(tmp_path, {"other.txt": "private", "other.dtd": '<!ENTITY e "private">'})
    with pytest.raises(InputError, match="not defined"):
        parse_tree(template.format(text=(tmp_path / "other.txt").as_uri(), dtd=(tmp_path / "other.dtd").as_uri()))


@pytest.mark.parametrize(
    "template",
    [
        '<!DOCTYPE r SYSTEM "{0}"><r>caf&eacute;</r>',
        '<!DOCTYPE r [<!ENTITY % characters SYSTEM "{0}"> %characters;]><r>caf&eacute;</r>',
    ],
)
def test_a_dtd_is_never_opened(tmp_path, template):
    broken = write(tmp_path, {"other.dtd": "<!this would stop the parser"}) / "other.dtd"
    assert parse_tree(template.format(broken.as_uri())).text == "café"


words = st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=5)


@st.composite
def elements(draw, depth=2):
    element = standard.Element(draw(st.sampled_from("ab节")), draw(st.dictionaries(st.sampled_from("xy"), words)))
    element.text, element.tail = draw(words), draw(words)
    element.extend(draw(st.lists(elements(depth - 1), max_size=3)) if depth else [])
    return element


@given(elements(), st.sampled_from(["utf-8", "utf-16", "gb18030"]))
def test_what_the_standard_library_writes_reads_back(tmp_path, root, encoding):
    root.tail = None
    standard.ElementTree(root).write(tmp_path / "page.xml", encoding=encoding, xml_declaration=True)
    [tree] = read_trees(tmp_path / "page.xml")
    assert [label for label in tree.labels if label[0] not in "@#"] == [element.tag for element in root.iter()]
    texts = [text for label, text in zip(tree.labels, tree.texts, strict=True) if label[0] != "@"]
    assert "".join(texts) == "".join(root.itertext())


@given(st.integers(0, len(RSS) - 1))
def test_a_file_cut_short_is_never_half_read(length):
    with pytest.raises(InputError):
        feed(RSS[:length])
