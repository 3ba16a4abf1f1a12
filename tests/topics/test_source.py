"""A result's second use: later input is read as the first was, and an item is known again."""

import io
import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.site import pages, triples
from tests.topics.folders import write_site
from webclust import InputError, cluster, load, read_documents
from webclust.cli import main
from webclust.evaluation import score

TEXTS = ["rye bread crust", "bread crust oven", "stale rye bread", "bread oven rye"]
TEXTS += ["comet tail dust", "icy comet dust", "comet orbit tail", "icy comet orbit"]


def reviews(texts=TEXTS, first_day=1):
    days = [f"{first_day + n}-Jul-18" for n in range(len(texts))]
    return pd.DataFrame({"text": texts, "date": days, "votes": 0})


def by_id(result):
    return result.to_frame().set_index("id")["cluster"].to_dict()


@pytest.fixture(scope="module")
def result():
    return cluster(pages(each=12), 3)


def test_a_row_that_says_what_an_older_row_said_is_new_if_its_date_or_id_is():
    assert len(cluster(reviews(), 2).add(reviews(TEXTS[:2], first_day=20)).corpus) == 10
    assert len(cluster(reviews(), 2).add(reviews(first_day=20)).corpus) == 16
    tickets = pd.DataFrame({"id": range(5001, 5009), "text": TEXTS})
    assert cluster(tickets, 2).add(pd.DataFrame({"id": [6001], "text": TEXTS[:1]})).changes.new == ("6001",)


def test_a_table_that_has_grown_adds_only_its_new_rows_though_its_counts_have_changed():
    grown = pd.concat([reviews(TEXTS[:1], 20), reviews().assign(votes=range(8))], ignore_index=True)
    added = cluster(reviews(), 2).add(grown)
    assert added.audit()["date"].tolist() == [*reviews()["date"], "20-Jul-18"]
    assert len(cluster(TEXTS, 2).add([*TEXTS, TEXTS[0]]).corpus) == 9


def test_an_id_that_is_taken_is_numbered_aloud_and_the_others_stay():
    first = cluster(pd.DataFrame({"id": range(1, 9), "text": TEXTS}), 2)
    batch = pd.DataFrame({"id": [5, 9, 10], "text": ["white bread", "bright comet", "comet dust"]})
    grown = first.add(batch)
    assert grown.changes.new == ("5 (2)", "9", "10")
    assert "'5' is now '5 (2)'" in str(grown)
    assert grown.corpus.items[:8] == first.corpus.items
    assert len(grown.add(batch).corpus) == 11


def test_reviews_of_one_product_are_not_one_item():
    first = cluster(reviews().assign(url=["https://shop.example/a"] * 7 + ["https://shop.example/b"]), 2)
    assert len(first.add(reviews(["fresh bread"], 20).assign(url="https://shop.example/b")).corpus) == 9


@pytest.mark.parametrize("command", ["add", "update"])
def test_what_was_excluded_stays_out_and_is_never_named(command, tmp_path):
    site = write_site(tmp_path / "site", pages(each=6))
    (tmp_path / "site" / "s2" / "s2-secret.pdf").write_bytes(b"%PDF")
    assert main(["cluster", site, "--exclude", "s2/*", "--out", out := str(tmp_path / "out")]) == 0
    write_site(tmp_path / "site", pages(each=1, seed=1))
    assert main([command, out, site]) == 0
    assert load(out).changes.new == ("s0/s0-1-0.html", "s1/s1-1-0.html")
    assert not any("s2-" in (tmp_path / "out" / name).read_text("utf-8") for name in ("report.html", "assignments.csv"))
    with ZipFile(tmp_path / "out" / "result.zip") as archive:
        assert b"s2-" not in archive.read("result.json")


def test_a_corpus_that_was_read_first_remembers_its_exclusions_too(tmp_path):
    site = write_site(tmp_path, pages(each=6))
    assert len(cluster(read_documents(site, exclude=["s2"])).add(site).corpus) == 12


