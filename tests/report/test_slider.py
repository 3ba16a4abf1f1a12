import nbformat

from tests.lab import jupyterlab, wait_until

CELL = """
import matplotlib.pyplot as plt
from webclust.report import slider

def line(height=1):
    figure, axes = plt.subplots(figsize=(3, 2))
    axes.plot([0, height])
    return figure

slider(line, "line", "A line", height=(1, 9, 1))
"""


def test_a_slider_redraws_its_figure_and_a_reopened_notebook_still_shows_it(browser, tmp_path):
    file = tmp_path / "slider.ipynb"
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=metadata), file)
    with jupyterlab(tmp_path) as (address, token):
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.set_default_timeout(120_000)
        page.goto(f"{address}/lab/tree/slider.ipynb?token={token}")
        page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")

        def has_started():  # the page shows the notebook some moments before it takes commands
            page.click(".jp-Cell .cm-content")
            page.keyboard.press("Control+Enter")
            page.wait_for_timeout(2000)
            return bool(page.inner_text(".jp-InputPrompt").strip("[ ]:"))

        wait_until(has_started, "the cell did not run")
        picture = page.locator(".jp-OutputArea img")
        first = picture.get_attribute("src")
        page.locator(".noUi-handle").press("ArrowRight")
        wait_until(lambda: picture.get_attribute("src") != first, "the figure was not drawn again")
        moved = picture.get_attribute("src")
        page.keyboard.press("Control+s")
        wait_until(lambda: moved[-200:] in file.read_text(), "the figure was not saved")

        [session] = page.request.get(f"{address}/api/sessions?token={token}").json()
        page.goto("about:blank")
        page.request.delete(f"{address}/api/sessions/{session['id']}?token={token}")
        page.goto(f"{address}/lab/tree/slider.ipynb?token={token}")
        assert picture.get_attribute("src") == moved
        page.wait_for_selector(".jp-OutputArea :text('model not found')", state="attached")
        assert "model not found" not in page.inner_text(".jp-OutputArea")
