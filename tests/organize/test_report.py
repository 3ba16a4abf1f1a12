"""The report, as a browser shows it."""

import os
import shutil
import subprocess
from urllib.parse import unquote

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from webclust import cluster
from webclust.report.bubbles import columns, lay_out

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=alert(1)> $5 to $10"
# The page under test is opened in a frame, and what it shows after a search and a click is written to the outer page.
DRIVER = """<iframe src="report.html"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, box = page.getElementById("search");
  const shown = () => [...page.querySelectorAll("#folders li")].filter(item => item.checkVisibility()).length;
  const seen = [shown()];
  box.value = "YEAST loaf1";
  box.dispatchEvent(new Event("input"));
  setTimeout(() => {
    seen.push(shown(), page.getElementById("found").textContent);
    page.querySelector("svg a").dispatchEvent(new MouseEvent("click"));
    document.querySelector("pre").textContent = [...seen, shown(), page.title, page.images.length].join("|");
  }, 1000);
};
</script>"""


@pytest.fixture
def result():
    titles = [f"comet orbit crater{n}" for n in range(6)] + [f"yeast dough loaf{n}" for n in range(4)]
    urls = ["https://example.org/?a=1&b='2'", "javascript:alert(1)", "file:///etc/passwd", "file://host/share/3"]
    frame = pd.DataFrame({"title": titles, "url": urls + [""] * 6, "class": ["space"] * 6 + ["baking"] * 4})
    return cluster(frame.assign(id=[*map(str, range(9)), HOSTILE]))


def test_search_and_map_work_in_a_browser(result, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("no Chromium on PATH")
    result.save(tmp_path)
    (tmp_path / "driver.html").write_text(DRIVER)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files --virtual-time-budget=5000 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "driver.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    title = "Clusters: 10 items in 2 clusters, by auto (short texts)."
    assert BeautifulSoup(page, "lxml").pre.text.split("|") == ["0", "1", "1 of 10 match", "6", title, "0"]


def test_text_stays_text_and_only_web_addresses_are_linked(result, tmp_path):
    result.save(tmp_path)
    page = BeautifulSoup((tmp_path / "report.html").read_text(encoding="utf-8"), "lxml")
    assert HOSTILE in page.select_one("#folders").text
    assert [link["href"] for link in page.select("#folders a")] == ["https://example.org/?a=1&b='2'"]
    assert len(page.select("script")) == 1
    assert not page.select("[src], link")
    assert "1.000" in page.table.text


def test_own_files_are_linked_by_relative_paths_and_skipped_ones_listed(tmp_path):
    (tmp_path / "pages").mkdir()
    for name in ("a #1.html", "b 50%.html"):
        (tmp_path / "pages" / name).write_text("<title>comet orbit</title>")
    (tmp_path / "pages" / "photo.png").write_bytes(b"\x89PNG\0\0")
    cluster(tmp_path / "pages").save(tmp_path / "out")
    html = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    links = [unquote(link["href"]) for link in BeautifulSoup(html, "lxml").select("#folders a")]
    assert [(tmp_path / "out" / link).is_file() for link in links] == [True, True]
    assert str(tmp_path) not in html
    assert "photo.png" in html


def test_jupyter_sees_no_markup_or_formula():
    html = cluster([f"comet orbit {HOSTILE}", "comet orbit $x$", "yeast"])._repr_html_()
    assert "$" not in html
    assert "<script" not in html


@pytest.mark.parametrize("n", [2, 7, 40])
def test_bubbles_and_labels_do_not_overlap(n):
    alike = pd.DataFrame(0.5, range(n), range(n)).to_numpy()
    bubbles = lay_out([f"a cluster named {i}" for i in range(n)], [1 + 500 // (i + 1) for i in range(n)], alike).bubbles
    boxes = [(x - (w := max(r, columns(text) * 3.6)), x + w, y - r, y + r + 18) for x, y, r, text, _ in bubbles]
    for i, a in enumerate(boxes):
        assert all(a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2] for b in boxes[:i])
