import json
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust import cluster
from webclust.evaluation import score
from webclust.records import Document
from webclust.text import OwnPages, Template, find_template, shorten
from webclust.text.strings import without_addresses

TOPICS = [
    ["bread", "crust", "oven", "flour", "yeast", "dough", "loaf", "rye"],
    ["comet", "orbit", "tail", "planet", "moon", "star", "dust", "telescope"],
]
SITES = {
    "{} | Daily Gazette": ["Subscribe to the morning letter", "Politics, weather and crosswords", "Gazette Ltd, Leeds"],
    "Fieldbook - {}": ["Toggle the sidebar", "Edit this chapter, or report a mistake", "Built by volunteers in Oslo"],
}


@pytest.fixture
def pages():
    """Each page, as a site serves it and as its author wrote it. Both sites have both topics, in turn."""
    draw, made = random.Random(0), []
    for title, (top, *bottom) in SITES.items():
        for n in range(12):
            own = Document("", *(" ".join(draw.choices(TOPICS[n % 2], k=k)) for k in (3, 7)))
            made.append((Document("", title.format(own.title), "\n".join([top, own.text, *bottom])), own))
    return made


def test_each_sites_lines_and_name_are_stripped(pages):
    template = find_template([page for page, _ in pages])
    assert [template.strip(page) for page, _ in pages] == [own for _, own in pages]
    assert OwnPages.of([pages[0][0]], template).template_lines() == [SITES["{} | Daily Gazette"]]


def test_a_template_is_plain_data_that_ignores_order(pages):
    template = find_template([page for page, _ in pages])
    assert template == find_template([page for page, _ in reversed(pages)])
    assert template == Template.restore(json.loads(json.dumps(template.state())))


def test_copies_of_a_page_are_no_template():
    copies = [Document("", "Comets - a guide", f"Comets are balls of ice.\nThey have tails.\n{n}") for n in range(5)]
    assert [find_template(copies).strip(page) for page in copies] == copies


@pytest.mark.parametrize("title", ["{page} - Almanac {edition}", "Almanac {edition}: {page}", "{edition} {page}"])
@pytest.mark.parametrize("editions", [("1.9", "2.0", "2.1"), ("old", "stable", "latest", "nightly", "beta")])
def test_the_editions_of_a_manual_keep_their_bodies(title, editions):
    draw = random.Random(0)
    pages = []
    for word in TOPICS[0] + TOPICS[1]:
        body = [" ".join(draw.choices(TOPICS[0] + TOPICS[1], k=15)) for _ in range(6)]
        for edition in editions:
            news = f"In edition {edition} the {word} was rewritten from the start, and this is its longest line by far."
            lines = ["Contents", f"Almanac {edition}", *body, news]
            pages.append(Document("", title.format(page=word, edition=edition), "\n".join(lines)))
    assert find_template(pages).lines == {"Contents", *(f"Almanac {edition}" for edition in editions)}


def test_a_site_with_one_title_for_all_its_pages_has_a_template(pages):
    namesakes = [Document("", "Welcome", f"Menu\n{own.text}\nImprint") for _, own in pages]
    assert find_template(namesakes).lines == {"Menu", "Imprint"}


def test_a_whole_text_under_many_titles_is_a_placeholder():
    assert find_template([Document("", word, "[deleted]") for word in TOPICS[0]]).lines == {"[deleted]"}


def test_a_topic_in_front_of_some_titles_is_no_sites_name():
    titles = [f"{faith}: part {n} - Faiths" for faith in ("Islam", "Judaism", "Shinto") for n in range(4)]
    template = find_template([Document("", title, url=f"https://faiths.example/{title}") for title in titles])
    assert template.title(titles[0]) == "Islam: part 0"


def test_emphasis_follows_its_words():
    page = Document(
        "", text="Menu\nan icy comet\nMenu\nits tail", emphasis=((0, 4), (8, 11), (27, 31)), headings=((27, 31),)
    )
    own = Template(frozenset({"Menu"})).strip(page)
    assert [own.text[start:end] for start, end in own.emphasis] == ["icy", "tail"]
    assert [own.text[start:end] for start, end in own.headings] == ["tail"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n   "])
def test_templates_are_muted_in_strings_and_tables(pages, line_end):
    texts = [page.text.replace("\n", line_end) for page, _ in pages]
    for source in (texts, pd.DataFrame({"text": texts})):
        result = cluster(source, 2)
        assert score([0, 1] * 12, result.labels, ["F"]) == {"F": 1.0}
        assert all(set(name.replace(",", "").split()) <= {*TOPICS[0], *TOPICS[1]} for name in result.names.values())


@given(st.text(), st.integers(2, 40))
def test_shortened_text_fits_on_one_line(text, width):
    short = shorten(text, width)
    assert len(short) <= width
    assert len(short.splitlines()) <= 1


def test_a_cut_falls_between_words_and_is_marked():
    assert [shorten("comet  tails\nglow", width) for width in (16, 15, 4)] == [
        "comet tails glow",
        "comet tails…",
        "com…",
    ]


def test_addresses_are_blanked_in_place():
    assert without_addresses("见www.a.cn网站 and/or Node.js/React") == "见||||||||网站 and/or Node.js/React"


@pytest.mark.parametrize("titled", [True, False])
def test_a_footer_longer_than_a_small_sites_pages(titled):
    footer = "All rights are reserved by the publisher. " * 20
    own = [f"A few words on the {word}, and nothing more." for word in TOPICS[1][:4]]
    pages = [Document("", text * titled, f"{text}\n{footer}") for text in own]
    assert find_template(pages).lines == {footer}


def test_bare_titles_lose_an_ending_that_most_have():
    pages = [Document("", f"{word} - Field Notes") for word in TOPICS[0]]
    assert [find_template(pages).strip(page).title for page in pages] == TOPICS[0]
