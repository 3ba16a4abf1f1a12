import errno
import json
import os
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from tests.site import pages, triples
from tests.topics.folders import write_site
from webclust import InputError, cluster, load
from webclust.cli import main
from webclust.records import Document

SOURCES = {
    "table": lambda: (pages().set_index(["date", "traffic"], drop=False), pages([1, 5], 8, seed=1)),
    "dated": lambda: (pages().set_index(pd.date_range("2024", periods=72, name="day")), pages([5])),
    "periods": lambda: (pages().set_index(pd.period_range("2024", periods=72, freq="M")), pages([5])),
    "tags": lambda: (triples(), triples([5])),
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_loaded_result_behaves_as_the_first_did(source, tmp_path):
    old, new = SOURCES[source]()
    first = cluster(old, 3).rename(1, "Mine")
    first.save(tmp_path)
    second = load(tmp_path)
    assert (repr(second), second.root, second.corpus) == (repr(first), first.root, first.corpus)
    assert second.explain(first.corpus[5].id) == first.explain(first.corpus[5].id)
    assert second.predict(new).tolist() == first.predict(new).tolist()
    for edit in (lambda result: result, lambda result: result.split(1).add(new).merge(0, 1)):
        pd.testing.assert_frame_equal(
            edit(second).audit(), edit(first).audit(), check_freq=False, check_index_type=False
        )


def test_the_stored_result_is_plain_data_and_only_the_sidecar_is_private(tmp_path):
    cluster(write_site(tmp_path / "CLIENT" / "site", pages())).save(out := tmp_path / "out")
    with ZipFile(out / "result.zip") as archive:
        for name in archive.namelist():
            assert b"CLIENT" not in archive.read(name)
            if name.endswith(".npy"):
                assert np.load(archive.open(name), allow_pickle=False).size
            else:
                assert [json.loads(line) for line in archive.open(name)]
    assert [file.name for file in out.iterdir() if b"CLIENT" in file.read_bytes()] == ["originals.js"]
    shutil.rmtree(tmp_path / "CLIENT")
    (out / "originals.js").unlink()
    assert len(load(out).corpus) == 72


def test_an_edited_table_stops_the_command_before_the_work(tmp_path, capsys):
    cluster(pages()).save(tmp_path)
    with (tmp_path / "assignments.csv").open("ab") as file:
        file.write(b"my note")
    assert main(["cluster", "no such input", "--out", str(tmp_path)]) == 2
    assert "has been edited" in capsys.readouterr().err
    assert (tmp_path / "assignments.csv").read_bytes().endswith(b"my note")
    assert len(load(tmp_path).corpus) == 72


def test_the_add_command_grows_a_result_that_cluster_then_leaves_alone(tmp_path, capsys):
    site, more = write_site(tmp_path / "site", pages()), write_site(tmp_path / "more", pages([1, 5], 8, seed=1))
    command = ["cluster", site, "--k", "3", "--out", out := str(tmp_path / "out")]
    assert main(command) == main(command) == main(["add", out, more]) == 0
    assert "Added 16: 8 to old clusters, 8 to new, 0 to none." in capsys.readouterr().out
    assert main(command) == 2
    with pytest.raises(InputError, match="would be lost"):
        cluster(site).save(out)
    assert [start for start, _ in load(out).source.origins] == [0, 72]


def test_what_cannot_be_loaded_is_named_and_left(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "assignments.csv").write_text("id,cluster,label\n")
    with pytest.raises(InputError, match=r"webclust 0\.1"):
        load(old)
    assert [file.name for file in old.iterdir()] == ["assignments.csv"]
    cluster(pages()).save(new := tmp_path / "new")
    stored = bytearray((new / "result.zip").read_bytes())
    stored[len(stored) // 2] ^= 1
    (new / "result.zip").write_bytes(stored)
    with pytest.raises(InputError, match="damaged"):
        load(new)
    (new / "manifest.json").write_text('{"format_version": 99, "kind": "result"}')
    with pytest.raises(InputError, match="Upgrade"):
        load(new)


def test_a_result_of_format_1_opens_whole():
    result = load(folder := Path(__file__).parent / "format-1")
    saved = pd.read_csv(folder / "assignments.csv")
    for column in ("id", "cluster", "label", "url", "traffic", "date"):
        assert result.audit()[column].tolist() == saved[column].tolist()
    assert result.predict(pages([0, 1], 1, seed=1)).tolist() == result.labels[[0, 6]].tolist()
    assert result.split("Mine", 2).names[0].startswith("Mine")


def test_a_site_of_format_1_keeps_its_corrections_and_exclusions_through_an_update(tmp_path):
    """The release wrote this folder from a site whose pages were all in docs/, which it left out of the ids."""
    out = Path(shutil.copytree(Path(__file__).parent / "format-1-site", tmp_path / "out"))
    saved = pd.read_csv(out / "assignments.csv").set_index("id")
    assert load(out).to_frame().set_index("id").equals(saved[["cluster", "label"]])
    with pytest.raises(InputError, match="would be lost"):
        cluster(pages()).rename(0, "Other").save(out)
    write_site(tmp_path / "site" / "docs", pages(each=6))
    assert load(out).add(tmp_path / "site").changes.new == ()
    write_site(tmp_path / "site" / "blog", pages([1], 1, seed=1))
    write_site(tmp_path / "site" / "docs", pages([2], 1, seed=1))  # a new page in the folder that was excluded
    table = (out / "assignments.csv").read_text("utf-8-sig")
    (out / "assignments.csv").write_text(table.replace(",Mine,", ",Ours,"), "utf-8-sig")
    assert main(["update", str(out), str(tmp_path / "site")]) == 0
    updated = load(out)
    assert (updated.changes.new, updated.changes.changed, updated.changes.gone) == (("blog/s1/s1-1-0.html",), (), ())
    after = updated.to_frame().set_index("id").loc["docs/" + saved.index]
    assert after["cluster"].tolist() == saved["cluster"].tolist()
    assert after["label"].tolist() == saved["label"].replace("Mine", "Ours").tolist()
    assert json.loads((out / "manifest.json").read_text())["format_version"] == 2


DAYS = pd.date_range("2024-03-29", periods=6)


@pytest.mark.parametrize(
    "index",
    [
        DAYS.to_period("Q"),
        pd.Index(DAYS.date),
        DAYS.tz_localize("Europe/Paris"),
        DAYS - DAYS[0],
        pd.MultiIndex.from_arrays([DAYS.to_period("W"), list("abcdef")], names=["week", None]),
        pd.Index(["3.1", "3.10", "007", "a", "b", "c"]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_an_index_loads_back_as_it_was(index, tmp_path):
    index = index.take([0, 2, 1, 3, 4, 5])
    cluster(pages(each=2).set_index(index)).save(tmp_path)
    pd.testing.assert_index_equal(load(tmp_path).to_frame().index, index, exact=True)


def test_headings_and_columns_of_strings_load_back_as_they_were(tmp_path):
    items = [Document(str(n), "", text, "", ((0, 4),), ((0, 3),)) for n, text in enumerate(pages(each=2)["text"])]
    cluster(items).save(tmp_path / "a")
    assert load(tmp_path / "a").corpus.items == items
    cluster(pages(each=2).assign(version=["3.1", "3.10"] * 3)).save(tmp_path / "b")
    assert load(tmp_path / "b").audit()["version"].tolist() == ["3.1", "3.10"] * 3


def test_a_wide_table_is_saved_loaded_and_edited_without_a_warning(tmp_path):
    extra = pd.DataFrame(np.arange(18 * 150).reshape(18, 150)).add_prefix("q")
    with warnings.catch_warnings(action="error"):
        cluster(pages(each=6).join(extra)).save(tmp_path)
        table = load(tmp_path).rename(0, "Mine").audit()
    assert table[extra.columns].equals(extra)


def test_saved_corrections_give_way_only_to_a_result_that_has_them(tmp_path):
    first = cluster(pages(each=6), 3)
    mine = first.rename(0, "Mine")
    mine.save(tmp_path)
    for other in (first, first.rename(1, "Theirs"), cluster(pages([3, 4], 6)).rename(0, "Mine")):
        with pytest.raises(InputError, match="would be lost"):
            other.save(tmp_path)
    cluster(pages(each=6), 3).rename(0, "Mine").save(tmp_path)  # as when a notebook is run again
    stale = load(tmp_path)
    mine.rename(1, "More").save(tmp_path)
    with pytest.raises(InputError, match="would be lost"):
        stale.merge(1, 2).save(tmp_path)
    assert load(tmp_path).names[1] == "More"
    first.save(tmp_path, overwrite=True)
    assert load(tmp_path).names == first.names


def test_two_additions_at_once_both_arrive(tmp_path):
    cluster(pages(each=6)).save(out := tmp_path / "out")
    for seed in (1, 2):
        pages(each=2, seed=seed).to_csv(tmp_path / f"{seed}.csv", index=False)
    with ThreadPoolExecutor(2) as pool:
        statuses = list(pool.map(lambda seed: main(["add", str(out), str(tmp_path / f"{seed}.csv")]), (1, 2)))
    assert (statuses, len(load(out).corpus)) == ([0, 0], 18 + 6 + 6)


def test_an_archive_that_is_not_the_saved_one_is_refused(tmp_path):
    cluster(pages(each=6)).save(tmp_path)
    with ZipFile(tmp_path / "result.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["items.jsonl"] = b"".join(reversed(members["items.jsonl"].splitlines(keepends=True)))
    with ZipFile(tmp_path / "result.zip", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    with pytest.raises(InputError, match="not the file that was saved"):
        load(tmp_path)


@pytest.mark.parametrize("held", ["assignments.csv", "report.html"])
def test_a_save_while_windows_holds_a_file_open_leaves_the_old_result(held, tmp_path, monkeypatch):
    first = cluster(pages(each=6))
    first.save(tmp_path)
    really_replace = os.replace

    def replace(source, target):
        if tmp_path / held in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        really_replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        with pytest.raises(InputError, match="open in another program"):
            first.rename(0, "Changed").save(tmp_path)
        assert load(tmp_path).names == first.names
    first.rename(0, "Changed").save(tmp_path)
    assert load(tmp_path).names[0] == "Changed"


def test_the_input_is_found_again_when_the_folder_that_holds_both_is_renamed(tmp_path):
    cluster(write_site(tmp_path / "client" / "site", pages(each=6))).save(tmp_path / "client" / "out")
    renamed = (tmp_path / "client").rename(tmp_path / "client 2025")
    load(renamed / "out").rename(0, "Mine").save(renamed / "out")
    assert (renamed / "site").as_uri() in (renamed / "out" / "originals.js").read_text()
