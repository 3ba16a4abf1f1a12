import io
from pathlib import Path

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from webclust import progress


def test_a_bar_is_drawn_on_a_terminal_and_never_in_a_log(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    for is_terminal in (True, False):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr("sys.stderr", stream)
        assert list(progress.progress(range(3), "counting")) == [0, 1, 2]
        assert ("counting" in stream.getvalue()) == is_terminal


def test_a_bar_in_a_live_notebook_leaves_nothing_to_see():
    source = """
from webclust import progress
progress.QUIET_SECONDS = progress.REDRAW_SECONDS = 0
progress.is_unattended = lambda: False
for _ in progress.progress(range(2), "outer"):
    for _ in progress.progress(range(2), "inner"):
        pass
"""
    notebook = new_notebook(cells=[new_code_cell(source)])
    NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": Path(__file__).parents[1]}}).execute()
    outputs = notebook.cells[0].outputs
    assert outputs, "a bar was shown"
    assert all(output.get("data") == {"text/html": ""} for output in outputs), outputs
