from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools import refresh_notebooks, replication
from webclust.errors import InputError
from webclust.outputs import TABLES_MEDIA_TYPE
from webclust.runner import runs


def test_refreshing_twice_gives_the_same_file_and_a_fault_leaves_it_alone(project):
    path = project.folder / "toy.ipynb"
    assert refresh_notebooks.refresh(path) == []
    first = path.read_bytes()
    notebook = nbformat.read(path, 4)
    assert [cell.execution_count for cell in notebook.cells[1:]] == [1, 2]
    assert notebook.cells[2].outputs[0].data == {"text/plain": "ok"}
    assert b"papermill" not in first

    project.notebook("toy.ipynb")
    refresh_notebooks.refresh(path)
    assert path.read_bytes() == first

    Path("fail-0").write_text("print(sys.prefix); print('careful', file=sys.stderr)")
    local, noisy = refresh_notebooks.refresh(path)
    assert "local path" in local
    assert "careful" in noisy
    assert path.read_bytes() == first


def test_a_web_address_is_not_a_local_path():
    printed = new_output("stream", name="stdout", text=f"https://example.org{Path.home().as_posix()}")
    assert refresh_notebooks.faults(new_notebook(cells=[new_code_cell(outputs=[printed])])) == []


def test_replication_tabulates_what_is_at_hand_and_hides_where_it_is(project, monkeypatch):
    def execute(notebook, values, **_):
        low = -0.3 if "classes" in values else 0.1
        rows = [
            ["A | B wins", "held" if low > 0 else "not held", low + 0.1, low, low + 0.2, f"on {values.get('corpus')}"],
            ["It is stable", "held", 0.0, -0.01, 0.01, "over seeds"],
            ["It is fast", "not testable here", None, None, None, "no clock"],
        ]
        claims = {"columns": ["claim", "verdict", "effect", "low", "high", "basis"], "data": rows}
        shown = new_output("display_data", {TABLES_MEDIA_TYPE: {"claims": claims}})
        return new_notebook(cells=[new_code_cell("x", outputs=[shown])]), None

    monkeypatch.setattr(runs, "execute", execute)
    (secret := project.folder / "private place").mkdir()
    (secret / "webkb.tar.xz").write_text("pages")
    monkeypatch.setenv("WEBCLUST_REFERENCE_DATA", str(secret))
    Path("grid.yaml").write_text(
        "notebook: toy\ngrid:\n- {corpus: [manual, reference-data/gone, reference-data/webkb.tar.xz]}\n"
        "- {corpus: [reference-data/webkb.tar.xz], classes: [[a]]}"
    )
    Path("README.md").write_text("before\n<!-- replication -->\nstale\n<!-- /replication -->\nafter\n")

    paper = replication.replicate(Path("grid.yaml"), Path("out"))
    replication.write([paper], Path())

    page, readme = (Path(name).read_text(encoding="utf-8") for name in ("docs/replication.md", "README.md"))
    assert len(pd.read_csv("out/claims.csv")) == 9
    assert r"| A \| B wins | manual | **held** | +0.200 | +0.100 to +0.300 | on manual |" in page
    assert r'| A \| B wins | webkb, classes \["a"\] | **not held** | -0.200 | -0.300 to -0.100 | on reference' in page
    assert "not at hand: `reference-data/gone`" in page
    assert "CMU WebKB" in page
    assert "private place" not in page
    assert Path("docs/figures/replication_toy.png").stat().st_size > 5000
    assert "| 3 | 1 of 3 | 5 | 1 | 0 | 3 |" in readme
    assert "stale" not in readme
    assert readme.startswith("before")
    assert readme.endswith("<!-- /replication -->\nafter\n")

    Path("README.md").write_text("no block")
    with pytest.raises(InputError, match="no block"):
        replication.write([paper], Path())


def test_replication_writes_samples_as_xml_and_runs_them_once(project, monkeypatch):
    seen = []

    def execute(notebook, values, **_):
        if values.get("corpus", "manual") != "manual":
            assert values["seed"] == 3
            seen.append(sorted(f"{file.parent.name}/{file.stem}" for file in Path(values["corpus"]).rglob("*.xml")))
        row = ["It wins", "held", 0.2, 0.1, 0.3, f"on {values.get('corpus')}"]
        claims = {"columns": ["claim", "verdict", "effect", "low", "high", "basis"], "data": [row]}
        shown = new_output("display_data", {TABLES_MEDIA_TYPE: {"claims": claims}})
        return new_notebook(cells=[new_code_cell("x", outputs=[shown])]), None

    monkeypatch.setattr(runs, "execute", execute)
    samples = {
        "reference-data/inex2005": ("inex05.train.elastic.tree", 6, {"seed": 3}),
        "reference-data/cslogs": ("us1924.asc", 10, {}),
    }
    monkeypatch.setattr(replication, "SAMPLES", {"toy": samples})
    monkeypatch.delenv("WEBCLUST_REFERENCE_DATA", raising=False)
    (source := Path("reference-data/inex2005/inex05.train.elastic.tree")).parent.mkdir(parents=True)
    Path("grid.yaml").write_text("notebook: toy\ngrid: {corpus: [manual]}")
    Path("README.md").write_text("<!-- replication --><!-- /replication -->")

    for lines in (7, 7, 6):
        source.write_text("".join(f"{n}:1(2($))\n" for n in range(lines)))
        paper = replication.replicate(Path("grid.yaml"), project.folder / "private place" / "toy")
    replication.write([paper], Path())

    assert seen == [["0/00001", "6/00007"], ["0/00001"]], "a repeat runs nothing, and a change leaves nothing stale"
    page = Path("docs/replication.md").read_text(encoding="utf-8")
    assert "| It wins | inex2005 | **held** | +0.200 | +0.100 to +0.300 | on reference-data/inex2005 |" in page
    assert "every 6th tree of `inex05.train.elastic.tree`, with `seed: 3`" in page
    assert "not at hand: `reference-data/cslogs`" in page
    assert "private place" not in page
