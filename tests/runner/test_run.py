import hashlib
import json
import re
import signal
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import webclust
from webclust.corpora import fingerprint
from webclust.handover import REPORT_FOLDER_VARIABLE
from webclust.report import style
from webclust.runner import library, runs


def test_a_run_writes_its_folder(project, monkeypatch):
    # A python3 kernel that the user has installed must not be the one that runs.
    spec = project.folder / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": [sys.executable, "-c", "1/0"], "display_name": "x", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(project.folder / "jupyter"))
    Path("mine.yaml").write_text("rate: 1e-1\nseed: 5")
    command = ["run", "toy.ipynb", "-f", "mine.yaml", "-p", "seed", "2", "-p", "classes", "007,<b>"]

    status, said = project.webclust(*command)

    folder = Path("runs", "toy")
    assert status == 0
    assert str(folder / "report.html") in said
    assert pd.read_csv(folder / "results.csv").to_dict("list") == {
        "method": ["plain", "plain", "'=1+1", "'=1+1"],
        "metric": ["F"] * 4,
        "value": [2.4, 3.4, 2.4, 3.4],
        "seed": [20, 21, 20, 21],
    }
    assert pd.read_csv(folder / "claims.csv")["verdict"].tolist() == ["held"]
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["format_version"] == 1
    assert manifest["parameters"] == {"corpus": "pages", "classes": ["007", "<b>"], "seed": 2, "rate": 0.1}
    assert manifest["data"] == {"corpus": fingerprint("pages")}
    assert manifest["packages"].items() >= {"webclust": webclust.__version__, "pandas": pd.__version__}.items()
    assert set(manifest["files"]) == {"toy.ipynb", "report.html", "results.csv", "claims.csv", "figures/_seed_2.png"}
    for name, checksum in manifest["files"].items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum
    assert "&lt;b&gt;" in (folder / "report.html").read_text(encoding="utf-8")
    nbformat.validate(nbformat.read(folder / "toy.ipynb", 4))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toy.ipynb", "-p", "sead", "1"], "Did you mean 'seed'"),
        (["toy.ipynb", "-p", "seed", "one"], "'seed' must be int"),
        (["toy.ipynb", "-p", "corpus", "no/where"], "no/where"),
        (["toy.ipynb", "-p", "corpus", "manuel"], "Did you mean 'manual'"),
        (["toy.ipynb", "-p", "corpus", ""], "no file, folder or corpus"),
        (["toy.ipynb", "-f", "smoke"], "'smoke'"),
        (["toy.ipynb", "05_sweep_summary", "-p", "seed", "1"], "05_sweep_summary: Unknown parameter 'seed'"),
        (["toy.ipynb", "toy"], "Two notebooks"),
        (["tyo"], "Unknown notebook"),
        (["~nobody-at-all/x.ipynb"], "no notebook"),
        (["pages/a.txt"], "not a Jupyter notebook"),
    ],
)
def test_bad_input_is_one_line_before_any_kernel(project, monkeypatch, arguments, message):
    monkeypatch.setattr(runs, "execute", None)
    status, said = project.webclust("run", *arguments)
    assert (status, len(said.splitlines())) == (2, 1)
    assert message in said
    assert not Path("runs").exists()


def test_failures_keep_the_partial_notebook_and_the_earlier_run(project):
    project.webclust("run", "toy")
    earlier = project.snapshot("runs/toy")
    for code, cause in [
        (r"raise KeyError('\x1b[2Jgone')", "KeyError"),
        ("sys.exit(0)", "SystemExit"),
        ("get_ipython().run_line_magic('tiem', '1')", "UsageError: Line magic function `%tiem` not found"),
        ("raise MemoryError", "Ran out of memory"),
        ("os._exit(1)", "the kernel stopped"),
    ]:
        Path("fail-0").write_text(code)
        status, said = project.webclust("run", "toy")
        assert status == 1
        assert cause in said
        assert "\x1b" not in said
        assert len(said.splitlines()) == 3
        assert project.snapshot("runs/toy") == earlier
        partial = nbformat.read("runs/toy.failed/toy.ipynb", 4)
        assert next(cell for cell in partial.cells if cell.cell_type == "code").execution_count == 1

    Path("fail-0").unlink()
    Path("runs/toy/figures/mine.png").write_text("mine")
    assert project.webclust("run", "toy", "-p", "seed", "1")[0] == 0
    assert sorted(path.name for path in Path("runs/toy/figures").iterdir()) == ["_seed_1.png", "mine.png"]
    assert not Path("runs/toy.failed").exists()


