import numpy as np
import pandas as pd
import pytest

from tests.site import MENU, pages
from webclust import cluster, load_corpus
from webclust.records import Corpus, Document
from webclust.text import OwnPages, Template
from webclust.topics.error_pages import find_error_pages
from webclust.topics.sections import sections_of


@pytest.fixture(scope="module")
def table():
    site = pages(each=40)
    site.loc[[3, 50], "url"] = ["https://example.org/blog/part2/a.html", "https://example.org/blog/part0/b.html"]
    site.loc[7, "url"] = "https://shop.example.org/c.html"
    copies = site[10:15].assign(id=lambda t: "copy-" + t["id"], text=lambda t: t["text"].str[:-30] + " Printed today")
    errors = [
        {"id": f"gone{n}", "title": "Oops", "text": f"{MENU}\nSorry, this page could not be found."} for n in range(30)
    ]
    empty = [{"id": f"empty{n}", "title": "Example Site", "text": MENU} for n in range(3)]
    strays = pages([6], 3).assign(id=lambda t: "stray-" + t["id"], url="")
    strays["text"] = strays["text"].str.replace(r"\b(?=[a-z]{5,})", "x", regex=True)  # none of the site's words
    everything = pd.concat([site, copies, pd.DataFrame(errors + empty), strays], ignore_index=True)
    return cluster(everything.assign(fit="mine")).audit().set_index("id", drop=False)


def test_the_columns_are_ours_and_then_the_users(table):
    assert list(table)[:6] == ["id", "cluster", "label", "title", "url", "level_0"]
    assert list(table)[-3:] == ["traffic", "date", "fit (yours)"]
    assert not table["title"].str.contains(r"\|").any()


def test_copies_point_to_their_originals_and_a_template_makes_none(table):
    found = table.loc[~table["error_page"], "duplicate_of"].dropna()
    assert found.to_dict() == {f"copy-s0-0-{n}": f"s0-0-{n}" for n in range(10, 15)}


def test_misfiled_pages_are_found_by_their_addresses(table):
    assert table.loc[table["misfiled"], "belongs_in"].to_dict() == {"s0-0-3": "part0", "s1-0-10": "part1"}


def test_strays_are_off_topic_together_and_error_pages_are_in_no_cluster(table):
    assert table["off_topic"].equals(table["id"].str.match("stray|gone|empty").astype(bool))
    assert table["error_page"].equals(table["id"].str.match("gone|empty").astype(bool))
    assert set(table.loc[table["error_page"], "cluster"]) == {-1}


def test_sections_that_are_not_topics_misfile_nothing():
    assert not cluster(pages().assign(section=[f"year {n % 7}" for n in range(72)])).audit()["misfiled"].any()


def test_only_flagged_items_have_a_certainty(table):
    is_flagged = table["misfiled"] | table["off_topic"] | table["duplicate_of"].notna()
    assert table["certainty"].notna().equals(is_flagged)
    assert table["certainty"].dropna().between(0.5, 1).all()


def test_a_title_that_names_its_section_is_not_misfiled():
    site = pages(each=40)
    site.loc[[3, 4], "url"] = ["https://example.org/blog/part2/a.html", "https://example.org/blog/part2/b.html"]
    site.loc[4, "title"] = "What part2 can learn from others"
    assert np.flatnonzero(cluster(site, 3).audit()["misfiled"]).tolist() == [3]


def test_a_lone_subject_in_the_sites_own_words_is_not_off_topic():
    site = pd.concat([pages(each=40), pages([6], 2)], ignore_index=True)
    site["text"] += "\n" + site["id"] + " acme widget server release install configure version support"
    assert not cluster(site, 3).audit()["off_topic"].any()


def test_pages_on_one_template_and_bare_home_pages_are_not_copies():
    site = pages()
    shop_menus = "\n".join(site["text"][0].split()[12:] * 4)
    extra = pd.DataFrame(
        [
            ["Anna's Bakery", f"{shop_menus}\nFresh bread", "https://anna.example/"],
            ["Bob's Bikes", f"{shop_menus}\nUsed tandems", "https://bob.example/"],
            ["Home", "", "https://a.example/"],
            ["Home", "", "https://b.example/"],
            ["Home", "Welcome to our new web site, which opens soon", "https://c.example/"],
            ["Home", "Welcome to our new web site, which opens soon", "https://d.example/"],
        ],
        columns=["title", "text", "url"],
    )
    everything = pd.concat([site.drop(columns="id"), extra], ignore_index=True)
    assert cluster(everything, 3).audit()["duplicate_of"].isna().all()


def test_like_pages_of_a_manual_are_copies_only_if_they_have_one_subject():
    site = pages().drop(columns="id")
    body = site["text"][0]
    site.loc[0, ["title", "text"]] = ["COMMIT", f"{body}\nCOMMIT ends it. COMMIT is final. See ROLLBACK"]
    site.loc[1, ["title", "text"]] = ["ROLLBACK", f"{body}\nROLLBACK ends it. ROLLBACK is final. See COMMIT"]
    site.loc[2, ["title", "text"]] = [f"{site['title'][5]} (print)", f"{site['text'][5]}\nUpdated today"]
    assert np.flatnonzero(cluster(site, 3).audit()["duplicate_of"].notna()).tolist() == [5]


