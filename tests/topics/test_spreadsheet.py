"""Corrections that are made in assignments.csv."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.site import pages
from webclust import InputError, cluster, load
from webclust.cli import main
from webclust.nodes import grow


@pytest.fixture(scope="module")
def result():
    found = cluster(pages(each=8), 3)
    for row, name in [(0, "Käse"), (8, "=Sums"), (16, "Tea")]:
        found = found.rename(found.labels[row], name)
    return found


@pytest.fixture
def table(result, tmp_path):
    result.save(tmp_path)
    return pd.read_csv(tmp_path / "assignments.csv", dtype=str, keep_default_na=False)


def as_excel_saves(table, folder):
    """Sorted, with semicolons, decimal commas and German truths, in Windows' own encoding."""
    table = table.replace({"True": "WAHR", "False": "FALSCH"}).assign(fit=table["fit"].str.replace(".", ","))
    table.sort_values("title").to_csv(folder / "assignments.csv", sep=";", index=False, encoding="cp1252")


def labels(folder):
    return load(folder, strict=True).to_frame()["label"].tolist()


def test_labels_move_items_make_topics_and_rename_them(result, table, tmp_path, capsys):
    table.loc[0, "label"] = " tea"
    table.loc[[1, 9], "label"] = "Urgent"
    table.loc[10, "label"] = "(in no cluster)"
    table.loc[2:7, "label"] = "Cheese"
    as_excel_saves(table.assign(owner=["Ann; Bo", "007"] + [""] * 22), tmp_path)
    assert main(["update", str(tmp_path)]) == 0

    said = capsys.readouterr().out
    for phrase in ("'Käse' to 'Cheese'", "'Urgent' of 2 items", "1 item to 'Tea'", "wrote in 'owner'"):
        assert phrase in said
    expected = ["Tea", "Urgent", *["Cheese"] * 6, "=Sums", "Urgent", "(in no cluster)", *["=Sums"] * 5, *["Tea"] * 8]
    assert labels(tmp_path) == expected
    assert load(tmp_path).labels[2] == result.labels[2]
    assert load(tmp_path).intake is None
    assert not list(tmp_path.glob("*edited*"))


def test_the_users_columns_follow_their_items_through_updates_and_further_edits(table, tmp_path):
    as_excel_saves(table.assign(owner=["Ann; Bo", "007"] + [""] * 22), tmp_path)
    load(tmp_path).update(pages(each=8)[:0:-1]).add(pages([0], 1, seed=1)).save(tmp_path)
    table = pd.read_csv(tmp_path / "assignments.csv", dtype=str).set_index("id")
    assert table["owner"].dropna().to_dict() == {"s0-0-1": "007"}
    table.loc[["s0-0-1", "s0-1-0"], "owner"] = [None, "Cy"]
    table.to_csv(tmp_path / "assignments.csv")
    assert load(tmp_path).audit().set_index("id")["owner"].dropna().to_dict() == {"s0-1-0": "Cy"}


def test_two_names_can_be_swapped_and_two_topics_joined(result, table, tmp_path):
    as_excel_saves(table.assign(label=["Tea"] * 8 + ["'=SUMS"] * 8 + ["Käse"] * 8), tmp_path)
    assert load(tmp_path).labels.tolist() == result.labels.tolist()
    assert labels(tmp_path)[::8] == ["Tea", "=SUMS", "Käse"]
    as_excel_saves(table.assign(label=["Tea"] * 8 + ["=Sums"] * 8 + ["Tea"] * 8), tmp_path)
    assert load(tmp_path).names == {result.labels[8]: "=Sums", result.labels[16]: "Tea"}