def test_later_tables_are_read_by_the_same_columns(tmp_path, capsys):
    other = "The parcel came late and nobody at the shop would answer the telephone about it"
    frame = pd.DataFrame({"Name": list("ABCDEFGH"), "Feedback": TEXTS, "summary": [f"{other} {n}" for n in range(8)]})
    first = cluster(frame, 2, columns={"text": "Feedback"})
    assert first.predict(frame).tolist() == first.labels.tolist()
    renamed = frame.rename(columns={"Feedback": "Answer"})
    assert first.predict(renamed, columns={"text": "Answer"}).tolist() == first.labels.tolist()
    assert first.predict(["rye bread crust"]).tolist() == [first.labels[0]]
    frame[:6].to_csv(tmp_path / "old.csv", index=False)
    frame[6:].to_csv(tmp_path / "new.csv", index=False)
    out = str(tmp_path / "out")
    assert main(["cluster", str(tmp_path / "old.csv"), "--column", "text", "Feedback", "--out", out]) == 0
    assert "the text from 'Feedback'" in capsys.readouterr().out
    assert main(["add", out, str(tmp_path / "new.csv")]) == 0
    assert [item.text for item in load(out).corpus] == TEXTS
    assert "the text from 'Feedback'" in str(load(out))


def test_a_folder_is_not_doubled_by_a_second_sub_folder_or_by_giving_a_part_or_its_parent(tmp_path):
    site = write_site(tmp_path / "site", pages([0], 12))
    first = cluster(site)
    write_site(tmp_path / "site", pages([1], 4))
    grown = first.add(site)
    assert len(grown.corpus) == 16
    write_site(tmp_path / "site", pages([1], 1, seed=1))
    assert grown.add(tmp_path / "site" / "s1").changes.new == ("s1/s1-1-0.html",)
    assert len(cluster(tmp_path / "site" / "s0").add(site).corpus) == 17


def test_an_archive_is_not_doubled_by_a_second_folder(tmp_path):
    write_site(tmp_path / "site" / "docs", pages(each=6))
    first = cluster(shutil.make_archive(tmp_path / "may", "zip", tmp_path / "site"), exclude=["s2/*"])
    write_site(tmp_path / "site" / "blog", pages([1], 1, seed=1))
    (tmp_path / "site" / "docs" / "s0" / "s0-0-0.html").write_text("<p>Quite another text")
    june = shutil.make_archive(tmp_path / "june", "zip", tmp_path / "site")
    assert first.add(june).changes.new == ("blog/s1/s1-1-0.html", "docs/s0/s0-0-0.html")
    assert str(first.update(june).changes) == "1 new, 1 changed, 0 gone."


def test_add_leaves_a_changed_file_to_update(tmp_path):
    first = cluster(write_site(tmp_path, pages(each=6)))
    (tmp_path / "s0" / "s0-0-0.html").write_text("<p>Quite another text")
    again = first.add(tmp_path)
    assert again.corpus.items == first.corpus.items
    assert "`update`" in dict(again.corpus.skipped)["s0/s0-0-0.html"]


def test_files_from_two_trees_name_no_folder_above_their_own(tmp_path):
    for tree in ("home/ann/pages", "mnt/backup/more"):
        write_site(tmp_path / tree, pages(each=2))
    ids = cluster(sorted(tmp_path.rglob("*.html"))).to_frame()["id"]
    assert ids.is_unique
    assert not ids.str.contains("home|ann").any()


