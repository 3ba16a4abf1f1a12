from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools import refresh_notebooks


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
