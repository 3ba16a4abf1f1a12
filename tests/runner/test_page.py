import re
from html import escape

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from webclust.report import plain
from webclust.runner.index import TITLE, render_index
from webclust.runner.page import render
from webclust.runner.privacy import hide_folders
from webclust.runner.runs import output_files


def page(*cells):
    return BeautifulSoup(render(new_notebook(cells=list(cells)), "name"), "lxml")


def test_formulas_become_mathml_and_code_does_not():
    text = r"$a_1 * b_2 * c$, `$x$ and $y$`, \$5 or \$6" + "\n\n$$\n\\frac{1}{n}\n$$\n\n```\n$HOME $PATH\n```"
    shown = page(new_markdown_cell(text))
    assert [(math["display"], math.text) for math in shown("math")] == [("inline", "a1*b2*c"), ("block", "1n")]
    assert [shown.code.text, shown.pre.text] == ["$x$ and $y$", "$HOME $PATH"]
    assert "$5 or $6" in shown.text


@pytest.mark.parametrize(
    ("latex", "text"),
    [(r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "a=bc=d"), (r"\text{a<b}", "a<b"), (r"\arg\max", "argmax")],
)
def test_formulas_that_the_converter_gets_wrong(latex, text):
    assert page(new_markdown_cell(f"$${latex}$$")).math.text == text


def test_a_broken_formula_is_shown_as_written():
    assert page(new_markdown_cell("$x^{1}^{2}$")).code.text == "x^{1}^{2}"


def test_the_page_asks_for_nothing_and_describes_its_pictures():
    picture = new_output("display_data", {"image/png": "AAAA"}, metadata={"image/png": {"alt": 'A "<line>"'}})
    prose = "# Title\n## Part\n![far](https://example.org/a.png) [near](other.ipynb) [run](javascript:go)"
    shown = page(new_markdown_cell(prose), new_code_cell("draw()", outputs=[picture]))
    assert [(image["src"], image["alt"]) for image in shown("img")] == [("data:image/png;base64,AAAA", 'A "<line>"')]
    assert [link["href"] for link in shown("a", href=True)] == ["#Part", "#Part", "https://example.org/a.png", "#top"]
    assert not shown(["script", "link"])
    assert not re.search(r"url\(|@import", shown.style.text)
    assert "default-src 'none'" in shown.find("meta", {"http-equiv": "Content-Security-Policy"})["content"]
    assert shown.title.text == "Title"


@given(st.text("<>&\"'$\\`*_[]()!#|:/ab1 .-", min_size=1))
@example("<img src=x> $a$ [b](http://example.org) &amp;")
def test_users_text_stays_text(text):
    said = new_output("display_data", {"text/markdown": f"It is {plain(text)} here"})
    printed = new_output("stream", name="stdout", text=f"({text})")
    shown = page(new_code_cell(f"x = {text!r}", outputs=[said, printed])).main
    assert {tag.name for tag in shown()} <= {"pre", "span", "div", "p"}
    assert [block.text for block in shown("pre")] == [f"x = {text!r}", f"({text})"]
    assert shown.p.text == f"It is {' '.join(text.split())} here"


def test_figures_with_one_name_all_get_files():
    names = [{"webclust_figure": "F"}, {"webclust_figure": "f"}, {}]
    outputs = [new_output("display_data", {"image/png": "AAAA"}, metadata=name) for name in names]
    notebook = new_notebook(cells=[new_code_cell(outputs=outputs)])
    assert list(output_files(notebook)) == ["figures/F.png", "figures/f-2.png", "figures/figure.png"]


def test_a_bold_one_does_not_rely_on_mathvariant():
    assert page(new_markdown_cell(r"$\mathbf{1}\mathbf{1}^T$")).math.text == "𝟏𝟏T"


def test_a_hidden_check_is_not_in_the_report():
    assert "42" not in page(new_code_cell("check(42)", metadata={"tags": ["hidden"]})).main.text


def test_the_default_folder_of_sweeps_is_no_secret():
    texts = ["-p sweep sweeps/tuning", "../../sweeps/tuning/runs", "clients/tuning"]
    assert hide_folders(texts, ["sweeps/tuning", "clients/tuning"]) == [*texts[:2], "…/tuning"]


def test_a_solution_is_folded_away_with_its_output():
    printed = new_output("stream", name="stdout", text="42")
    shown = page(new_code_cell("6 * 7", outputs=[printed], metadata={"tags": ["solution"]})).main
    assert [block.text for block in shown.select("details:not([open]) pre")] == ["6 * 7", "42"]


@given(st.text("ab _&'$()é", min_size=1).map(str.strip).filter(bool))
def test_folders_above_an_input_are_hidden_however_they_are_spelt(odd):
    path = f"/data/SECRET{odd}/pages"
    spellings = [path, repr(path), plain(path), escape(path), f"file://{path}/a.html", path.removesuffix("/pages")]
    hidden = hide_folders(spellings, [path])
    assert "SECRET" not in str(hidden)
    assert hidden[0] == "…/pages"
    others = ["</data>", "https://example.org/data/a", "/data/item", {"image/png": f"+{path}"}]
    assert hide_folders(others, [path]) == others


def test_the_index_shows_one_view_at_a_time(browser, tmp_path):
    def report(name, other):
        cell = new_markdown_cell(f"# Is it {name}?\n## Part\n[the other]({other}.ipynb#Part)")
        return render(new_notebook(cells=[cell]), name)

    index = tmp_path / "index.html"
    index.write_text(render_index({"one": report("one", "中 2"), "中 2": report("two", "one")}), encoding="utf-8")
    with browser.new_page() as tab:
        tab.goto(index.as_uri())
        seen = []
        for link in ("Is it two?", "the other", "← All the answers"):
            tab.locator("main a:visible, .back:visible", has_text=link).click()
            seen += tab.locator("h1:visible").all_inner_texts()
    assert seen == ["Is it two?", "Is it one?", TITLE]
