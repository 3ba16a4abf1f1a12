"""The docs' examples, in Python and for the shell, are run as they are written."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from webclust import cli, corpora
from webclust.runner import runs
from webclust.runner.library import SHIPPED, copy_out
from webclust.runner.parameters import check, declared, read_yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TOPICS = {
    "news": "minister parliament election vote budget policy debate cabinet",
    "sport": "match goal striker league coach stadium referee season",
}
# They start a server, or change the shell or the machine. The tests of Dask and of a hub have their own set-ups.
NOT_RUN = {"source", "export", "conda", "jupyter", "dask", "chmod"}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    """The words of each command in the page's shell examples."""
    lines = "".join(blocks(page, "(?:sh|bash)")).replace("\\\n", " ").replace(" && ", "\n").splitlines()
    return list(filter(None, (shlex.split(line, comments=True) for line in lines)))


def write_pages(folder, first_number=0):
    for topic, text in TOPICS.items():
        words = text.split()
        (folder / topic).mkdir(parents=True)
        for number in range(len(words)):
            body = " ".join(words[:number] + words[number + 1 :])
            html = f"<title>{topic} {words[number]}</title><p>The {body}, part {first_number + number}.</p>"
            (folder / topic / f"{first_number + number}.html").write_text(html)


class Reader:
    """Someone who types a page's commands, in a folder with the notebooks and the inputs that the docs speak of.

    A notebook takes minutes, and has tests of its own. So its command is checked in full, with its parameters, presets
    and corpora, but its cells are executed only if `executes` says so.
    """

    def __init__(self, monkeypatch, capsys):
        self.monkeypatch = monkeypatch
        self.capsys = capsys
        self.executes = lambda report: False
        copy_out(Path())
        write_pages(Path("my/pages"))
        write_pages(Path("my/new-pages"), first_number=100)
        write_pages(Path("site"))
        Path("handed-in").mkdir()
        shutil.copy(SHIPPED / "notebooks" / "07_beyond_the_papers.ipynb", "handed-in")
        real_execute = runs.execute

        def execute(notebook, values, **options):
            if not self.executes(options["report"]):
                return notebook, None, []
            return real_execute(notebook, small_run(notebook) | values, **options)

        monkeypatch.setattr(runs, "execute", execute)
        monkeypatch.setattr(corpora, "download", lambda name: None)

    def type(self, words):
        program, *arguments = words
        if program not in NOT_RUN:
            getattr(self, program)(arguments)

    def webclust(self, arguments):
        if "--scheduler" in arguments:  # nothing of ours listens at the example's address
            cli._parser().parse_args(arguments)
        else:
            assert cli.main(arguments) == 0, (arguments, self.capsys.readouterr().err)

    def papermill(self, arguments):
        done = subprocess.run([sys.executable, "-m", "papermill", *arguments, "--prepare-only"], capture_output=True)
        assert done.returncode == 0, done.stderr
        assert not re.search(b"unknown parameter|Unable to parse", done.stderr)

    def cd(self, arguments):
        self.monkeypatch.chdir(*arguments)

    def make(self, arguments):
        assert subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, capture_output=True).returncode == 0

    def pip(self, arguments):
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        for named in re.findall(r"\[(.+?)\]", " ".join(arguments)):
            assert set(named.split(",")) <= extras.keys()


def small_run(notebook):
    """The smoke preset's values for notebook 01, and none for a summary."""
    parameters = declared(notebook)
    if "sweep" in parameters:
        return {}
    return check(read_yaml(SHIPPED / "params/01_term_weighting/smoke.yaml"), parameters)


@pytest.fixture
def reader(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Reader(monkeypatch, capsys)


@each([page for page in PAGES if commands(page) and page.name != "running.md"])
def test_the_shell_examples_run(page, reader):
    for words in commands(page):
        reader.type(words)


def test_a_new_method_gets_from_idea_to_figure_as_the_page_on_running_says(reader):
    page = ROOT / "docs" / "running.md"
    module, parameter, entry = blocks(page, "python")
    [grid] = blocks(page, "yaml")
    for words in commands(page):
        reader.type(words)
        if words == ["cd", "mine"]:
            Path("bm25f.py").write_text(module)
            Path("bm25f.yaml").write_text(grid.replace("[1, 3, 10]", "[1, 10]"))
            add_to_notebook(Path("notebooks/01_term_weighting.ipynb"), parameter, entry)
            reader.executes = lambda report: report.name != "01_term_weighting"  # the sweep does the same

    summary = Path("sweeps/bm25f/summary")
    promised = ["rivals.tex", "scores.tex", "figures/rivals.pdf", "figures/metrics_by_title_weight.pdf"]
    assert [name for name in promised if not (summary / name).is_file()] == []
    for folder, metric in {summary: "F", Path("runs/05_sweep_summary"): "NMI"}.items():
        rivals = pd.read_csv(folder / "rivals.csv")
        assert rivals[["corpus", "subject", "metric"]].drop_duplicates().to_numpy().tolist() == [
            ["manual", "BM25F", metric]
        ]
        assert {"FCC", "TF-IDF"} <= set(rivals["rival"])
        assert rivals["low"].notna().all()


def add_to_notebook(path, parameter, entry):
    notebook = nbformat.read(path, 4)
    [parameters] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    assert parameters.source.startswith("corpus")
    parameters.source += f"\n{parameter}"
    [methods] = [cell for cell in notebook.cells if cell.cell_type == "code" and "methods = {\n" in cell.source]
    methods.source = methods.source.replace("\n}\n", f"\n}}\n{entry}", 1)
    nbformat.write(notebook, path)


def test_the_api_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 30
    assert not outcome.failed


@each(PAGES)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
