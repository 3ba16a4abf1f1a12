import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from webclust import cluster
from webclust.nodes import grow
from webclust.records import Document
from webclust.topics.names import name_by_terms, name_nodes

TEXT = st.lists(st.sampled_from(["Fig", "fig", "plum", "lime", "of", "房价", "涨", "."]), max_size=4).map(" ".join)


def named(*clusters, **options):
    documents = [Document("", title) for titles in clusters for title in titles]
    labels = np.repeat(range(len(clusters)), [len(titles) for titles in clusters])
    root = name_nodes(grow([labels]), documents, **options)
    return [node.name for node in sorted(root.children, key=lambda node: node.members)]


def numbered(*parts):
    return [f"{words}. w{words[:2]}{n}" for words, times in parts for n in range(times)]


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
    cars = [f"Jaguar {words} - Motor Gazette" for words in ("buys engine", "tests, engine oil", "won; old engine")]
    cats = ["Jaguar: cubs play", "Jaguar hunts, feeds cubs"]
    assert named(cars, cats, query="jaguar") == ["engine", "cubs"]


@pytest.mark.parametrize(
    "address",
    [
        "https://daily.example/stories?from=letter",
        "desk@daily.example",
        "daily.com",
        "daily.co.uk",
        "t.co/daily",
        "daily.php?id=1",
    ],
)
def test_an_address_is_no_name(address):
    assert named([f"{address} {text}" for text in ("rye bread", "bread crust", "oven", "flour")]) == ["bread"]


def test_a_users_stop_word_is_nowhere_in_a_name():
    [name] = named(["red cat food", "cheap red cat food", "Cats like food"], stop_words=["Cat"])
    assert "cat" not in name.lower()
    assert "food" in name


def test_a_mixed_cluster_gets_further_phrases():
    assert named(numbered(("film", 8), ("novel", 6), ("opera", 1)), numbered(("engine", 15)))[0] == "film, novel"


def test_a_word_is_not_torn_from_its_phrase():
    titles = ["Barrier Reef: a reef in danger", "Reef news, Barrier Reef bleaching", "Diving the Barrier Reef"]
    assert named(titles) == ["Barrier Reef"]


@pytest.mark.parametrize("name", ["Wells Fargo", "Will Smith", "US Open", "Theresa May", "Windows 8", "Best Buy"])
def test_a_proper_name_stays_whole(name):
    assert named([f"{name} in the rain", f"A storm hits {name}", f"{name}: a history"]) == [name]


def test_a_word_that_most_items_have_does_not_lengthen_a_name():
    assert named(["Lexer Class"] * 4, ["Editor Class"] * 4, ["Debugger Class"] * 4) == ["Lexer", "Editor", "Debugger"]


def test_no_word_comes_twice_in_another_spelling():
    assert named(["FedEx"] * 6 + ["Fedex"] * 5 + ["parcel"] * 4) in (["FedEx, parcel"], ["Fedex, parcel"])
    assert named(["Iraq"] * 6 + ["Iraqi"] * 5 + ["tuk tuk"] * 4) == ["Iraq, tuk"]


@pytest.mark.parametrize(
    ("titles", "noun"),
    [
        (["Awesome, a kettle", "Awesome! The kettle", "Awesome. My kettle", "Awesome"], "kettle"),
        (["corrects the gamma", "It corrects a gamma", "corrects your gamma", "corrects the hue"], "gamma"),
        (["Ergibt die Summe der Werte", "Ergibt eine Summe", "Ergibt nur die Summe", "Ergibt den Rest"], "Summe"),
    ],
)
def test_a_noun_comes_before_a_verb_or_praise(titles, noun):
    assert named(titles)[0].split(", ")[0] == noun


def test_meaning_chooses_among_the_candidates(monkeypatch):
    meanings = {"comet": [1.0, 0.0], "bread": [0.0, 1.0]}
    monkeypatch.setattr(
        "webclust.topics.names.embed", lambda items, _: np.array([meanings.get(item.text, [1, 1.1]) for item in items])
    )
    clusters = [numbered(("column: comet", 3), ("column", 1)), numbered(("bread", 4))]
    embeddings = np.repeat(list(meanings.values()), 4, axis=0)
    assert named(*clusters)[0].startswith("column")
    assert named(*clusters, embeddings=embeddings, model="any") == ["comet", "bread"]


