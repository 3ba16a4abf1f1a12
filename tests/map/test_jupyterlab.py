"""The map in a real JupyterLab, which draws an output before it gives it a size."""

import nbformat
import nbformat.sign
import pytest
from playwright.sync_api import expect

from tests.lab import jupyterlab, wait_until
from tests.site import pages
from webclust import cluster

# Whether the drawing reaches most of the way across or down the canvas, and is not cut off at the top or the bottom.
DRAWING = """canvas => {
  const { width, height } = canvas;
  if (!width || !height) return false;
  const pixels = canvas.getContext("2d").getImageData(0, 0, width, height).data;
  let left = width, right = 0, top = height, bottom = 0;
  for (let n = 0; n < width * height; n++) {
    if (!pixels[4 * n + 3]) continue;
    const x = n % width, y = Math.floor(n / width);
    [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
  }
  return Math.max((right - left) / width, (bottom - top) / height) > 0.8 && top > 0 && bottom < height - 1;
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A JupyterLab on loopback, open at a trusted notebook whose stored output is a map."""
    home = tmp_path_factory.mktemp("lab")
    output = nbformat.v4.new_output("display_data", {"text/html": cluster(pages(), 3)._repr_html_()})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("result", outputs=[output])])
    nbformat.write(notebook, home / "map.ipynb")
    with nbformat.sign.NotebookNotary(data_dir=str(home)) as notary:
        notary.sign(notebook)
    settings = {
        "apputils-extension/themes": {"theme": "JupyterLab Dark"},
        "notebook-extension/tracker": {"autoStartDefaultKernel": False},
    }
    with jupyterlab(home, settings) as (server, token):
        yield f"{server}/lab/tree/map.ipynb?token={token}"


def test_the_map_fills_its_panel_after_a_reload_and_a_resize_in_the_labs_theme(browser, address):
    page = browser.new_page(viewport={"width": 1400, "height": 1000}, color_scheme="null")
    page.set_default_timeout(90_000)
    frame = page.frame_locator(".jp-OutputArea iframe")

    def fills_its_panel():
        return frame.locator("#map").evaluate(DRAWING)

    page.goto(address)
    wait_until(fills_its_panel, "the map is not fitted")
    page.reload()
    wait_until(fills_its_panel, "the map is not fitted after a reload")
    for width in (800, 1700):
        page.set_viewport_size({"width": width, "height": 1000})
        page.wait_for_timeout(500)
        wait_until(fills_its_panel, "the map is not fitted after a resize")
    expect(frame.locator("body")).to_have_css("background-color", "rgb(17, 21, 27)")