@pytest.mark.parametrize("title", ["{title} — Acme {version} manual", "Acme {version}: {title}"])
def test_three_versions_of_a_manual_are_copies_and_no_error_pages(title):
    site = pages().drop(columns=["id", "url"])
    names = [f"{name.partition(' |')[0]} {n}" for n, name in enumerate(site["title"])]
    versions = [
        site.assign(title=[title.format(title=name, version=version) for name in names], section=version)
        for version in ("3.2", "4.0", "4.1")
    ]
    table = cluster(pd.concat(versions, ignore_index=True), 3).audit()
    assert table["duplicate_of"].tolist()[72:] == 2 * table["id"].tolist()[:72]
    assert not table[["error_page", "off_topic", "misfiled"]].any(axis=None)


def test_a_page_in_other_words_is_not_off_topic_if_it_names_the_site_or_lists_names():
    site = pages(each=40)
    other = pages([6], 3).assign(text=lambda t: t["text"].str.replace(r"\b(?=[a-z]{5,})", "x", regex=True))
    other.loc[1, "text"] += " and all of this is about Example"
    other.loc[2, "text"] = other["text"][2].title()
    table = cluster(pd.concat([site, other], ignore_index=True), 3).audit()
    assert np.flatnonzero(table["off_topic"]).tolist() == [120]


def test_short_texts_without_an_address_are_copies_when_they_are_the_same():
    table = cluster(["Love it!", "Battery died fast", "Love it!", "Battery lasts long"], 2).audit()
    assert table["duplicate_of"].notna().tolist() == [False, False, True, False]


PARAGRAPH = "The server answers in this way when it has no page under the address that the browser asked for. " * 3
LINKS = "\n".join(f"Popular article number {n}" for n in range(150))
ARTICLES = [Document(str(n), f"Article {n}", f"{n} {PARAGRAPH * 2}", f"https://example.org/{n}") for n in range(9)]


def is_error_page(title, text, url="https://example.org/x", others=ARTICLES, **columns):
    items = [*others, Document("x", title, text, url)]
    columns = {name: [None] * len(others) + [value] for name, value in columns.items()}
    return find_error_pages(Corpus(items, columns=columns), OwnPages.of(items, Template()))[-1] > 0


@pytest.mark.parametrize(
    "title",
    [
        "404",
        "Not Found",
        "404 Not Found",
        "Page not found – Anna's Bakery",
        "Shop | Error 404 (Not Found)!!1",
        "Oops! That page can’t be found.",
        "403 - Forbidden: Access is denied.",
        "503 Service Temporarily Unavailable",
        "301 Moved Permanently",
        "Seite nicht gefunden",
        "404页面不存在_新闻网",
    ],
)
def test_an_errors_title_is_enough_however_long_the_menus_are(title):
    assert is_error_page(title, LINKS)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("404 Not Found - HTTP | Reference", f"{PARAGRAPH}\n" * 17),
        ("How to fix a 404 error", PARAGRAPH),
        ("CS 404: Compilers", LINKS),
        ("Error", "The base class of every exception in this module."),
        ("API Reference", ""),
        ("Ticket 12", "Access denied when I log in"),
        ("Ticket 13", "Access denied. I cannot open my reports."),
    ],
)
def test_articles_index_pages_and_tickets_are_no_error_pages(title, text):
    assert not is_error_page(title, text)


def test_tickets_are_no_error_pages_whatever_their_title_or_status():
    tickets = [Document(str(n), "Printer", "It jams on every second sheet") for n in range(9)]
    assert not is_error_page("Access denied", "Since Monday, for all of the team", "", tickets, status=403)
    assert not is_error_page("Access denied", "I get this when I log in", "")


@pytest.mark.parametrize("column", ["status", "Status Code", "http_status", "metadata.statusCode"])
def test_a_status_is_enough(column):
    assert is_error_page("Our shop", PARAGRAPH * 9, **{column: 404})
    assert not is_error_page("Our shop", PARAGRAPH * 9, **{column: 200})


def test_a_section_is_the_first_folder_in_which_addresses_differ():
    paths = ["en/news/a.html", "en/news/b/", "en/shop/c?from=/x/y", "en/index.html"]
    corpus = Corpus([Document(path, url=f"https://www.example.org/{path}") for path in paths])
    assert sections_of(corpus) == ["news", "news", "shop", None]


@pytest.mark.parametrize("subject", ["science", "politics"])
def test_headlines_on_other_subjects_are_refused_and_its_own_are_placed(subject):
    headlines = load_corpus("headlines")
    own = headlines.keep_classes([subject])
    result = cluster(own[:800])
    others = [item for item, label in zip(headlines, headlines.labels, strict=True) if label != subject]
    assert np.mean(result.predict(own[800:]) >= 0) >= 0.7
    assert np.mean(result.predict(Corpus(others[::20])) < 0) >= 2 / 3