def test_someone_elses_folder_is_refused(project):
    Path("runs/toy").mkdir(parents=True)
    Path("runs/toy/results.csv").write_text("a year's work")
    status, said = project.webclust("run", "toy")
    assert (status, project.starts()) == (2, [])
    assert "left alone" in said
    assert Path("runs/toy/results.csv").read_text() == "a year's work"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_is_clean(project):
    Path("hold-0").touch()
    Path("hold-1").touch()
    for seed, name in enumerate(["one", "two", "three"]):
        project.notebook(f"{name}.ipynb", f"corpus = 'pages'\nseed = {seed}")
    command = project.spawn("webclust", "run", "one", "two", "three", "--jobs", "2")
    kernels = [project.kernel_of(0), project.kernel_of(1)]  # both are running, since each holds until it is stopped
    command.send_signal(signal.SIGINT)
    assert command.communicate()[0].splitlines()[1:] == ["webclust: Interrupted."]
    assert command.returncode == 130
    for kernel in kernels:
        project.until_gone(kernel)
    assert len(project.starts()) == 2


def test_no_notebook_means_every_paper_and_a_failure_stops_no_other(project, monkeypatch):
    for name in library.PAPERS:
        project.notebook(f"notebooks/{name}.ipynb")
    project.notebook(f"notebooks/{library.REPLICATION}.ipynb", "", "")
    failing = library.PAPERS[1]
    started = []

    def perform(job, *_, **__):
        started.append(job.name)
        return runs.Outcome("no" if job.name == failing else None)

    monkeypatch.setattr(runs, "perform", perform)
    status, said = project.webclust("run", "-p", "seed", "1", "--jobs", "1")
    assert status == 1
    assert started == list(library.LONGEST_FIRST)
    names = [*library.PAPERS, library.REPLICATION]
    assert [name for name in names if str(Path("runs", name, "report.html")) not in said] == [failing]


def test_a_copy_from_init_uses_its_own_presets_and_is_never_overwritten(project, monkeypatch):
    assert project.webclust("init", "mine")[0] == 0
    shipped = {path.relative_to(library.SHIPPED) for path in library.SHIPPED.glob("params/*/*.yaml")}
    assert shipped == {path.relative_to("mine") for path in Path("mine").glob("params/*/*.yaml")}
    copy = project.notebook(f"mine/notebooks/{library.SUMMARY}.ipynb", "sweep: str = ''", "print('edited', sweep)")
    Path(f"mine/params/{library.SUMMARY}/smoke.yaml").write_text("sweep: my preset")

    assert str(copy.relative_to(project.folder)) in project.webclust("init", "mine")[1]
    assert project.webclust("run", str(copy), "-f", "smoke")[0] == 0

    assert "edited my preset" in Path(f"runs/{library.SUMMARY}/report.html").read_text(encoding="utf-8")
    monkeypatch.chdir("mine")
    assert library.find_notebook(library.SUMMARY).samefile(copy)


def test_an_executed_notebook_with_an_added_cell_stops_a_rerun_before_it_starts(project):
    project.webclust("run", "toy")
    executed = nbformat.read(path := "runs/toy/toy.ipynb", 4)
    assert len(executed.cells) == 3, "nothing of the runner's own is left in it"
    executed.cells.append(nbformat.v4.new_markdown_cell("My notes"))
    nbformat.write(executed, path)
    status, said = project.webclust("run", "toy")
    assert (status, len(project.starts())) == (2, 1)
    assert "toy.ipynb has been edited" in said
    assert "My notes" in Path(path).read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["trees", {"corpus": "trees"}])
