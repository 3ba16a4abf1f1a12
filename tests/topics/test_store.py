import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from tests.site import pages, triples
from webclust import InputError, cluster, load
from webclust.cli import main

SOURCES = {
    "table": lambda: (pages().set_index(["date", "traffic"], drop=False), pages([1, 5], 8, seed=1)),
    "dated": lambda: (pages().set_index(pd.date_range("2024", periods=72, name="day")), pages([5])),
    "tags": lambda: (triples(), triples([5])),
}


def write_site(folder, table):
    for row in table.itertuples():
        (folder / row.id[:2]).mkdir(parents=True, exist_ok=True)
        lines = "".join(f"<p>{line}" for line in row.text.split("\n"))
        (folder / row.id[:2] / f"{row.id}.html").write_text(f"<title>{row.title}</title>{lines}")
    return str(folder)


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
    assert [start for start, _ in load(out).origins] == [0, 72]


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
    assert result.split("Mine", 2).names[0] == "Mine"