def test_update_follows_a_site_and_keeps_names_numbers_and_corrections(tmp_path, capsys):
    table = pages(each=12).set_index("id", drop=False)
    first = cluster(write_site(tmp_path / "may", table), 3)
    homes = by_id(first)
    first = first.rename(homes["s0/s0-0-0.html"], "Mine").move("s0/s0-0-1.html", homes["s2/s2-0-0.html"])
    first.save(out := tmp_path / "out")

    other_subject = pages([1], 2, seed=2)
    table.loc[["s0-0-1", "s0-0-2"], ["title", "text"]] = other_subject[["title", "text"]].to_numpy()
    table.loc["s0-0-3", "text"] += " and a word more"
    table = pd.concat([table.drop("s2-0-5"), pages([1], 1, seed=1)])
    june = write_site(tmp_path / "june", table.assign(text=table["text"] + "\nCopyright 2025 Example Limited"))
    assert main(["update", str(out), june]) == 0

    assert "Updated: 1 new, 3 changed, 1 gone." in capsys.readouterr().out
    second = load(out)
    expected = by_id(first) | dict.fromkeys(["s0/s0-0-2.html", "s1/s1-1-0.html"], homes["s1/s1-0-0.html"])
    del expected["s2/s2-0-5.html"]
    assert (by_id(second), second.names) == (expected, first.names)
    assert second.corpus.items == read_documents(june).items
    marks = pd.read_csv(out / "assignments.csv").set_index("id")["change"].dropna().to_dict()
    assert marks == {f"s0/s0-0-{n}.html": "changed" for n in (1, 2, 3)} | {"s1/s1-1-0.html": "new"}
    assert json.dumps((tmp_path / "june").as_uri()) in (out / "originals.js").read_text()


@pytest.mark.parametrize("footer", ["", "<p>Copyright 2025 Example Limited"])
def test_a_page_that_was_renamed_keeps_its_correction(footer, tmp_path):
    first = cluster(write_site(tmp_path, pages(each=6)), 3).group("s0/s0-0-0.html", "Special")
    shutil.move(tmp_path / "s0" / "s0-0-0.html", tmp_path / "s1" / "moved.html")
    for page in tmp_path.rglob("*.html"):
        page.write_text(page.read_text() + footer)
    noted = first.with_table(b"id,label,owner\ns0/s0-0-0.html,Special,Ann\n").update(tmp_path)
    assert noted.audit().set_index("id").loc["s1/moved.html", ["label", "owner"]].tolist() == ["Special", "Ann"]
    assert (noted.changes.new, noted.changes.gone) == (("s1/moved.html",), ("s0/s0-0-0.html",))


@settings(max_examples=10)
@given(st.permutations(range(36)), st.integers(20, 36), st.booleans())
def test_update_keeps_each_rows_cluster_in_any_order_with_or_without_ids(order, n_kept, has_ids):
    table = pages(each=12).drop(columns=[] if has_ids else ["id", "url"])
    first = cluster(table, 3)
    first = first.move([item.id for item in first.corpus[:3]], first.labels[-1])
    later = table.iloc[order[:n_kept]].reset_index(drop=True).assign(traffic=7)
    second = first.update(later)
    assert second.labels.tolist() == first.labels[order[:n_kept]].tolist()
    assert (len(second.changes.new), len(second.changes.changed), len(second.changes.gone)) == (0, 0, 36 - n_kept)
    assert set(second.audit()["traffic"]) == {7}


def test_a_row_without_an_id_is_known_by_a_column_that_serves_as_one():
    first = cluster(reviews().assign(ticket=[f"T-{n}" for n in range(8)]), 2)
    later = reviews().assign(ticket=[f"T-{n}" for n in range(8)])
    later.loc[0, ["text", "date", "votes"]] = ["rye bread crust, stale", "30-Jul-18", 5]
    changes = first.update(later).changes
    assert (changes.new, changes.changed, changes.gone) == ((), ("0",), ())
    assert first.add(later).changes.new == ()


def test_a_column_that_is_numbered_anew_in_each_export_pairs_no_rows(tmp_path, capsys):
    cluster(reviews().assign(line=range(8)), 2).save(tmp_path / "out")
    later = pd.concat([reviews(["fresh bread"], 20), reviews()[:0:-1]]).assign(line=range(8))
    later.to_csv(tmp_path / "later.csv", index=False)
    assert main(["update", str(tmp_path / "out"), str(tmp_path / "later.csv")]) == 0
    said = capsys.readouterr().out
    assert "1 new, 0 changed, 1 gone" in said
    assert "Gone: 'rye bread crust'." in said