def test_a_corpus_of_the_wrong_kind_is_refused_before_any_kernel(project, monkeypatch, kind):
    monkeypatch.setattr(runs, "execute", None)
    notebook = nbformat.read("toy.ipynb", 4)
    notebook.metadata.webclust = {"kind": kind}
    nbformat.write(notebook, "toy.ipynb")
    for corpus in ("manual", "pages"):
        status, said = project.webclust("run", "toy", "-p", "corpus", corpus)
        assert status == 2
        assert re.search("trees|xml", said.lower())


def test_tuples_sets_and_keys_arrive_as_their_types(project):
    cell = "pair: tuple[int, int] = (0, 0)\none = (0,)\nwords: set[str] = {'a'}\nweights: dict[int, float] = {}"
    project.notebook("toy.ipynb", cell, "assert (pair, one, words, weights) == ((1, 2), (3,), {'b', '中'}, {1: 0.5})")
    values = ["-p", "pair", "(1, 2)", "-p", "one", "3", "-p", "words", "中,b", "-p", "weights", "{1: 0.5}"]
    status, said = project.webclust("run", "toy", *values)
    assert status == 0, said
    recorded = json.loads(Path("runs/toy/manifest.json").read_text())["parameters"]
    assert recorded == {"pair": [1, 2], "one": [3], "words": ["b", "中"], "weights": {"1": 0.5}}


def test_the_index_gives_each_answer_as_it_stood_at_the_end_and_needs_no_other_file(project):
    for name, other in (("one", "two"), ("two", "one")):
        prose = f"# Is it {name}?\n## Part\n[next]({other}.ipynb#Part) [gone](three.ipynb)"
        cells = [nbformat.v4.new_markdown_cell(prose)]
        cells.append(nbformat.v4.new_code_cell("answer = display(0, display_id=True)", metadata={"tags": ["answer"]}))
        cells.append(nbformat.v4.new_code_cell(f"answer.update('It is {name}.')"))
        nbformat.write(nbformat.v4.new_notebook(cells=cells), f"{name}.ipynb")
        assert project.webclust("run", name)[0] == 0
    index = BeautifulSoup(Path("runs/index.html").read_bytes(), "lxml")
    assert "four published methods" in index.main.text
    said = [tag.text.strip("'") for tag in index.main(["h2", "pre"])]
    assert said == ["Is it one?", "It is one.", "Is it two?", "It is two."]
    # JupyterLab answers 403 to a link from one HTML file to another.
    anchors = [f"#{tag['id']}" for tag in index(id=True)]
    assert len(anchors) == len(set(anchors))
    assert {link["href"] for link in index("a", href=True)} <= {"#top", *anchors}
    assert index.find(id="one").find("a", string="next")["href"] == "#two/Part"
    report = BeautifulSoup(Path("runs/two/report.html").read_bytes(), "lxml")
    assert {link["href"] for link in report("a", href=True)} == {"#top", "#Part"}

    Path("runs/index.html").write_text("mine")
    status, said = project.webclust("run", "one")
    assert (status, Path("runs/index.html").read_text()) == (0, "mine")
    assert "No index page" in said


def test_a_figure_is_also_a_pdf_that_fits_a_page(monkeypatch):
    shown = []
    monkeypatch.setenv(REPORT_FOLDER_VARIABLE, "runs/toy")
    monkeypatch.setattr(style, "display", lambda data, metadata, raw: shown.append((data, metadata)))
    with plt.rc_context():
        style.use_style()
        figure, axes = plt.subplots(figsize=(10, 3))
        axes.set_title("中国 costs $5")
        style.show(figure, "cost", "A title")
    outputs = [nbformat.v4.new_output("display_data", data, metadata=metadata) for data, metadata in shown]
    files = runs.output_files(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)]))
    assert set(files) == {"figures/cost.png", "figures/cost.pdf"}
    width = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", files["figures/cost.pdf"])[1]) / 72
    assert 6.5 < width < 7.2
    assert b"/Type3" not in files["figures/cost.pdf"]
    assert min(text.get_fontsize() for text in axes.get_xticklabels()) >= 7