def test_rows_that_were_filtered_out_stay_as_they_were(table, tmp_path):
    table[:3].assign(label="Few")[["label", "id"]].to_csv(tmp_path / "assignments.csv", index=False)
    assert labels(tmp_path) == ["Few"] * 3 + ["Käse"] * 5 + ["=Sums"] * 8 + ["Tea"] * 8
    assert "Left 21 items as before" in str(load(tmp_path))


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("label", "", "line 2: the label is empty"),
        ("label", "1", "could be a cluster's number"),
        ("label", "K?se", "CSV UTF-8"),
        ("label", "#NAME?", "formula that failed"),
        ("cluster", "-1", "Change only the label"),
        ("id", "nope", "no item has the id 'nope'"),
        ("id", "s0-0-1", "line 3: the id 's0-0-1' is also on line 2"),
    ],
)
def test_what_is_ambiguous_is_refused_and_nothing_is_touched(column, cell, cause, result, table, tmp_path, capsys):
    table.loc[0, column] = cell
    table.loc[20, "label"] = "Fine"
    table.to_csv(tmp_path / "assignments.csv", index=False)
    edited = (tmp_path / "assignments.csv").read_bytes()
    assert main(["update", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err
    with pytest.warns(UserWarning, match="without the edits"):
        loaded = load(tmp_path)
    assert loaded.names == result.names
    with pytest.raises(InputError, match="has been edited"):
        loaded.save(tmp_path)
    assert (tmp_path / "assignments.csv").read_bytes() == edited


def test_a_finer_topics_name_is_free_but_a_broader_ones_is_ambiguous(result, tmp_path):
    root = grow([np.arange(24) // 16, np.arange(24) // 8, np.arange(24) // 4], 1)
    root = root.named({node.id: f"level {node.level} at {node.members[0]}" for node in root.walk()})
    replace(result, root=root, level=1).save(tmp_path)
    table = pd.read_csv(tmp_path / "assignments.csv", dtype=str)
    table.loc[20, "label"] = "level 2 at 0"
    as_excel_saves(table, tmp_path)
    assert labels(tmp_path).count("level 2 at 0") == 1
    table.loc[20, "label"] = "level 0 at 0"
    as_excel_saves(table, tmp_path)
    with pytest.raises(InputError, match=r"broader topic"):
        labels(tmp_path)


def test_a_table_that_stayed_open_can_be_corrected_further(table, tmp_path):
    for rows, label in [([0, 1, 8], "Tea"), ([2, 9], "Urgent"), ([0], "Käse")]:
        table.loc[rows, "label"] = label
        as_excel_saves(table, tmp_path)
        assert main(["update", str(tmp_path)]) == 0
        assert labels(tmp_path) == table["label"].str.removeprefix("'").tolist()


def test_a_users_column_is_not_mistaken_for_one_of_ours_that_comes_later(table, tmp_path):
    as_excel_saves(table.assign(change="shorten"), tmp_path)
    load(tmp_path).add(pages([0], 1, seed=1)).save(tmp_path)
    pd.read_csv(tmp_path / "assignments.csv", dtype=str)[::-1].to_csv(tmp_path / "assignments.csv", index=False)
    assert load(tmp_path, strict=True).corpus.columns["change"] == ["shorten"] * 24 + [None]


def test_a_table_from_before_the_last_save_is_refused(table, tmp_path):
    load(tmp_path).merge("Käse", "Tea").save(tmp_path)
    as_excel_saves(table, tmp_path)
    with pytest.raises(InputError, match="older copy"):
        labels(tmp_path)


def test_edits_that_cannot_be_taken_in_are_named_and_kept_in_a_copy(table, tmp_path, capsys):
    table.loc[0, ["traffic", "label"]] = ["-5", "Tea"]
    as_excel_saves(table, tmp_path)
    edited = (tmp_path / "assignments.csv").read_bytes()
    assert main(["update", str(tmp_path)]) == 0
    assert "Not taken in: cells of 'traffic'," in capsys.readouterr().out
    assert (tmp_path / "assignments-as-edited-1.csv").read_bytes() == edited
    assert labels(tmp_path)[0] == "Tea"


def test_a_fraction_that_was_saved_as_it_was_shown_is_no_edit(tmp_path):
    cluster(pages(each=8).assign(rate=np.arange(24) / 7), 3).save(tmp_path)
    pd.read_csv(tmp_path / "assignments.csv").to_csv(tmp_path / "assignments.csv", index=False, float_format="%.9f")
    assert load(tmp_path).intake.is_whole


def test_add_takes_the_edits_along_and_a_later_edit_is_not_overwritten(table, tmp_path):
    as_excel_saves(table.replace("Tea", "Coffee"), tmp_path)
    pages([2], 1, seed=1).to_csv(tmp_path / "new.csv", index=False)
    assert main(["add", str(tmp_path), str(tmp_path / "new.csv"), "--out", str(tmp_path / "other")]) == 0
    assert labels(tmp_path / "other")[16:24] == ["Coffee"] * 8
    loaded = load(tmp_path)
    as_excel_saves(table.replace("Tea", "Cocoa"), tmp_path)
    with pytest.raises(InputError, match="has been edited"):
        loaded.save(tmp_path)


@pytest.mark.parametrize(
    ("ids", "rewritten", "is_sorted"),
    [
        ([f"{n:03}" for n in range(24)], [str(n) for n in range(24)], True),
        ([str(10**18 + n) for n in range(24)], ["1E+18"] * 24, False),
    ],
)
def test_ids_that_the_spreadsheet_rewrote_are_still_known(ids, rewritten, is_sorted, tmp_path):
    cluster(pages(each=8).assign(id=ids), 3).save(tmp_path)
    table = pd.read_csv(tmp_path / "assignments.csv", dtype=str).assign(id=rewritten)
    table.loc[5, "label"] = "Mine"
    (table[::-1] if is_sorted else table).to_csv(tmp_path / "assignments.csv", index=False)
    assert load(tmp_path, strict=True).to_frame().query("label == 'Mine'")["id"].tolist() == [ids[5]]
