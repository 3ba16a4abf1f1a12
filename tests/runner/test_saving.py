import errno
import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from webclust import saving
from webclust.errors import InputError
from webclust.runner.summary import read_sweep

STORED = Path(__file__).with_name("format-1")
OLD = {"results.csv": b"old", "figures/old.png": b"old"}
NEW = {"results.csv": b"new", "report.html": b"new", "figures/new.png": b"new"}


def contents(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if name != "manifest.json"}


@pytest.mark.parametrize("operation", ["write_bytes", "replace", "unlink"])
def test_a_fault_at_any_step_leaves_the_old_run_or_the_new(project, monkeypatch, operation):
    real = getattr(Path, operation)
    for survived in count():
        folder = Path(f"run-{survived}")
        saving.write(folder, "run", OLD)
        (folder / "notes.txt").write_bytes(b"mine")
        calls = count()

        def failing(*arguments, calls=calls, survived=survived, **options):
            if next(calls) >= survived:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(Path, operation, failing)
            try:
                saving.write(folder, "run", NEW)
                break
            except OSError:
                pass
        written = saving.read_manifest(folder)["files"]
        assert written == {name: saving.checksum(folder / name) for name in written}
        assert contents(folder) in [files | {"notes.txt": b"mine"} for files in (OLD, NEW)]
    assert survived > 0
    assert contents(folder) == NEW | {"notes.txt": b"mine"}


def test_a_file_that_the_user_added_is_not_replaced(project):
    saving.write(folder := Path("run"), "run", OLD)
    (folder / "report.html").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"report\.html is your own"):
        saving.write(folder, "run", NEW)
    assert contents(folder) == OLD | {"report.html": b"mine"}


@pytest.mark.parametrize(
    "manifest",
    ['{"name": "my app"}', "[1]", "{", '{"format_version": 1, "kind": "run", "files": {"../toy.ipynb": ""}}'],
)
def test_another_programs_manifest_does_not_make_a_folder_ours(project, manifest):
    Path("pages/manifest.json").write_text(manifest)
    with pytest.raises(InputError, match="left alone"):
        saving.write(Path("pages"), "run", NEW)
    assert contents(Path("pages")) == {"a.txt": b"four"}


def test_a_discarded_folder_that_jupyter_touched_can_be_used_again(project):
    saving.write(folder := Path("run"), "run", {"toy.ipynb": b"partial"})
    (folder / ".ipynb_checkpoints").mkdir()
    saving.discard(folder)
    assert contents(folder) == {}
    saving.write(folder, "run", NEW)
    assert (folder / ".ipynb_checkpoints").is_dir()


def test_a_stored_sweep_and_run_of_format_1_open():
    sweep = read_sweep(STORED / "sweep")
    assert sweep.settings["seed"].tolist() == ["0", "1"]
    assert sweep.results["method"].tolist() == ["plain", "plain", "=1+1", "=1+1"]
    assert sweep.results["value"].tolist() == [2, 3, 2, 3]
    assert sweep.claims["verdict"].tolist() == ["held"]
    assert list(sweep.failures) == [sweep.settings.index[1]]
    assert saving.read_manifest(STORED / "run", "run")["parameters"]["rate"] == 0.5


def test_a_later_format_is_refused_clearly(project):
    later = Path(shutil.copytree(STORED / "sweep", "runs/toy"))
    (later / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade webclust"):
        read_sweep(later)
    assert "format 2" in project.webclust("run", "toy")[1]


@pytest.mark.parametrize("edited", OLD)
def test_an_edited_file_is_found_before_the_work_and_never_replaced_or_removed(project, edited):
    saving.write("saved", "result", OLD)
    Path("saved", edited).write_bytes(b"mine")
    for attempt in (lambda: saving.claim("saved", "result"), lambda: saving.write("saved", "result", NEW)):
        with pytest.raises(InputError, match="has been edited"):
            attempt()
    assert contents(Path("saved")) == OLD | {edited: b"mine"}
    Path("saved", edited).unlink()
    saving.write("saved", "result", NEW)
    assert contents(Path("saved")) == NEW


def test_a_result_may_stand_among_other_files_but_not_over_one_of_the_first_release(project):
    saving.write("pages", "result", NEW)
    saving.write("pages", "index", {"index.html": b"index"})
    assert contents(Path("pages")).items() > (NEW | {"a.txt": b"four"}).items()
    Path("clusters").mkdir()
    Path("clusters/assignments.csv").write_bytes(b"id,cluster")
    with pytest.raises(InputError, match=r"assignments\.csv .* webclust 0\.1"):
        saving.claim("clusters", "result")
    with pytest.raises(InputError, match="is a file"):
        saving.claim("toy.ipynb/deeper", "result")
    assert contents(Path("clusters")) == {"assignments.csv": b"id,cluster"}


def test_an_edit_made_after_a_kill_survives_the_move_that_was_waiting(project, monkeypatch):
    saving.write("saved", "result", OLD)
    with monkeypatch.context() as patch:
        patch.setattr(saving, "_settle", lambda *_: None)
        saving.write("saved", "result", NEW)
    Path("saved/results.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match="has been edited"):
        saving.read_manifest("saved")
    Path("saved/results.csv").rename("mine.csv")
    assert saving.read_manifest("saved")["files"].keys() == NEW.keys()
    assert contents(Path("saved")) == NEW
