"""Every notebook runs under plain papermill and under Run All, and is committed executed and clean."""

import copy
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from tools.refresh_notebooks import clean, faults
from webclust.corpora import CORPORA
from webclust.errors import InputError
from webclust.evaluation import Verdict
from webclust.evaluation.claims import OVERALL
from webclust.handover import TABLES_MEDIA_TYPE
from webclust.report import plain
from webclust.report.sweeps import like_with_like
from webclust.runner.grids import read_settings
from webclust.runner.library import PAPERS, SHIPPED, copy_out
from webclust.runner.marking import mark, read_lesson
from webclust.runner.page import render
from webclust.runner.parameters import check, declared, read_yaml
from webclust.runner.runs import output_files, read_notebook, tables

NOTEBOOKS = sorted(SHIPPED.glob("notebooks/*.ipynb"))
PRESETS = sorted(path for path in SHIPPED.glob("params/*/*.yaml") if path.parent.name[0].isdigit())
GRIDS = sorted([*SHIPPED.glob("params/sweeps/*.yaml"), *SHIPPED.glob("params/replication/*.yaml")])
LESSONS = [path for path in NOTEBOOKS if path.stem in PAPERS]
RELEASED = sorted(Path(__file__).parent.glob("runner/format-1/params/*/*.yaml"))
EXERCISE = ["exercise", "stub", "solution", "check", "hidden"]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.stem}")


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def tagged(notebook, *tags):
    return [cell for cell in notebook.cells if set(tags) & set(cell.metadata.get("tags", []))]


def marks(notebook):
    """What the exercises' checks gave: a set of ✓ and ✗ for each."""
    said = [commentary(nbformat.v4.new_notebook(cells=[cell])) for cell in tagged(notebook, "check")]
    return [set(re.findall("[✓✗]", text)) for text in said]


def commentary(notebook):
    return "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs(notebook))


def by_papermill(path, smoke, folder):
    command = [sys.executable, "-m", "papermill", path, "out.ipynb", "--no-progress-bar"]
    done = subprocess.run(command + ["-f", smoke] * smoke.exists(), cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]
    assert [file.name for file in folder.iterdir()] == ["out.ipynb"], "a notebook writes no files"
    return nbformat.read(folder / "out.ipynb", 4)


def by_run_all(path, smoke):
    """As JupyterLab does it: in the notebook's folder, with the values typed into the parameters cell."""
    notebook = nbformat.read(path, 4)
    if smoke.exists():
        [cell] = tagged(notebook, "parameters")
        cell.source += "".join(f"\n{name} = {value!r}" for name, value in yaml.safe_load(smoke.read_bytes()).items())
    return NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": str(path.parent)}}).execute()


@each(NOTEBOOKS)
def test_papermill_and_a_students_run_all_give_the_same_real_results(path, tmp_path, tmp_path_factory):
    smoke = SHIPPED / "params" / path.stem / "smoke.yaml"
    copy_out(students := tmp_path_factory.mktemp("students"), student=True)
    first, second = by_papermill(path, smoke, tmp_path), by_run_all(students / "notebooks" / path.name, smoke)

    for notebook in (first, second):
        assert not [output.text for output in outputs(notebook) if output.get("name") == "stderr"]
        assert commentary(notebook).strip()
    assert output_files(first).keys() == output_files(second).keys()
    assert min(len(content) for name, content in output_files(first).items() if name.endswith(".png")) > 2000
    assert tables(first).keys() == tables(second).keys()
    for name, table in tables(first).items():
        pd.testing.assert_frame_equal(table, tables(second)[name], check_exact=True)
    if path.stem not in PAPERS:
        return

    assert marks(first) == [{"✓"}] * len(tagged(first, "exercise")), "the checks pass on the solutions"
    assert marks(second) == [{"✗"}] * len(tagged(first, "exercise")), "and fail on the stubs"
    assert "✗" not in commentary(first), "the code in view agrees with the package"
    results, claims = tables(first)["results"], tables(first)["claims"]
    assert list(results)[:4] == ["method", "metric", "value", "seed"]
    assert results[["method", "metric", "seed"]].notna().all(axis=None)
    assert results["value"].notna().mean() > 0.9
    means = results.groupby(["metric", "method"])["value"].mean()
    assert means.groupby("metric").nunique().max() >= 3, "the paper's methods and two baselines score differently"
    assert list(claims)[:5] == ["claim", "verdict", "effect", "low", "high"]
    assert not claims.duplicated(["claim", "reading"]).any()
    assert set(claims.query("primary and main")["claim"]) == set(claims.query("primary")["claim"]) != set()
    assert claims.loc[claims["effect"].notna(), "threshold"].notna().all()
    assert set(claims["verdict"]) <= set(Verdict)
    single_readings = claims[claims["reading"] != OVERALL]  # the row for all readings has a verdict and no effect
    decided = single_readings[single_readings["verdict"].isin([Verdict.HELD, Verdict.NOT_HELD])]
    assert ((decided["low"] <= decided["effect"]) & (decided["effect"] <= decided["high"])).all()
    assert claims["effect"].notna().any()
    headline = next(
        data[TABLES_MEDIA_TYPE]["headline"]
        for one in outputs(first)
        if TABLES_MEDIA_TYPE in (data := one.get("data", {}))
    )
    where = {"run": headline["where"]}
    scores, fixed = like_with_like(
        results.set_axis(["run"] * len(results)), headline["metric"], headline["method"], where
    )
    assert (headline["method"] in scores, fixed) == (True, {}), "a sweep's summary knows what to lead with"
    committed = commentary(nbformat.read(path, 4))
    assert all(plain(claim) in committed for claim in claims["claim"]), "a claim reads the same under any parameters"


