import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from webclust.errors import InputError
from webclust.readers.markup import EMPHASIS_TAGS, parse_page, plain_text

BLOCKS, INLINE = ["div", "blockquote", "section"], ["b", "i", "span", "font"]
markup = st.recursive(
    st.sampled_from(["comet", " ", "caf&eacute;", "tail ", "<br>", "<!-- x -->", "<script>y</script>"]),
    lambda inner: st.tuples(st.sampled_from(BLOCKS + INLINE), st.lists(inner, max_size=4)).map(
        lambda element: f"<{element[0]}>{''.join(element[1])}</{element[0]}>"
    ),
)


@given(markup)
def test_words_and_emphasis_match_beautifulsoup(html):
    soup = BeautifulSoup(html, "html.parser")
    for block in soup.find_all([*BLOCKS, "br"]):
        block.insert_before(" ")
        block.insert_after(" ")
    stressed = "".join(string for string in soup.strings if string.find_parent(EMPHASIS_TAGS.split(", ")))
    page = parse_page(html, "page")
    assert page.text.split() == soup.get_text().split()
    assert "".join("".join(page.text[start:end] for start, end in page.emphasis).split()) == "".join(stressed.split())


@given(st.lists(st.sampled_from(["<", ">", "/", "b", "table", "title", "svg", " ", "\0", "\x0e", "\x0f", "&"])))
def test_any_text_parses_with_ordered_spans(pieces):
    page = parse_page("".join(pieces), "page")
    edges = [edge for span in page.emphasis for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(page.text) for edge in edges)


def test_the_title_is_not_in_the_body():
    page = parse_page("<svg><title>icon</title></svg><title> Comet\n tails </title><p>dust<p>gas", "page")
    assert (page.title, page.text) == ("Comet tails", "dust\ngas")


def test_headings_are_spans_of_their_own_and_also_emphasis():
    page = parse_page("<h1>Comet <i>tails</i></h1><p>of <b>dust</b><h3></h3><h2> Orbits</h2>", "page")
    assert [page.text[start:end].strip() for start, end in page.headings] == ["Comet tails", "Orbits"]
    assert [page.text[start:end].strip() for start, end in page.emphasis] == ["Comet tails", "dust", "Orbits"]


def test_a_frameset_gives_its_fallback_text():
    assert parse_page("<frameset><noframes><body><p>Old <b>page</b></noframes></frameset>", "page").text == "Old page"


@pytest.mark.parametrize("text", ["a List<Customer>", "the <select> menu", "--out <dir>", "Map<K, V>", "x<y and y>z"])
def test_a_word_in_angle_brackets_is_a_word(text):
    assert plain_text(text) == plain_text(f"<p>{text}</p>") == text


def test_html_that_was_cut_short_loses_its_open_tags():
    assert plain_text("<div><UL><li><b>Rye</b> and <em>oats...") == "Rye and oats..."


def test_snippets_lose_their_markup():
    assert plain_text("a <b>bold</b>\n claim &amp; 1 < 2") == "a bold\nclaim & 1 < 2"


@pytest.mark.parametrize(
    "html",
    ["<table>" + "<tr><td><font size=2>cell" * 12_000, "".join(f"<a name={n}>cell" for n in range(12_000))],
    ids=["fonts", "anchors"],
)
def test_long_sloppy_pages_are_read(html):
    assert parse_page(html, "page").text.count("cell") == 12_000


@pytest.mark.parametrize(
    ("html", "cause"),
    [("<div>" * 200_000, "nest more than"), ("".join(f"<p><font size={n}>a</p>" for n in range(5000)), "unclosed")],
    ids=["deep", "styles"],
)
def test_pages_past_the_limits_are_refused(html, cause):
    with pytest.raises(InputError, match=cause):
        parse_page(html, "page")
