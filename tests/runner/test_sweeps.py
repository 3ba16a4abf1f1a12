import errno
import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from webclust import saving
from webclust.runner import code, parallel, runs
from webclust.runner.grids import read_grid
from webclust.runner.summary import read_sweep

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def grid(values, base="{}"):
    Path("grid.yaml").write_text(f"notebook: toy\nbase: {base}\ngrid: {values}")
    return "grid.yaml"


def tables(folder):
    return [Path(folder, name).read_bytes() for name in ("results.csv", "claims.csv")]


def seeds_started(project):
    return [seed for seed, _ in project.starts()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("notebook: toy\ngrid: {seed: [0, x]}", "'seed' must be int"),
        ("notebook: toy\ngrid: {sead: [0]}", "Did you mean 'seed'"),
        ("notebook: toy\ngrid: {corpus: [pages, gone]}", "'gone'"),
        ("notebook: toy\ngrid: {seed: 3}", "needs a list"),
        ("notebook: toy\ngrid: {seed: []}", "needs a list"),
        ("notebook: toy\ngrid: {seed: [1, 01]}", "twice"),
        ("notebook: toy\ngrids: {seed: [0]}", "Did you mean 'grid'"),
        ("notebook: toy\nbase: {rate: fast}\ngrid: {seed: [0]}", "'rate' must be float"),
        ("notebook: toy\nbase: smoke\ngrid: {seed: [0]}", "'smoke'"),
        ("notebook: toy", "must have a grid"),
        ("grid: {seed: [0]}", "must name its notebook"),
        (f"notebook: toy\ngrid: {{seed: {list(range(200))}, rate: {list(range(200))}}}", "40,000 runs"),
    ],
    ids=lambda text: text[-24:],
)
def test_the_whole_grid_is_checked_first(project, text, message):
    Path("grid.yaml").write_text(text)
    status, said = project.webclust("sweep", "grid.yaml")
    assert (status, len(said.splitlines())) == (2, 1)
    assert message in said
    assert not Path("sweeps").exists()


def test_a_list_of_blocks_and_awkward_values_get_folders_of_their_own(project):
    found = read_grid(Path(grid("[{seed: [1, 2]}, {classes: [[a], [A], [../a], [a/], [中], [国]]}]")))
    assert found.swept == ["seed", "classes"]
    assert len({name.lower() for name in found.jobs}) == 8
    assert all(Path(name).name == name and name.isascii() for name in found.jobs)


def test_one_failure_stops_no_other_and_only_it_is_redone(project, monkeypatch):
    Path("05_sweep_summary.ipynb").unlink()  # this test runs the real one
    monkeypatch.setattr(parallel, "cpu_count", lambda: 6)
    Path("fail-1").write_text("1 / 0")

    status, said = project.webclust("sweep", grid("{seed: [0, 1, 2], rate: [1e-1]}"), "--jobs", "2")

    assert status == 1
    assert "ZeroDivisionError" in said.splitlines()[-1]
    assert {path.read_text() for path in Path("starts").iterdir()} == {"3 1"}
    results, claims = pd.read_csv("sweeps/grid/results.csv"), pd.read_csv("sweeps/grid/claims.csv")
    assert list(results) == ["run", "swept_seed", "rate", "method", "metric", "value", "seed"]
    assert results["swept_seed"].tolist() == [0] * 4 + [2] * 4
    assert results["seed"].tolist() == [0, 1, 0, 1, 20, 21, 20, 21]
    assert results["method"].tolist()[:4] == ["plain", "plain", "'=1+1", "'=1+1"]
    assert claims[["seed", "rate", "effect"]].to_numpy().tolist() == [[0, 0.1, 0.1], [2, 0.1, 0.1]]
    report = Path("sweeps/grid/summary/report.html").read_text(encoding="utf-8")
    assert "Runs that finished: 2 of 3" in report
    assert "won by luck alone" in report
    assert "seed (no score at 1)" in report
    assert "ZeroDivisionError" in report
    figures = {path.stem for path in Path("sweeps/grid/summary/figures").iterdir()}
    assert figures == {"metrics_by_seed", "rivals"}

    project.notebook("05_sweep_summary.ipynb", "sweep: str = ''", "")
    Path("fail-1").unlink()
    assert project.webclust("sweep", "grid.yaml")[0] == 0
    assert project.webclust("sweep", "grid.yaml")[0] == 0
    assert seeds_started(project) == [0, 1, 1, 2]
    assert not read_sweep("sweeps/grid").failures


