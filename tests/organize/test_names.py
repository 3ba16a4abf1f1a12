import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust.organize import names
from webclust.organize.names import name_clusters
from webclust.records import Document

TEXT = st.lists(st.sampled_from(["Fig", "fig", "plum", "lime", "of", "房价", "涨", "."]), max_size=4).map(" ".join)


def named(*clusters, query=None):
    documents = [Document("", title) for titles in clusters for title in titles]
    labels = [label for label, titles in enumerate(clusters) for _ in titles]
    return list(name_clusters(documents, labels, None, query).values())


def test_phrases_in_the_texts_own_spelling():
    english = ["Bank of England raises rates", "Inside the Bank of England", "Bank of England history"]
    spanish = [
        "Las canciones de cuna para el bebé",
        "Un disco con canciones de cuna",
        "Las canciones de cuna en la radio",
    ]
    chinese = ["臺灣大學招生", "臺灣大學放假", "參觀臺灣大學"]
    assert named(english, spanish, chinese) == ["Bank of England", "canciones de cuna", "臺灣大學"]


def test_neither_the_query_nor_a_sites_name():
    cars = [
        f"Jaguar {words} | Daily Motor Gazette" for words in ("buys engine", "tests, engine oil", "won; old engine")
    ]
    cats = ["Jaguar: cubs play", "Jaguar hunts, feeds cubs"]
    assert named(cars, cats, query="jaguar") == ["engine", "cubs"]


def test_a_broad_cluster_gets_further_phrases():
    titles = [f"{word} w{n}" for word, times in [("film", 8), ("novel", 6), ("opera", 3)] for n in range(times)]
    assert named(titles + [f"x{n}" for n in range(5)], ["engine oil", "engine"])[0] == "film, novel"


def test_a_pages_menu_is_passed_over():
    menu = "Sign in\nShopping basket\nGift cards\n" * 10
    prose = [f"{word} volcanoes " + " ".join(f"{word}{n}" for n in range(30)) for word in ("Tall", "Cold", "Young")]
    assert name_clusters([Document("", "", menu + text) for text in prose], [0, 0, 0], "en") == {0: "volcanoes"}


def test_clusters_with_nothing_to_tell_them_apart():
    assert sorted(named([""], [""], ["apple"], ["apple"])) == ["Untitled", "Untitled (2)", "apple", "apple (2)"]


@given(st.lists(st.tuples(TEXT, TEXT, st.integers(-1, 3)), max_size=25), st.randoms())
def test_distinct_and_independent_of_order(rows, random):
    def run(rows):
        return name_clusters([Document("", *row[:2]) for row in rows], [row[2] for row in rows], None)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(names, "_SHORT_TEXTS_READ", 0)
        patch.setattr(names, "_FEWEST_DOCUMENTS", 3)
        found, shuffled = run(rows), run(random.sample(rows, len(rows)))
    assert set(found) == {row[2] for row in rows} - {-1}
    assert len({name.casefold() for name in found.values()}) == len(found)
    assert all(len(name) > 1 for name in found.values())
    assert sorted(found.values()) == sorted(shuffled.values())
