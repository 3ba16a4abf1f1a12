import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.site import pages, triples
from webclust import InputError, cluster, load
from webclust.clustering.labels import fit_by_term
from webclust.nodes import grow


@pytest.fixture(scope="module")
def result():
    return cluster(pages(), 3)


def members(result, number):
    return set(np.flatnonzero(result.labels == number).tolist())


def assert_sound(result):
    for coarse, fine in zip(result.levels, result.levels[1:], strict=False):
        assert (pd.Series(coarse[fine >= 0]).groupby(fine[fine >= 0]).nunique() == 1).all()
        assert (coarse[fine >= 0] >= 0).all()
    nodes = list(result.root.walk())
    assert len({node.id for node in nodes}) == len(nodes)
    assert all(node.name for node in nodes)
    assert {node.id: set(node.members) for node in nodes if node.id in result.names} == {
        number: members(result, number) for number in result.names
    }
    assert result.summary()["size"].sum() == len(result.corpus)


def test_a_result_cannot_be_changed_and_can_be_pickled(result):
    with pytest.raises(TypeError, match="rename"):
        result.names[0] = "mine"
    with pytest.raises(ValueError, match="read-only"):
        result.labels[0] = 2
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).audit(), result.audit())


def test_results_carry_the_frames_own_index():
    shuffled = pages().sample(frac=0.8, random_state=0)
    found = cluster(shuffled, 3)
    for table in (found.to_frame(), found.audit()):
        assert shuffled.assign(same=table["id"]).eval("id == same").all()


def test_a_new_name_shows_everywhere_and_leaves_the_old_result(result):
    renamed, item = result.rename(1, "Recipes"), result.corpus[min(members(result, 1))].id
    assert "Recipes" not in result.names.values()
    assert renamed.explain(item).label == renamed.summary()["label"][1] == renamed.by("date").index[1] == "Recipes"
    assert (renamed.audit()[["label", f"level_{result.level}"]][result.labels == 1] == "Recipes").all(axis=None)
    assert renamed.merge(0, "Recipes").names == {0: "Recipes", 2: result.names[2]}


def test_a_split_finds_the_planted_topics(result):
    parts = result.split(0).labels[result.labels == 0]
    assert pd.crosstab(parts, np.arange(24) % 2).to_numpy().tolist() in ([[12, 0], [0, 12]], [[0, 12], [12, 0]])


@settings(max_examples=25)
@given(st.data())
def test_any_run_of_edits_does_what_it_says_and_no_more(result, data):
    ever_used = {node.id for node in result.root.walk()}
    for step in range(5):
        before = result.at(data.draw(st.integers(0, len(result.levels) - 1)))
        numbers = data.draw(st.permutations(list(before.names)))
        if not numbers:
            break
        first, edit = numbers[0], data.draw(st.sampled_from(["merge", "split", "move", "drop", "group"]))
        expected = {number: members(before, number) for number in numbers}
        if edit == "merge" and len(numbers) > 1:
            result = before.merge(*numbers[:2])
            expected[first] |= expected.pop(numbers[1])
        elif edit == "split" and len(expected[first]) > 2:
            result = before.split(first, 3)
            parts = {number: members(result, number) for number in result.names.keys() - numbers[1:]}
            assert (len(parts), set().union(*parts.values())) == (3, expected[first])
            expected |= parts
        elif edit == "group":
            chosen = data.draw(st.sets(st.integers(0, 71), min_size=1, max_size=30))
            result = before.group([before.corpus[n].id for n in chosen], f"Group {step}")
            (new,) = (number for number, name in result.names.items() if name == f"Group {step}")
            expected = {number: held - chosen for number, held in expected.items()} | {new: chosen}
        else:
            moved = data.draw(st.sets(st.integers(0, 71), max_size=15))
            result = before.move([before.corpus[n].id for n in moved], -1 if edit == "drop" else first)
            expected = {
                n: held | moved if n == first and edit != "drop" else held - moved for n, held in expected.items()
            }
        assert {number: members(result, number) for number in result.names} == {n: m for n, m in expected.items() if m}
        assert all(result.names[number] == before.names[number] for number in numbers[1:] if number in result.names)
        assert_sound(result)
        made = {node.id for node in result.root.walk()} - {node.id for node in before.root.walk()}
        assert not made & ever_used
        ever_used |= made


