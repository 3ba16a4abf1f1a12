"""Marking handed-in notebooks with nbgrader.

A lesson's exercises are cells tagged, in this order, `exercise`, `stub`, `solution`, `check` and `hidden`. For each
notebook that was handed in we make an answer sheet: the lesson's own code up to its experiment, then for each exercise
the student's cells and the lesson's own checks. nbgrader runs the sheet and grades the checks.
"""

import logging
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from webclust.errors import InputError
from webclust.progress import progress
from webclust.runner.runs import read_notebook

SECONDS_A_CELL = 30  # for a student's cell or a check; the lesson's own cells have no limit
_PART_FOUR = re.compile(r"^## 4\b", re.MULTILINE)  # where a lesson turns from the method to the data
_CHECKS_RAISE = "from webclust.report.exercises import require as check\n"


@dataclass(frozen=True)
class Lesson:
    """A notebook with exercises: its name, its title, the code that they need, and each one's cells by tag."""

    name: str
    title: str
    setup: list[str]
    exercises: list[dict[str, str]]


def read_lesson(path: Path) -> Lesson:
    notebook = read_notebook(path)
    setup = []
    for cell in notebook.cells:
        if "exercise" in _tags(cell) or (cell.cell_type == "markdown" and _PART_FOUR.search(cell.source)):
            break
        if cell.cell_type == "code" and "answer" not in _tags(cell):
            setup.append(cell.source)
    exercises = [{tag: cell.source for cell in cells for tag in _tags(cell)} for cells in _exercise_cells(notebook)]
    return Lesson(path.stem, _title(notebook), setup, exercises)


def mark(folder: Path, lessons: Iterable[Lesson]) -> pd.DataFrame:
    """A row for each notebook below the folder: its lesson, 1 or 0 for each exercise, the total, and any remarks.

    An exercise earns its point if it passes both its visible and its hidden checks. This runs the students' code.
    """
    if not find_spec("nbgrader"):
        raise InputError('Marking needs nbgrader. Install it, in a clone, with: pip install ".[marking]"')
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() == ".ipynb")
    files = [file for file in files if ".ipynb_checkpoints" not in file.parts]
    if not files:
        raise InputError(f"There is no notebook in {folder}. Give the folder that holds the handed-in .ipynb files.")
    by_title = {lesson.title: lesson for lesson in lessons if lesson.exercises}
    jobs = (delayed(_mark_file)(file, by_title) for file in files)
    marked = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    table = pd.DataFrame(progress(marked, "Marking", len(files)))
    table.insert(0, "file", [file.relative_to(folder).as_posix() for file in files])
    points = sorted(column for column in table if column.startswith("exercise "))
    return table.reindex(columns=["file", "lesson", *points, "total", "out of", "remarks"]).convert_dtypes()


def _mark_file(file: Path, lessons: dict[str, Lesson]) -> dict[str, object]:
    try:
        notebook = read_notebook(file)
    except InputError:
        return {"remarks": "not marked: it cannot be read as a notebook"}
    lesson = lessons.get(_title(notebook))
    if lesson is None:
        return {"remarks": "not marked: its title is not that of a lesson with exercises"}
    answers = _answers(notebook, lesson)
    sheet = _answer_sheet(lesson, answers)
    _execute(sheet)
    broken = _setup_error(sheet.cells[: len(lesson.setup)])
    if broken:
        return {"lesson": lesson.name, "remarks": f"not marked: the lesson's own code failed with {broken}"}
    passed = _passed_checks(sheet)
    row: dict[str, object] = {"lesson": lesson.name}
    remarks = []
    total = 0
    for number, answer in enumerate(answers, 1):
        passes_visible = f"check-{number}" in passed
        point = int(passes_visible and f"hidden-{number}" in passed)
        row[f"exercise {number}"] = point
        total += point
        if not answer:
            remarks.append(f"exercise {number} was not found")
        elif passes_visible and not point:
            remarks.append(f"exercise {number} passes only the checks that the student could see")
    return row | {"total": total, "out of": len(answers), "remarks": "; ".join(remarks)}


def _answers(notebook: NotebookNode, lesson: Lesson) -> list[list[str]]:
    """For each of the lesson's exercises, the code that the student put below its question, without the checks.

    A question is known by its bold heading, so that deleting one does not shift the others.
    """
    found = {}
    for question, *cells in _exercise_cells(notebook):
        own = [cell for cell in cells if cell.cell_type == "code" and not {"check", "hidden"} & _tags(cell)]
        found[_heading(question.source)] = [cell.source for cell in own]
    return [found.get(_heading(exercise["exercise"]), []) for exercise in lesson.exercises]


def _answer_sheet(lesson: Lesson, answers: Sequence[Sequence[str]]) -> NotebookNode:
    cells = [new_code_cell(source, metadata={"tags": ["setup"]}) for source in lesson.setup]
    for number, (exercise, answer) in enumerate(zip(lesson.exercises, answers, strict=True), 1):
        cells += [new_code_cell(source) for source in answer]
        for kind in ("check", "hidden"):
            grading = {"grade": True, "solution": False, "points": 1, "grade_id": f"{kind}-{number}"}
            cells.append(new_code_cell(_CHECKS_RAISE + exercise.get(kind, ""), metadata={"nbgrader": grading}))
    return new_notebook(cells=cells)


def _execute(sheet: NotebookNode) -> None:
    """Run the sheet in place, in an empty folder. If a student's code ends the kernel, the later cells stay unrun."""
    from nbgrader.preprocessors import Execute

    executor = Execute(kernel_manager_class=_ThisPython, kernel_name="python3", startup_timeout=300)
    executor.timeout_func = lambda cell: -1 if "setup" in _tags(cell) else SECONDS_A_CELL
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, suppress(DeadKernelError, TimeoutError):
        executor.preprocess(sheet, {"metadata": {"path": scratch}})


class _ThisPython(AsyncKernelManager):
    """Starts kernels of the running Python, whatever other kernels the user has installed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)


def _setup_error(cells: Sequence[NotebookNode]) -> str:
    errors = [output for cell in cells for output in cell.outputs if output.output_type == "error"]
    return f"{errors[0].ename}: {errors[0].evalue}" if errors else ""


def _passed_checks(sheet: NotebookNode) -> set[str]:
    from nbgrader.utils import determine_grade, is_grade

    passed = set()
    for cell in filter(is_grade, sheet.cells):
        cell.outputs = [output for output in cell.outputs if output.output_type == "error"]  # a warning costs nothing
        has_finished = "shell.execute_reply" in cell.metadata.get("execution", {})
        earned, _ = determine_grade(cell, logging.getLogger(__name__))
        if has_finished and earned:
            passed.add(cell.metadata.nbgrader.grade_id)
    return passed


def _exercise_cells(notebook: NotebookNode) -> list[list[NotebookNode]]:
    """The cells from each question up to the next question, or up to the next part of the notebook."""
    exercises: list[list[NotebookNode]] = []
    is_inside = False
    for cell in notebook.cells:
        if "exercise" in _tags(cell):
            exercises.append([])
            is_inside = True
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            is_inside = False
        if is_inside:
            exercises[-1].append(cell)
    return exercises


def _heading(question: str) -> str:
    match = re.search(r"\*\*(.+?)\*\*", question)
    return match[1] if match else question


def _title(notebook: NotebookNode) -> str:
    """The notebook's first line that is a top heading. A student may have put a name above it."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    match = re.search(r"^# (.+)", prose, re.MULTILINE)
    return match[1].strip() if match else ""


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))