def test_a_run_is_redone_when_anything_it_depends_on_changes(project, monkeypatch):
    performed = []
    with monkeypatch.context() as patch:
        patch.setattr(runs, "execute", lambda notebook, values, **_: (performed.append(values) or notebook, None, []))

        def redone(base="{}"):
            performed.clear()
            assert project.webclust("sweep", grid("{seed: [0, 1]}", base))[0] == 0
            return sum("seed" in values for values in performed)

        assert [redone(), redone()] == [2, 0]
        assert [redone("{rate: 0.5}"), redone("{rate: 0.7}"), redone()] == [0, 2, 2]
        Path("pages/a.txt").write_text("five")
        assert redone() == 2
        Path("pages/a.txt").touch()
        project.notebook("toy.ipynb")  # saved again, with new cell ids
        assert redone() == 0
        project.notebook("toy.ipynb", body="'edited'")
        assert redone() == 2
        next(Path("sweeps/grid/runs").glob("*/report.html")).unlink()
        assert redone() == 1
        next(Path("sweeps/grid/runs").glob("*/manifest.json")).write_text("")
        assert redone() == 1
        assert len(list(Path("sweeps/grid/runs").glob("*.damaged-*/report.html"))) == 1
        newer = code.versions() | {"webclust": "99"}
        patch.setattr(code, "versions", lambda: newer)
        assert redone() == 2
        patch.setattr(code, "source_checksum", lambda: "edited")
        assert [redone(), redone()] == [2, 0]


def test_the_source_checksum_follows_the_code(project, monkeypatch):
    monkeypatch.setattr(code, "_PACKAGE", Path("pages"))
    checksums = []
    for source in (b"x = 1\n", b"x = 1\r\n", b"x = 2\n"):
        Path("pages/code.py").write_bytes(source)
        checksums.append(code.source_checksum.__wrapped__())
    assert checksums[0] == checksums[1] != checksums[2]


def test_data_that_differs_from_the_plan_fails_the_run(project):
    [job] = runs.plan(Path("toy.ipynb"), [{}])
    shutil.copytree("pages", "elsewhere/pages")
    Path("elsewhere/pages/a.txt").write_text("other")
    assert "does not hold the data" in runs.perform_if_unchanged(job, Path("elsewhere")).failure
    assert "no file, folder or corpus" in runs.perform_if_unchanged(job, Path("pages")).failure


def test_two_sweeps_cannot_share_a_folder(project):
    with saving.lock(Path("sweeps/grid"), "sweep"):
        assert "Another sweep" in project.webclust("sweep", grid("{seed: [0]}"))[1]


@posix
def test_ctrl_c_a_kill_and_a_full_disk_all_resume_to_the_same_tables(project, monkeypatch):
    command = ["sweep", grid("{seed: [0, 1, 2]}"), "--jobs", "1"]
    Path("hold-1").touch()
    interrupted = project.spawn("webclust", *command)
    kernel = project.kernel_of(1)
    project.until(lambda: list(Path("sweeps/grid/runs").glob("*/manifest.json")))
    interrupted.send_signal(signal.SIGINT)
    assert "Traceback" not in interrupted.communicate()[0]
    assert interrupted.returncode == 130
    project.until_gone(kernel)

    # This time the kernel has a child, and is stuck in compiled code, where it cannot watch its parent.
    Path("hold-1").unlink()
    Path("fail-2").write_text(
        "import subprocess; subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])\n"
        "import ctypes; ctypes.PyDLL(None).sleep(600)"
    )
    killed = project.spawn("webclust", *command)
    kernel = project.kernel_of(2)
    children = project.until(kernel.children)
    project.until(lambda: len(list(Path("sweeps/grid/runs").glob("*/manifest.json"))) == 2)
    killed.kill()
    for process in [kernel, *children]:
        project.until_gone(process)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("fail-2").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        status, said = project.webclust(*command)
    assert status == 1
    assert "Free some space" in said

    assert project.webclust(*command)[0] == 0
    assert seeds_started(project) == [0, 1, 1, 2, 2, 2]
    assert project.webclust("sweep", "grid.yaml", "--out", "straight", "--jobs", "3")[0] == 0
    assert tables("sweeps/grid") == tables("straight")