def with_tree(result, levels, level):
    root = grow([np.array(labels) for labels in levels], level)
    return replace(result, root=root.named({node.id: f"topic {node.id}" for node in root.walk()}), level=level)


def test_a_topic_that_loses_all_its_parts_leaves_its_other_items_unclustered(result):
    broad = [0] * 24 + [1] * 48
    before = with_tree(result, [broad, [0] * 10 + [1] * 10 + [-1] * 4 + [2] * 24 + [3] * 24], 1)
    first, second, target = before.labels[[0, 10, 30]].tolist()
    ids = [item.id for item in before.corpus]
    for after in (before.merge(target, first, second), before.move(ids[:20], target), before.move(ids[:20], -1)):
        assert after.labels[20:24].tolist() == [-1] * 4
        assert_sound(after)
    assert before.group(ids[:20], "Both").levels[0].tolist() == before.levels[0].tolist()


def test_no_number_is_used_twice_even_after_a_save(result, tmp_path):
    first = result.split(0, 2)
    (part,) = first.names.keys() - result.names.keys()
    first.merge(0, part).save(tmp_path)
    assert part not in {node.id for node in load(tmp_path).split(0, 2).root.walk()}


def test_a_given_name_follows_the_part_that_it_fits():
    texts = ["comet tail dust", "icy comet dust", "comet orbit tail", "icy comet orbit", "bright comet tail"]
    texts += ["rye bread crust", "bread crust oven", "stale rye bread", "cat purr paw", "cat paw fur", "cat fur purr"]
    found = cluster(texts, 3)
    both = found.merge(found.labels[0], found.labels[5])
    labels = both.rename(both.labels[0], "Breads").split("Breads", 2).to_frame()["label"]
    assert labels[5:8].tolist() == ["Breads"] * 3
    assert "Bread" not in labels[0]
    labels = both.rename(both.labels[0], "Hobbies").split("Hobbies", 2).to_frame()["label"]
    assert re.match("Hobbies: .*comet", labels[0])
    assert re.match("Hobbies: .*bread", labels[5])


def test_topics_are_found_among_the_unclustered(result):
    ids = result.to_frame()["id"]
    dropped = result.move(ids[24:], -1)
    found = dropped.split(-1, 2)
    assert found.labels[:24].tolist() == result.labels[:24].tolist()
    assert len(set(found.labels[24:48])) == len(set(found.labels[48:])) == 1
    assert len(found.names) == 3
    unasked = dropped.split("(in no cluster)")
    assert not set(unasked.labels[24:48]) & {-1, *unasked.labels[48:]}
    assert_sound(unasked)


def test_a_function_names_all_but_what_the_user_named(result):
    asked = []

    def shout(topic):
        asked.append(topic)
        return None if topic.cluster == 2 else f" {topic.keywords[0].upper()}{topic.cluster}\n"

    renamed = result.rename(0, "Mine").rename_with(shout)
    keyword = result.summary()["keywords"][1][0]
    assert renamed.names == {0: "Mine", 1: f"{keyword.upper()}1", 2: result.names[2]}
    assert {topic.cluster for topic in asked} == {node.id for node in result.root.walk()} - {0}
    topic = next(topic for topic in asked if topic.cluster == 1)
    typical = result.own[result.to_frame()["id"].tolist().index(result.summary()["typical"][1][0])]
    assert topic.typical[0].startswith(typical.title)
    assert (topic.size, "Mine" in topic.siblings) == (24, True)
    names = [node.name for node in result.rename_with(lambda topic: "Same").root.walk()]
    assert len(set(names)) == len(names)


