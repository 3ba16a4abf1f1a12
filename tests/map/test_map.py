"""The report, as a browser shows it."""

import shutil
from itertools import combinations
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site import pages
from webclust import cluster
from webclust.map import page as report_page
from webclust.map.layout import lay_out

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=alert(1)> $5 to $10"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    context, errors = browser.new_context(reduced_motion="reduce"), []

    context.set_default_timeout(20_000)

    def visit(file):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or errors.append(request.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready], iframe")
        return page

    yield visit
    context.close()
    assert not errors


@pytest.fixture(scope="module")
def result():
    site = pages()
    site.loc[[0, 30], "text"] += " La Canción 北京大学"
    site.loc[[1, 2], "url"] = ["javascript:alert(1)", "example.org/bare/page"]
    site.loc[1, "id"] = HOSTILE
    return cluster(site.assign(**{HOSTILE: HOSTILE}), 3).rename(0, "Zebra").rename(2, HOSTILE)


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    result.save(folder := tmp_path_factory.mktemp("result"))
    return folder / "report.html"


def test_search_finds_words_anywhere_and_counts_follow(visit, report):
    page = visit(report)
    assert "Checkout" not in page.inner_text("#panel")
    found = {"cancion": 2, "北京": 2, "zebra": 0, "voucher": 72, "oucher": 0, '"la cancion" part1': 1}
    for query, n in (found | {"example.org/blog/part1": 24, "https://example.org/bare/page/": 1}).items():
        page.fill("#search", query)
        expect(page.locator("#found")).to_contain_text(f"{n} item")
        assert page.inner_text("#tree .count") == str(n)


def test_back_and_reload_restore_the_search_the_topic_and_the_place(visit, report):
    page = visit(report)
    page.fill("#search", "voucher")
    page.click("#tree button:has-text('Zebra')")
    page.click("#in")
    page.wait_for_url("**view=*")
    picture = page.locator("#map").evaluate("map => map.toDataURL()")
    page.click("#tree button")
    for step in (page.go_back, page.reload):
        step()
        expect(page.locator("#found")).to_contain_text("24 items found in cluster 0")
        assert (page.input_value("#search"), page.inner_text("#panel h2")) == ("voucher", "Zebra")
        assert page.locator("#map").evaluate("map => map.toDataURL()") == picture


def test_the_map_and_the_tree_follow_each_other_by_pointer_and_keyboard(visit, report):
    page = visit(report)
    page.focus("#map")
    page.keyboard.press("Enter")
    assert page.inner_text("#tree [aria-current=true] .name") == "Zebra"
    for key in ("l", "Enter"):
        page.keyboard.press(key)
    assert "most of all through" in page.inner_text("#panel")
    page.keyboard.press("Escape")
    expect(page.locator("#map")).to_be_focused()
    page.keyboard.press("Home")
    page.click("#tree button:has-text('Zebra')")
    page.click("#map")  # the middle of Zebra: one of its parts or items, or else the way back up
    assert page.inner_text("#panel h2") != "Zebra"


def test_text_stays_text_and_only_web_addresses_are_linked(visit, report):
    page = visit(report)
    page.set_viewport_size({"width": 390, "height": 800})
    page.select_option("#colour", HOSTILE)
    for query, links in {"bare": ["https://example.org/bare/page"], "javascript": []}.items():
        page.fill("#search", query)
        page.click("#panel li button")
        assert [link.get_attribute("href") for link in page.locator("a").all()] == links
        assert HOSTILE in page.inner_text("#panel")
        page.click("text=Back to the list")
    assert (page.title()[:9], page.locator("img").count()) == ("Clusters:", 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_saved_files_open_here_and_a_moved_report_says_why_they_do_not(visit, tmp_path):
    (folder := tmp_path / "my pages").mkdir()
    for name in ("a #1.html", "b 50%.html"):
        (folder / name).write_text(f"<title>comet orbit</title>{name}")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0")
    cluster(folder).save(tmp_path / "out")
    page = visit(tmp_path / "out" / "report.html")
    page.click("#panel li button")
    assert Path(url2pathname(urlsplit(page.get_attribute("text=Saved file", "href")).path)).is_file()
    assert "moved" not in page.inner_text("#panel")
    assert "photo.png" in page.text_content("footer")
    page = visit(Path(shutil.copy(tmp_path / "out" / "report.html", tmp_path)))
    page.click("#panel li button")
    assert "cannot be opened from here" in page.inner_text("#panel")


def test_a_notebook_shows_the_same_map(visit, result, tmp_path):
    html = result._repr_html_()
    assert "$" not in html
    assert "<script" not in html
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    frame = visit(tmp_path / "cell.html").frame_locator("iframe")
    frame.locator("#tree button:has-text('Zebra')").click()
    expect(frame.locator("#found")).to_contain_text("24 items in cluster 0")


def test_a_page_keeps_within_its_size_and_says_what_was_cut():
    result = cluster(pd.concat([pages(seed=seed) for seed in range(8)]))
    whole = report_page(result)
    assert "only the first" not in whole
    cut = report_page(result, len(whole) - 30_000)
    assert len(cut.encode()) < len(whole) - 30_000
    assert "only the first" in cut


def test_discs_and_points_do_not_overlap(result):
    discs, points = lay_out(result.root, result.vectors, np.zeros(72))
    assert min(abs(a - b) for a, b in combinations(points, 2)) > 0.8
    for disc, _ in discs:
        assert all(abs(inner.centre - disc.centre) + inner.radius <= disc.radius for inner in disc.inside)
        assert all(abs(a.centre - b.centre) >= a.radius + b.radius for a, b in combinations(disc.inside, 2))
        assert (abs(points[disc.items] - disc.centre) < disc.radius).all()