@posix
def test_dask_survives_a_lost_worker_and_gives_the_local_tables(project, tmp_path):
    pytest.importorskip("distributed")
    quiet = {"cwd": tmp_path, "stdout": (tmp_path / "log").open("w")}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    found = tmp_path / "scheduler.json"
    with quiet["stdout"]:
        project.spawn("dask", "scheduler", "--port", "0", "--scheduler-file", str(found), *loopback, **quiet)
        project.until(lambda: found.exists() and found.read_text().strip().endswith("}"))
        address = json.loads(found.read_text())["address"]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path), *loopback]
        workers = [project.spawn("dask", "worker", address, *options, **quiet) for _ in range(2)]
    command = ["sweep", grid("{seed: [0, 1, 2]}"), "--scheduler", address]

    Path("hold-0").touch()
    remote = project.spawn("webclust", *command)
    kernel = project.kernel_of(0)
    [victim] = [worker for worker in workers if worker.pid == kernel.ppid()]
    victim.kill()
    project.until_gone(kernel)

    # The run moves to the other worker. There it must end with the sweep that asked for it.
    project.until(lambda: seeds_started(project).count(0) == 2)
    [second] = [psutil.Process(pid) for seed, pid in project.starts() if seed == 0 and pid != kernel.pid]
    remote.kill()
    project.until_gone(second)

    Path("hold-0").unlink()
    assert project.webclust(*command)[0] == 0
    assert project.webclust("sweep", "grid.yaml", "--out", "local")[0] == 0
    assert tables("sweeps/grid") == tables("local")
    assert len(read_sweep("local").results) == 12

    Path("fail-3").write_text("import mymethods; rate = mymethods.RATE")
    for rate in (1, 20):
        Path("mymethods.py").write_text(f"RATE = {rate}")
        assert "1 to run" in project.webclust("sweep", grid("{seed: [3]}"), "--scheduler", address)[1]
        assert read_sweep("sweeps/grid").claims["effect"].tolist() == [rate]


def test_a_change_in_the_users_own_code_redoes_the_runs_that_used_it(project):
    Path("mine").mkdir()
    Path("mine/deeper.py").write_text("RATE = 1")
    Path("mymethods.py").write_text("from mine.deeper import RATE")
    Path("script.py").write_text("seed += 0")
    Path("fail-1").write_text("import mymethods; rate = mymethods.RATE")
    project.notebook("toy.ipynb", body=f"%run -i script.py\n{project.body}")
    command = ["sweep", grid("{seed: [0, 1]}"), "--jobs", "1"]
    project.webclust(*command)
    assert "0 to run" in project.webclust(*command)[1]
    recorded = [set(saving.read_manifest(run)["code"]) for run in sorted(Path("sweeps/grid/runs").iterdir())]
    assert recorded == [{"script.py"}, {"script.py", "mymethods.py", "mine/deeper.py"}]

    Path("mine/deeper.py").write_text("RATE = 20")
    assert "1 to run" in project.webclust(*command)[1]
    assert pd.read_csv("sweeps/grid/claims.csv")["effect"].tolist() == [0.5, 20]


def test_code_is_recorded_however_it_was_run_and_never_by_its_absolute_path(project, monkeypatch, tmp_path):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    scripts = ["bare.py", "variable.py", "~/x.py", "indented.py", "spec.py", "text.py", "../far.py", "pages/moved.py"]
    for script in [*scripts, "unused.py"]:
        Path(script).expanduser().write_text("rate = 1")
    body = f"""
%run bare
script = "variable.py"
%run $script
%run ~/x.py
if True:
    %run indented.py
import importlib.util, os
spec = importlib.util.spec_from_file_location("anything", "spec.py")
spec.loader.exec_module(importlib.util.module_from_spec(spec))
exec(open("text.py").read())
%run {tmp_path / "far.py"}
if False:
    %run unused.py
os.chdir("pages")
%run moved.py
"""
    project.notebook("toy.ipynb", "seed: int = 0", body)
    command = ["sweep", grid("{seed: [0]}")]
    assert project.webclust(*command)[0] == 0
    [run] = Path("sweeps/grid/runs").iterdir()
    assert set(saving.read_manifest(run)["code"]) == set(scripts)

    monkeypatch.setattr(runs, "perform", lambda *_, **__: runs.Outcome("not performed"))
    assert "0 to run" in project.webclust(*command)[1]
    for script in scripts:
        Path(script).expanduser().write_text("rate = 2")
        assert "1 to run" in project.webclust(*command)[1], script
        Path(script).expanduser().write_text("rate = 1")