def test_keywords_are_the_words_of_their_own_cluster(result):
    for number, words in result.summary()[["cluster", "keywords"]].to_numpy():
        holders = {n for n, item in enumerate(result.corpus) if set(words) & set(item.text.split())}
        assert holders == members(result, number)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda result: result.rename(99, "a"), "No cluster here is “99”"),
        (lambda result: result.rename(0, result.names[1]), "is taken"),
        (lambda result: result.rename(0, " "), "some text"),
        (lambda result: result.merge(0, 0), "two or more"),
        (lambda result: result.split(0, 25), "only 24"),
        (lambda result: result.move("nope", 0), "No item has the id 'nope'"),
        (lambda result: result.group([], "a"), "one or more"),
        (lambda result: result.group("s0-0-0", result.names[1]), "is taken"),
        (lambda result: result.split(-1), "Every item is in a cluster"),
        (lambda result: result.rename_with(lambda topic: 7), "a name or None"),
        (lambda result: result.at(40), "The level must be"),
        (lambda result: result.add(triples()), "of documents"),
    ],
)
def test_mistakes_are_named(result, edit, cause):
    with pytest.raises(InputError, match=cause):
        edit(result)


def test_predict_places_its_own_kind_and_refuses_others(result):
    own = result.predict(pages(seed=1))
    assert np.mean(own == result.labels) > 0.9
    assert (result.predict(pages([5, 6])) == -1).all()


def test_add_moves_nothing_and_makes_a_cluster_of_what_fits_nowhere(result):
    new = pd.concat([pages([1], 6, seed=1), pages([5], 10), pages()[:2]])
    grown = result.rename(0, "Mine").add(new)
    assert len(grown.corpus) == 72 + 16
    assert [reason for _, reason in grown.corpus.skipped] == ["already in the result"] * 2
    assert all((after[:72] == before).all() for before, after in zip(result.levels, grown.levels, strict=True))
    assert grown.names.items() > (result.names | {0: "Mine"}).items()
    assert set(grown.labels[72:78]) == {result.labels[24]}
    assert not set(grown.labels[78:]) & {-1, *result.names}
    assert set(grown.predict(pages([5], 4, seed=2))) <= set(grown.labels[78:])
    assert grown.audit()["traffic"].tolist()[72:] == new["traffic"].tolist()[:16]
    assert_sound(grown)


def test_added_items_get_ids_of_their_own():
    first = cluster(["comet orbit", "comet tail", "yeast dough", "yeast loaf"])
    assert first.add(["comet dust", "zebra"]).to_frame()["id"].tolist() == list("012345")
    assert first.add(["comet dust", "zebra"]).labels[4:].tolist() == [first.labels[0], -1]


def test_a_table_that_is_exported_again_adds_only_its_new_rows():
    table = pages().drop(columns=["id", "url"])
    assert len(cluster(table[1:]).add(table).corpus) == 72


def test_new_results_stay_out_of_another_querys_folder():
    first = cluster(pd.concat([pages([0, 1]).assign(query="a"), pages([2, 3]).assign(query="b")]))
    grown = first.add(pages([0], 6, seed=1).assign(query=["a"] * 4 + ["b"] * 2))
    assert (grown.at(0).to_frame()["label"][96:] == "a").tolist() == [True] * 4 + [False] * 2


def test_tagged_resources_can_be_added_and_split():
    first = cluster(triples(), 3)
    grown = first.add(triples([5])).split(0, 2)
    assert len(grown.corpus) == 48
    assert not set(grown.labels[36:]) & {-1, *first.names}
    assert_sound(grown)


def test_shares_add_up_to_the_cosine_with_the_other_members(result):
    rows, labels = result.vectors.toarray(), np.r_[result.labels[:-2], 7, -1]
    rests = [rows[labels == labels[n]].sum(axis=0) - rows[n] for n in range(70)]
    expected = [row @ rest / np.linalg.norm(rest) for row, rest in zip(rows, rests, strict=False)]
    assert fit_by_term(result.vectors, labels).sum(axis=1) == pytest.approx([*expected, 0, 0], abs=1e-4)
