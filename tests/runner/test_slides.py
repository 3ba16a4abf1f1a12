import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from webclust.errors import InputError
from webclust.runner.library import SHIPPED
from webclust.runner.slides import write_slides

LESSONS = [
    path for path in sorted(SHIPPED.glob("notebooks/*.ipynb")) if '"slide_type": "slide"' in path.read_text("utf-8")
]
SMALLEST_LEGIBLE = 18  # pixels, on a projector of 1280 by 720


@pytest.fixture(scope="module")
def projector(browser):
    return browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_slide_fits_a_projector_legibly_and_offline(path, projector, tmp_path):
    write_slides(path, tmp_path / "slides.html")
    projector.goto((tmp_path / "slides.html").as_uri())
    assert projector.locator("[src]:not([src^='data:']), link").count() == 0
    sizes = {}
    for number in range(1, projector.locator("section").count() + 1):
        shown = projector.locator(f"section:nth-of-type({number}) main")
        shown.wait_for()
        assert shown.evaluate("main => main.scrollHeight <= main.clientHeight && main.scrollWidth <= main.clientWidth")
        sizes[number] = shown.evaluate("main => parseFloat(main.style.fontSize)")
        projector.keyboard.press("ArrowRight")
    assert len(sizes) > 5
    assert {number: size for number, size in sizes.items() if size < SMALLEST_LEGIBLE} == {}


def test_notes_wait_for_a_key_and_skipped_cells_are_left_out(projector, tmp_path):
    kinds = {"Shown": "slide", "Noted": "notes", "Skipped": "skip"}
    cells = [new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}}) for text, kind in kinds.items()]
    nbformat.write(new_notebook(cells=cells), tmp_path / "talk.ipynb")
    write_slides(tmp_path / "talk.ipynb", tmp_path / "talk.html")
    projector.goto((tmp_path / "talk.html").as_uri())
    assert [text for text in kinds if text in projector.inner_text("body")] == ["Shown"]
    projector.keyboard.press("n")
    assert [text for text in kinds if text in projector.inner_text("body")] == ["Shown", "Noted"]


def test_an_unrun_notebook_is_refused_and_a_users_file_is_kept(tmp_path):
    cell = new_code_cell("1", metadata={"slideshow": {"slide_type": "slide"}})
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "talk.ipynb")
    with pytest.raises(InputError, match="not been run"):
        write_slides(tmp_path / "talk.ipynb", tmp_path / "talk.html")
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        write_slides(LESSONS[0], tmp_path / "mine.html")