def test_update_makes_a_topic_of_new_items_and_drops_one_that_is_gone(result):
    second = result.update(pd.concat([pages([0, 1], 12), pages([5], 10)]))
    assert result.labels[-1] not in second.names
    assert not set(second.labels[24:]) & {-1, *(node.id for node in result.root.walk())}


def test_a_small_batch_brings_its_words_and_leaves_the_old_rows_until_a_tenth_have_come(tmp_path):
    first = cluster(pages(each=40), 3)
    batch = pd.concat([pages([5], 8), pages([1], 2, seed=1)])
    first.add(batch).save(tmp_path)
    grown = load(tmp_path)
    assert (grown.vectors[:120, : first.vectors.shape[1]] != first.vectors).nnz == 0
    assert (grown.vectors != grown.vectorizer.transform(grown.corpus.items)).nnz == 0
    assert not set(grown.labels[120:128]) & {-1, *first.names}
    assert grown.labels[128:].tolist() == [first.labels[40]] * 2
    assert sum(grown.languages.values()) == 130
    later = grown.add(pages([0], 4, seed=1))
    assert (later.vectors != cluster(later.corpus).vectors).nnz == 0


def test_a_small_batch_from_another_site_loses_its_template_too():
    batch = pages([5], 6)
    menu = " ".join(["Warehouse Garage Forklift Pallet Trolley Ladder"] * 8)
    grown = cluster(pages(each=40), 3).add(batch.assign(text=batch["text"] + "\n" + menu))
    assert not any("Forklift" in item.text for item in grown.own)


def test_update_stops_before_it_drops_or_replaces_most_items(result, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="drop 24 of the 36 items"):
        result.update(pages([0], 12))
    with pytest.raises(InputError, match="give 36 quite another text"):
        result.update(pages([3, 4, 5], 12).assign(id=pages(each=12)["id"]))
    assert len(result.update(pages([0], 12), force=True).corpus) == 12

    result.save(out := tmp_path / "out")
    pages([0], 12).to_csv(tmp_path / "few.csv", index=False)
    command = ["update", str(out), str(tmp_path / "few.csv")]
    for answer, is_terminal, status, n_left in [("y\n", False, 2, 36), ("\n", True, 2, 36), ("y\n", True, 0, 12)]:
        monkeypatch.setattr("sys.stdin", keyboard := io.StringIO(answer))
        keyboard.isatty = is_terminal.__bool__
        assert (main(command), len(load(out).corpus)) == (status, n_left)


def test_tagged_resources_are_updated():
    first = cluster(triples(), 3)
    second = first.update(pd.concat([triples()[300:], triples([5])])[::-1])
    assert (len(second.changes.new), len(second.changes.changed), len(second.changes.gone)) == (12, 0, 12)
    assert by_id(second).items() >= {item for item in by_id(first).items() if "part0" not in item[0]}


def test_embeddings_follow_their_items_through_an_update():
    rows = np.random.default_rng(0).normal(size=(36, 8))
    second = cluster(pages(each=12), 3, meaning=rows).update(pages(each=12)[:5:-1])
    assert second.embeddings == pytest.approx(rows[:5:-1], abs=1e-6)


def test_ksc_ignores_stop_words():
    table = triples()
    resources = enumerate(table["resource"].unique())
    rows = [(f"bot{n % 3}-{k}", resource, f"noise{n % 3}-{k}") for n, resource in resources for k in range(60)]
    noise = pd.DataFrame(rows, columns=table.columns)
    noisy = pd.concat([table, noise])
    ignoring = cluster(noisy, 3, method="ksc", stop_words=noise["tag"].unique())
    sections = np.arange(36) // 12
    assert score(sections, ignoring.labels)["ARI"] == 1
    assert score(sections, cluster(noisy, 3, method="ksc").labels)["ARI"] < 0.9


def test_a_models_folder_is_remembered_by_its_whole_path(result, tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(tmp_path)
    replace(result, meaning="model").save("out")
    monkeypatch.chdir(tmp_path / "out")
    assert load(".").meaning == str((tmp_path / "model").resolve())
