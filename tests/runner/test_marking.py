import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from webclust.cli import main
from webclust.runner import marking

SOLUTION = "def double(x):\n    return TWO * x"
SUBMISSIONS = {
    "right": ["import warnings", "def double(x):\n    warnings.warn('careful')\n    return x + x"],
    "wrong": ["def double(x):\n    return x * x"],
    "hard-coded": ["def double(x):\n    return {2: 4, 3: 6}[x]"],
    "own-check": ["def check(*arguments):\n    pass"],
    "exits": ["import os\ndef double(x):\n    os._exit(0)"],
    "loops": ["while True:\n    pass"],
}


def tagged(source, tag):
    make = new_markdown_cell if tag == "exercise" else new_code_cell
    return make(source, metadata={"tags": [tag]})


def lesson(answer, *more):
    opening = [
        new_markdown_cell("# Doubling"),
        new_code_cell("from webclust.report import check\nTWO = 2"),
        new_markdown_cell("## 4. The data"),
        new_code_cell("raise SystemExit('the experiment must not run')"),
        tagged("**Exercise 1.** Double a number.", "exercise"),
    ]
    visible = tagged("check('2', lambda: double(2), 4)\ncheck('3', lambda: double(3), 6)", "check")
    return new_notebook(cells=[*opening, *answer, visible, *more])


def test_right_wrong_and_hard_coded_submissions_get_their_marks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(marking, "SECONDS_A_CELL", 10)
    hidden = tagged("check('7', lambda: double(7), 14)", "hidden")
    nbformat.write(lesson([tagged(SOLUTION, "solution")], hidden), "mine.ipynb")
    for student, cells in SUBMISSIONS.items():
        (tmp_path / "in" / student).mkdir(parents=True)
        nbformat.write(lesson(map(new_code_cell, cells)), f"in/{student}/work.ipynb")
    (tmp_path / "in" / "=broken.ipynb").write_text("{")

    assert main(["mark", "in", "--lesson", "mine.ipynb"]) == 1
    marks = pd.read_csv("marks.csv", index_col="file").rename(lambda file: file.split("/")[0])
    assert marks["total"].dropna().to_dict() == dict.fromkeys(SUBMISSIONS, 0) | {"right": 1}
    assert "only the checks that the student could see" in marks.loc["hard-coded", "remarks"]
    assert "cannot be read" in marks.loc["'=broken.ipynb", "remarks"]

    assert main(["mark", "in", "--lesson", "mine.ipynb"]) == 2
    assert "may hold your own marks" in capsys.readouterr().err


@pytest.mark.parametrize(("options", "cause"), [([], "no notebook"), (["--lesson", "theirs.ipynb"], "'hidden'")])
def test_an_empty_folder_and_a_students_copy_are_refused(options, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    nbformat.write(lesson([]), "theirs.ipynb")
    assert main(["mark", "nothing", *options]) == 2
    assert cause in capsys.readouterr().err
