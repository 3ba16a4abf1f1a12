"""Every notebook runs under plain papermill and under Run All, and is committed executed and clean."""

import copy
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from tools.refresh_notebooks import clean, faults
from webclust.corpora import CORPORA
from webclust.evaluation import Verdict
from webclust.report import plain
from webclust.runner.grids import read_settings
from webclust.runner.library import PAPERS, SHIPPED
from webclust.runner.page import render
from webclust.runner.parameters import check, declared, read_yaml
from webclust.runner.runs import figures, read_notebook, tables

NOTEBOOKS = sorted(SHIPPED.glob("notebooks/*.ipynb"))
PRESETS = sorted(path for path in SHIPPED.glob("params/*/*.yaml") if path.parent.name != "sweeps")
GRIDS = sorted(SHIPPED.glob("params/sweeps/*.yaml"))


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.stem}")


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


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
        [cell] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
        cell.source += "".join(f"\n{name} = {value!r}" for name, value in yaml.safe_load(smoke.read_bytes()).items())
    return NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": str(path.parent)}}).execute()


@each(NOTEBOOKS)
def test_papermill_and_run_all_give_the_same_real_results(path, tmp_path):
    smoke = SHIPPED / "params" / path.stem / "smoke.yaml"
    first, second = by_papermill(path, smoke, tmp_path), by_run_all(path, smoke)

    for notebook in (first, second):
        assert not [output.text for output in outputs(notebook) if output.get("name") == "stderr"]
        assert commentary(notebook).strip()
    assert figures(first).keys() == figures(second).keys()
    assert min(map(len, figures(first).values())) > 2000
    assert tables(first).keys() == tables(second).keys()
    for name, table in tables(first).items():
        pd.testing.assert_frame_equal(table, tables(second)[name], check_exact=True)
    if path.stem not in PAPERS:
        return

    results, claims = tables(first)["results"], tables(first)["claims"]
    assert list(results)[:4] == ["method", "metric", "value", "seed"]
    assert results[["method", "metric", "seed"]].notna().all(axis=None)
    assert results["value"].notna().mean() > 0.9
    means = results.groupby(["metric", "method"])["value"].mean()
    assert means.groupby("metric").nunique().max() >= 3, "the paper's methods and two baselines score differently"
    assert list(claims)[:5] == ["claim", "verdict", "effect", "low", "high"]
    assert claims["claim"].is_unique
    assert set(claims["verdict"]) <= set(Verdict)
    decided = claims[claims["verdict"].isin([Verdict.HELD, Verdict.NOT_HELD])]
    assert ((decided["low"] <= decided["effect"]) & (decided["effect"] <= decided["high"])).all()
    assert claims["effect"].notna().any()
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
    if path.stem == "default":
        assert values == {name: parameter.default for name, parameter in parameters.items()}


@each(GRIDS)
def test_a_shipped_grid_is_valid(path):
    notebook, base, settings = read_settings(path)
    parameters = declared(read_notebook(notebook))
    for setting in settings:
        corpus = check(base | setting, parameters).get("corpus", parameters["corpus"].default)
        assert corpus in CORPORA or corpus.startswith("reference-data/")


@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_has_the_common_parameters_three_presets_and_a_grid(name):
    assert declared(read_notebook(SHIPPED / "notebooks" / f"{name}.ipynb")).keys() >= {"corpus", "classes", "seed"}
    assert {path.stem for path in PRESETS if path.parent.name == name} >= {"smoke", "default", "paper"}
    assert name in [path.stem for path in GRIDS]