@each(NOTEBOOKS)
def test_it_is_committed_executed_and_clean(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    assert counts == list(range(1, len(counts) + 1)), "run tools/refresh_notebooks.py"
    assert notebook == clean(copy.deepcopy(notebook)), "run tools/refresh_notebooks.py"
    assert not faults(notebook)


@each(NOTEBOOKS)
def test_its_report_shows_every_formula_and_describes_every_figure(path):
    page = BeautifulSoup(render(nbformat.read(path, 4), path.stem), "lxml")
    assert [math.text for math in page("math") if {"\\", "&"} & set(math.text)] == []
    assert [code.text for code in page.select("code.formula")] == []
    assert all(image["alt"] != "A figure" for image in page("img"))


@each(PRESETS)
def test_a_preset_is_valid_and_reads_the_same_under_plain_papermill(path):
    parameters = declared(read_notebook(SHIPPED / "notebooks" / f"{path.parent.name}.ipynb"))
    values = check(read_yaml(path), parameters)
    assert values == yaml.safe_load(path.read_bytes())
    for name in parameters:  # an annotation that cannot be resolved would accept anything
        with pytest.raises(InputError):
            check({name: object()}, parameters)
    if path.stem == "default":
        assert values == {name: parameter.default for name, parameter in parameters.items()}


@each(GRIDS)
def test_a_shipped_grid_is_valid(path):
    notebook, base, settings = read_settings(path)
    parameters = declared(read_notebook(notebook))
    for setting in settings:
        corpus = check(base | setting, parameters).get("corpus", parameters["corpus"].default)
        assert corpus in CORPORA
        assert path.parent.name == "replication" or CORPORA[corpus].package, "a teaching grid needs PyPI alone"


@each(RELEASED)
def test_a_parameter_file_of_the_first_release_is_still_accepted(path):
    if path.parent.name == "sweeps":
        _, base, settings = read_settings(path)
        name, all_values = path.stem, [base | setting for setting in settings]
    else:
        name, all_values = path.parent.name, [read_yaml(path)]
    parameters = declared(read_notebook(SHIPPED / "notebooks" / f"{name}.ipynb"))
    assert all(check(values, parameters).keys() == values.keys() for values in all_values)


@each(LESSONS)
def test_a_paper_has_the_shape_of_a_lesson(path):
    notebook = nbformat.read(path, 4)
    cells, code = notebook.cells, [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert len(cells) <= 75
    assert tagged(notebook, "answer") == [cells[1]]
    assert notebook.metadata.webclust.kind
    [parameters] = tagged(notebook, "parameters")
    assert "begin(globals())" in code[code.index(parameters.source) + 1]
    assert not [source for source in code if re.search(r"^\s*assert ", source, re.MULTILINE)]
    assert sum("slider(" in source for source in code) == 1
    assert {cell.metadata.slideshow.slide_type for cell in cells} >= {"slide", "skip"}
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    near = re.findall(r"\]\((?!https?://|#)(?:\./)?([^)#]+)", prose)
    assert set(near) <= {one.name for one in NOTEBOOKS}, "other links would break outside the repository"
    order = [tag for cell in cells for tag in cell.metadata.get("tags", []) if tag in EXERCISE]
    assert order in (EXERCISE * 3, EXERCISE * 4)


@each(LESSONS)
def test_the_solutions_get_full_marks_without_the_experiment(path, tmp_path):
    (tmp_path / path.name).write_bytes(path.read_bytes())
    lesson = read_lesson(path)
    assert "load_corpus(" not in "".join(lesson.setup)
    [row] = mark(tmp_path, [lesson]).to_dict("records")
    assert (row["remarks"], row["total"]) == ("", len(lesson.exercises))


def test_a_students_copy_has_no_solution_and_no_output(tmp_path):
    copy_out(tmp_path, student=True)
    for path in NOTEBOOKS:
        whole, bare = nbformat.read(path, 4), nbformat.read(tmp_path / "notebooks" / path.name, 4)
        nbformat.validate(bare)
        assert not outputs(bare)
        assert [cell.id for cell in bare.cells] == [
            cell.id for cell in whole.cells if cell not in tagged(whole, "solution", "hidden")
        ]


@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_has_the_common_parameters_three_presets_and_two_grids(name):
    assert declared(read_notebook(SHIPPED / "notebooks" / f"{name}.ipynb")).keys() >= {"corpus", "classes", "seed"}
    assert {path.stem for path in PRESETS if path.parent.name == name} >= {"smoke", "default", "paper"}
    assert {path.parent.name for path in GRIDS if path.stem == name} == {"sweeps", "replication"}