def test_code_that_is_edited_while_it_runs_is_not_taken_for_what_ran(project):
    Path("mymethods.py").write_text("RATE = 1")
    assert code.own_code(["mymethods.py", pd.__file__, json.__file__, "None"], Path(), began=0) == {
        "mymethods.py": code.UNSETTLED
    }


@pytest.fixture
def performed(project, monkeypatch):
    """The parameters of each run, which takes no time since no kernel starts."""
    values = []
    monkeypatch.setattr(runs, "execute", lambda notebook, given, **_: (values.append(given) or notebook, None, []))
    return values


def test_force_redoes_all_but_an_edited_file_stops_it_first(project, performed):
    command = ["sweep", grid("{seed: [0, 1]}")]
    assert "left" in project.webclust(*command)[1]
    assert "2 to run" in project.webclust(*command, "--force")[1]
    (edited := next(Path("sweeps/grid/runs").glob("*/toy.ipynb"))).write_text("my notes")
    assert "0 to run" in project.webclust(*command)[1]
    performed.clear()
    assert "toy.ipynb has been edited" in project.webclust(*command, "--force")[1]
    for name in ("summary/report.html", "results.csv"):
        Path("sweeps/grid", name).write_text("my notes")
        assert f"{Path(name)} has been edited" in project.webclust(*command)[1]
    assert (performed, edited.read_text()) == ([], "my notes")


def test_only_what_is_read_counts_as_the_data(project, performed):
    command = ["sweep", grid("{corpus: [., pages]}")]
    assert project.webclust(*command)[0] == 0
    Path("pages/.DS_Store").write_text("view")
    Path("pages/.ipynb_checkpoints").mkdir()
    Path("pages/.ipynb_checkpoints/a-checkpoint.txt").write_text("four")
    assert "0 to run" in project.webclust(*command)[1]


def test_a_corpus_that_cannot_be_fetched_fails_its_own_runs_until_it_can(project):
    body = """
from webclust.errors import InputError
if corpus == "webkb" and not __import__("os").path.exists("online"):
    raise InputError("Cannot download webkb.")
"""
    project.notebook("toy.ipynb", body=body)
    status, said = project.webclust("sweep", grid("{corpus: [webkb, pages]}"), "--jobs", "1")
    assert status == 1
    assert said.splitlines()[-1].endswith("Cannot download webkb.")
    Path("online").touch()
    status, said = project.webclust("sweep", "grid.yaml")
    assert status == 0
    assert "1 to run, 1 already done" in said


def test_no_report_or_table_names_a_folder_above_the_input(project):
    for client in ("SECRET_a & b", "SECRET 2"):
        shutil.copytree("pages", Path(client, "pages"))
    printed = "print(corpus, os.path.abspath(corpus), os.getcwd(), repr(pathlib.Path(corpus).resolve()))"
    project.notebook("toy.ipynb", body=f"{project.body}\n{printed}\nassert seed == 0, corpus")
    absolute = project.folder / "SECRET_a & b" / "pages"
    blocks = json.dumps([{"corpus": [str(absolute), "SECRET 2/pages/"]}, {"corpus": [str(absolute)], "seed": [1]}])
    project.webclust("sweep", grid(blocks), "--jobs", "1", "--out", str(project.folder / "out"))

    sent = [path for path in Path("out").rglob("*") if path.suffix in (".html", ".csv")] + [Path("out/manifest.json")]
    assert len(sent) == 10
    for path in sent:
        assert not re.search("SECRET|{work}|pytest-", f"{path} {path.read_text(encoding='utf-8')}"), path
    assert pd.read_csv("out/claims.csv")["corpus"].tolist() == ["pages", "pages (2)"]