def test_the_folders_of_stcc_are_named_in_words_that_their_texts_have():
    draw = np.random.default_rng(0)
    topics = [["comet", "orbit", "moon", "dust"], ["bread", "oven", "yeast", "dust"], ["opera", "aria", "moon", "duet"]]
    texts = [" ".join(draw.choice(topics[n % 3], 4)) + f" w{n}" for n in range(90)]
    for node in cluster(texts, method="stcc").root.walk():
        phrases = node.name.split(" (")[0].split(", ")
        assert np.mean([any(phrase in texts[n] for phrase in phrases) for n in node.members]) > 0.5


def test_a_parent_is_named_for_what_its_children_share():
    titles = numbered(*[(f"Religion: {faith}", 6) for faith in ("Hinduism", "Islam", "Judaism")], ("Cricket", 18))
    levels = [np.repeat([0, 1], 18), np.repeat([0, 1, 2, 3], [6, 6, 6, 18])]
    root = name_nodes(grow(levels), [Document("", title) for title in titles])
    assert [node.name for node in root.walk()] == ["Religion", "Hinduism", "Islam", "Judaism", "Cricket"]


def test_given_names_stay_and_are_not_repeated():
    root = grow([np.array([0, 0, 1, 1])]).named({0: "Plum"})
    documents = [Document("", title) for title in ("fig", "fig", "plum", "plum")]
    assert [node.name for node in name_nodes(root, documents).children] == ["Plum", "plum (2)"]


def test_a_pages_menu_is_passed_over():
    menu = "Sign in\nShopping basket\nGift cards\n" * 30
    prose = [f"{word} volcanoes " + " ".join(f"{word}{n}" for n in range(99)) for word in ("Tall", "Cold", "Young")]
    root = name_nodes(grow([np.zeros(3, int)]), [Document("", "", menu + text) for text in prose])
    assert root.children[0].name == "volcanoes"


def test_one_chinese_character_may_be_a_name():
    cats = ["猫在窗台上睡觉", "给猫洗澡", "猫为什么怕水", "我家的猫不吃饭"]
    dogs = ["狗在院子里叫", "带狗去公园", "狗为什么摇尾巴", "邻居的狗跑了"]
    assert set(cluster(cats + dogs, 2).names.values()) == {"猫", "狗"}


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        (
            ["Die Katze schläft auf dem Sofa", "Die Katze ist in der Küche", "Die Katze jagt eine Maus"],
            ["Der Zug fährt nach Berlin", "Der Zug hat eine Verspätung", "Der Zug ist nicht im Bahnhof"],
            ["Katze", "Zug"],
        ),
        (
            ["Le chat est sur le canapé", "Le chat et la souris", "Le chat est dans la cuisine"],
            ["L'avion est en retard", "L'avion et les nuages", "L'avion de la compagnie"],
            ["chat", "avion"],
        ),
        (
            ["Эта книга лежит на столе", "Эта книга очень интересная", "Я читаю книгу в парке"],
            ["Поезд идёт в Тверь", "Поезд уже на станции", "Мы ждём поезда с утра"],
            ["книга", "Поезд"],
        ),
        (
            ["東京に行きます", "東京は大きいです", "東京で買い物をします"],
            ["カメラを買いました", "このカメラは高いです", "カメラで撮影します"],
            ["東京", "カメラ"],
        ),
    ],
)
def test_no_function_word_in_other_languages(one, other, names):
    assert named(one, other) == names


def test_clusters_with_nothing_to_tell_them_apart():
    assert sorted(named([""], [""], ["apple"], ["apple"])) == ["Untitled", "Untitled (2)", "apple", "apple (2)"]


def test_tags_that_set_a_node_apart_name_it():
    tags = ["music", "hip hop", "hip-hop", "jazz"]
    rows = sparse.csr_array(np.repeat([[0.7, 0.5, 0.4, 0, 0.9], [0.7, 0, 0, 0.6, 0.9]], 5, axis=0))
    assert [node.name for node in name_by_terms(grow([np.arange(10) // 5]), rows, tags).walk()] == ["hip hop", "jazz"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXT, TEXT, st.integers(-1, 7)), min_size=1, max_size=25), st.randoms())
def test_distinct_and_independent_of_order(rows, random):
    def run(rows):
        fine = np.array([row[2] for row in rows])
        root = name_nodes(grow([fine // 2, fine]), [Document("", *row[:2]) for row in rows])
        return [node.name for node in root.walk()]

    found = run(rows)
    assert all(found)
    assert len({frozenset(name.casefold().split(", ")) for name in found}) == len(found)
    assert found == run(random.sample(rows, len(rows)))
