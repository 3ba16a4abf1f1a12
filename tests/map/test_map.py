"""The report, as a browser shows it."""

import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.site import MENU, pages
from webclust import cluster
from webclust.map import Contents, report_html
from webclust.map.layout import lay_out
from webclust.nodes import grow
from webclust.records import Skipped
from webclust.topics.audit import audit_table
from webclust.topics.flags import find_flags

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=alert(1)> $5 to $10"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
# Keeps where each name was last written on the canvas, so that a test can click on what a user would see.
NOTE_NAMES = """
window.names = {};
const write = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  names[text] = { x, y };
  write.call(this, text, x, y);
};"""


def contents_of(result, **changes):
    fields = {name: getattr(result, name) for name in ("corpus", "own", "root", "level", "vectors", "vectorizer")}
    return Contents(**fields | changes)


def rows_of_tree(page):
    names = page.locator("#tree .name").all_inner_texts()
    return dict(zip(names, map(int, page.locator("#tree .count").all_inner_texts()), strict=True))


def top_of(page, selector):
    return page.locator(selector).first.evaluate("element => element.getBoundingClientRect().top")


@pytest.fixture
def visit(browser):
    errors = []
    contexts = []

    def visit(file, **device):
        contexts.append(browser.new_context(reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.add_init_script(NOTE_NAMES)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or errors.append(request.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready], iframe")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="module")
def result():
    site = pages()
    site.loc[[0, 30], "text"] += " La Canción 北京大学"
    site.loc[5, "text"] += " It’s the “so-called” Łódź 市場, isn't it"
    site.loc[6, "title"] = "A very long title " * 12 + "aardvark | Example Site"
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


def test_search_forgives_typography_and_knows_whole_titles(visit, report):
    page = visit(report)
    queries = ["it's", "isn’t", "“so called”", "so-called", "lodz", "ŁÓDŹ", "市场", "市場", "lodz,", "aardvark"]
    for query in queries:
        page.fill("#search", query)
        assert page.inner_text("#found") == "1 item found", query
    page.fill("#search", "lodz")
    assert page.inner_text("#panel mark") == "Łódź"


def test_typing_writes_little_history_and_survives_a_refusal(visit, report):
    page = visit(report)
    page.evaluate("""() => {
      window.writes = 0;
      history.pushState = history.replaceState = () => { writes++; throw new DOMException("", "SecurityError"); };
      const box = document.getElementById("search");
      for (const letter of "voucher checkout delivery returns") {
        box.value += letter;
        box.dispatchEvent(new Event("input"));
      }
    }""")
    page.wait_for_function("() => writes > 0")
    assert page.evaluate("writes") == 1
    page.click("#tree button:has-text('Zebra')")
    expect(page.locator("#found")).to_contain_text("24 items found")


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
    page.click("#map", position={"x": 3, "y": 3})  # outside Zebra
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
    assert (page.title(), page.locator("img").count()) == ("Topics of example.org", 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_saved_files_open_here_and_a_moved_report_says_why_they_do_not(visit, tmp_path):
    (folder := tmp_path / "my pages").mkdir()
    for name in ("a #1.html", "b 50%.html"):
        (folder / name).write_text(f"<title>comet orbit</title>{name}")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0")
    cluster(folder).save(tmp_path / "out")
    page = visit(tmp_path / "out" / "report.html")
    page.click("#panel li button")
    assert Path(url2pathname(urlsplit(page.get_attribute("a:text-is('Saved file')", "href")).path)).is_file()
    assert "moved" not in page.inner_text("#panel")
    assert "photo.png" in page.text_content("footer")
    page = visit(Path(shutil.copy(tmp_path / "out" / "report.html", tmp_path)))
    page.click("#panel li button")
    assert "cannot be opened from here" in page.inner_text("#panel")


def test_saved_files_open_after_the_folder_that_holds_both_is_renamed(visit, tmp_path):
    folder = tmp_path / "client" / "my pages"
    folder.mkdir(parents=True)
    for name in ("a #1.html", "b 50%.html"):
        (folder / name).write_text(f"<title>comet orbit</title>{name}")
    cluster(folder).save(tmp_path / "client" / "out")
    page = visit((tmp_path / "client").rename(tmp_path / "Łódź 2025") / "out" / "report.html")
    page.click("#panel li button")
    link = page.get_attribute("a:text-is('Saved file')", "href")
    assert Path(url2pathname(urlsplit(link).path)).is_file()
    assert page.inner_text("h1") == "Topics of my pages"


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    """A broad topic of two clusters and four loose items, and a cluster whose parts leave some over."""
    site = pages(each=40)
    site["clicks"] = [0] * 110 + [1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
    site["rate"] = [f"{(n * 7) % 120 / 10}%" for n in range(120)]
    site["price"] = [f"${(n * 7) % 120 * 100:,}" for n in range(120)]
    site["day"] = [f"{1 + n % 12}/{1 + n % 28}/2020" for n in range(120)]
    site["year"] = [2020 - n % 4 for n in range(120)]
    site["rating"] = [f"{[5, 5, 1, 4, 2, 3][n % 6]} stars" for n in range(120)]
    site.loc[118, ["title", "text"]] = [site["title"][81], site["text"][81][:-60] + " and so on"]
    site.loc[119, ["title", "text"]] = site.loc[80, ["title", "text"]]
    site.loc[117, ["title", "text"]] = ["404 Not Found", MENU]
    result = cluster(site, 3)
    broad = np.repeat([0, 1, -1], [80, 37, 3])
    clusters = np.repeat([0, -1, 1, 2, -1], [36, 4, 40, 37, 3])
    parts = np.repeat([-1, 0, 1, -1], [80, 15, 10, 15])
    root = grow([broad, clusters, parts], 1)
    names = {(0, 80): "Broad", (0, 36): "Left", (40, 40): "Right", (80, 37): "Whole", (80, 15): "A", (95, 10): "B"}
    root = root.named({node.id: names[node.members[0], len(node.members)] for node in root.walk()})
    flags = find_flags(result.corpus, result.vectorizer.own_, result.vectors, result.vectorizer)
    audit = audit_table(result.corpus, result.vectorizer.own_.titles, result.vectors, root, 1, flags)
    corpus = replace(result.corpus, skipped=[Skipped("private/salaries.html", "excluded")])
    file = tmp_path_factory.mktemp("nested") / "report.html"
    file.write_text(report_html(contents_of(result, corpus=corpus, root=root, level=1), audit), encoding="utf-8")
    return file


def test_counts_add_up_and_agree_with_the_heading(visit, nested):
    page = visit(nested)
    page.click("#tree button:has-text('Whole')")
    assert page.inner_text("#headline") == "120 items in 3 clusters; 7 in no cluster; 1 skipped."
    assert rows_of_tree(page) == {
        "All items": 120,
        **{"Broad": 76, "Right": 40, "Left": 36},
        **{"Whole": 37, "A": 15, "B": 10, "(the rest)": 12},
        "(in no cluster)": 7,
    }
    page.click("#tree button:has-text('(the rest)')")
    assert (page.inner_text("#panel h2"), page.locator("#panel li").count()) == ("The rest of Whole", 12)
    assert "salaries" not in nested.read_text(encoding="utf-8")


def test_a_name_opens_its_topic_and_a_double_click_stays_there(visit, nested):
    page = visit(nested)
    page.click("#map", position=page.evaluate("names.Broad"))
    assert page.inner_text("#panel h2") == "Broad"
    page.dblclick("#map", position=page.evaluate("names.Left"))
    assert page.inner_text("#panel h2") == "Left"
    for button in page.locator("#tools button:visible").all():
        box = button.bounding_box()
        assert box["y"] + box["height"] <= top_of(page, "#map")


def test_on_a_phone_what_is_tapped_comes_into_sight_and_the_legend_closes(visit, nested):
    page = visit(nested, **PHONE)
    page.select_option("#colour", "year")
    expect(page.locator("#legend")).to_be_visible()
    page.tap("#toggle-legend")
    expect(page.locator("#legend")).to_be_hidden()
    page.tap("#map", position=page.evaluate("names.Right"))
    assert page.inner_text("#panel h2") == "Right"
    expect(page.locator("#panel li button").first).to_be_in_viewport(ratio=1)
    last = page.locator("#panel li button").last
    last.scroll_into_view_if_needed()
    before = last.bounding_box()
    last.tap()
    expect(page.locator("#panel h2")).to_be_in_viewport(ratio=1)
    assert top_of(page, "footer") >= 699
    page.tap("text=Back to the list")
    assert last.bounding_box() == pytest.approx(before, abs=1)


def test_both_ways_back_return_to_the_place_in_a_long_list(visit, nested):
    page = visit(nested)
    page.click("text=Show more")
    hundredth = page.locator("#panel li button").nth(99)
    hundredth.scroll_into_view_if_needed()
    before = hundredth.bounding_box()
    for go_back in (lambda: page.click("text=Back to the list"), page.go_back):
        hundredth.click()
        expect(page.locator("#panel h2")).to_be_in_viewport()
        go_back()
        expect(hundredth).to_be_focused()
        assert hundredth.bounding_box() == before


def test_the_surest_duplicate_comes_first_and_links_to_its_original(visit, nested):
    page = visit(nested)
    page.click("text=2 near-duplicate")
    assert [address[-9:] for address in page.locator(".address").all_inner_texts()] == ["0-39.html", "0-38.html"]
    title = page.inner_text("#panel li > button")
    page.locator(".reason button", has_text=title).first.click()
    assert page.inner_text("#panel h2") == title
    assert "part2/0-0.html" in page.inner_text("#panel")


def test_numbers_and_dates_are_shaded_in_order_however_they_are_written(visit, nested):
    page = visit(nested)
    ends = {
        "clicks": ("0", "89"),
        "rate": ("0.0%", "11.9%"),
        "price": ("$0", "$11,900"),
        "day": ("1/1/2020", "12/28/2020"),
        "year": ("2017", "2020"),
        "rating": ("1 stars", "5 stars"),
    }
    for column, (lowest, highest) in ends.items():
        page.select_option("#colour", column)
        legend = page.locator("#legend > span").all_inner_texts()
        assert (legend[0].split(" – ")[0], legend[-1].split(" – ")[-1]) == (lowest, highest)
        assert len(legend) >= 4
        styles = page.locator("#legend .dot").evaluate_all("dots => dots.map(dot => dot.getAttribute('style'))")
        hues = [float(style.partition("hsl(")[2].split()[0]) for style in styles]
        assert hues == sorted(set(hues))


def test_a_wide_table_keeps_within_the_size_and_names_the_columns_that_it_leaves_out(visit, result, tmp_path):
    random = np.random.default_rng(0)
    notes = {f"note {n}": [random.bytes(100).hex() for _ in range(72)] for n in range(60)}
    audit = result.audit().assign(**notes, team="ours")
    (tmp_path / "report.html").write_text(report_html(contents_of(result), audit, 400_000), encoding="utf-8")
    assert (tmp_path / "report.html").stat().st_size < 400_000
    page = visit(tmp_path / "report.html")
    offered = set(page.locator("#colour option").all_inner_texts())
    left_out = set(page.inner_text("text=only in assignments.csv").partition(": ")[2].split(" · "))
    assert "team" in offered
    assert left_out == set(notes) - offered
    assert f"leaves out {len(left_out)} columns" in page.inner_text("#limit")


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
    whole = report_html(contents_of(result), result.audit())
    assert "only the first" not in whole
    cut = report_html(contents_of(result), result.audit(), len(whole))
    assert len(cut.encode()) < len(whole)
    assert "only the first" in cut


def test_discs_and_points_do_not_overlap(result):
    discs, points = lay_out(result.root, result.labels >= 0, result.vectors, np.zeros(72))
    assert min(abs(a - b) for a, b in combinations(points, 2)) > 0.8
    for disc, _ in discs:
        assert all(abs(inner.centre - disc.centre) + inner.radius <= disc.radius for inner in disc.inside)
        assert all(abs(a.centre - b.centre) >= a.radius + b.radius for a, b in combinations(disc.inside, 2))
        assert (abs(points[disc.items] - disc.centre) < disc.radius).all()
