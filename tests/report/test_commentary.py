import csv
import re
import warnings

import matplotlib.pyplot as plt
import mistune
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from webclust.evaluation import judge
from webclust.outputs import write_csv
from webclust.report import commentary, compare, figures, listing, plain, show_table, show_verdicts, use_style

PIECES = [*"*_`#|$\\[]()<>&~!-+=. \n", "a", "1", "<b>", "&amp;", "http://x.org", "www.x.org", "a@x.org", "中"]
CASES = {"wins": [0.10, 0.11, 0.12], "loses": [-0.10, -0.11, -0.12], "ties": [-0.1, 0.0, 0.1], "absent": []}


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(commentary, "display", lambda output: outputs.append(output.data))
    return outputs


@pytest.mark.parametrize(
    ("case", "words", "verdict"),
    [
        ("wins", "FCC is above TF (difference +0.110", "held"),
        ("loses", "FCC is below TF (difference -0.110", "not held"),
        ("ties", "FCC cannot be told apart from TF", "inconclusive"),
        ("absent", "could not be compared", "not testable here"),
    ],
)
def test_sentences_and_verdicts_follow_the_results(case, words, verdict, shown):
    assert words in compare("FCC", "TF", CASES[case], "F")
    show_verdicts([judge("FCC beats TF", CASES[case], "seeds")])
    assert f"| **{verdict}** |" in shown[0]
    assert shown[0].endswith(f"1 {verdict}.")


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_plain_text_survives_markdown(text):
    page = BeautifulSoup(mistune.html(plain(text)), "html.parser")
    assert page.get_text().split() == text.split()
    assert {tag.name for tag in page.find_all()} <= {"p", "span"}
    assert not any(re.search(r"\$.|.\$|\\.", string) for string in page.strings)


def test_listing():
    assert [listing(items) for items in ([], ["a"], "abc")] == ["none", "a", "a, b and c"]


def test_tables_show_text_as_text(shown):
    show_table(pd.DataFrame({"<i>": ["<script>$x$"]}))
    page = BeautifulSoup(shown[0], "html.parser")
    assert (page.td.text, page.script, page.i) == ("<script>$x$", None, None)


def test_figures_take_chinese_and_dollars(monkeypatch, caplog):
    outputs = []
    monkeypatch.setattr(figures, "display", lambda data, **_: outputs.append(data))
    with plt.rc_context(), warnings.catch_warnings(action="error", category=UserWarning):
        use_style()
        figure, panel = plt.subplots()
        panel.set_title(r"雷陣雨 $\badcommand$", weight="bold")
        figures.show(figure, "name", "description")
    assert outputs[0]["image/png"].startswith("iVBOR")
    assert "findfont" not in caplog.text


def test_spreadsheets_get_no_formula(tmp_path):
    write_csv(pd.DataFrame({"=head": ["=1", " +1", "@a", "-a", "-1.5", -2, "中"]}), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=head", "'=1", "' +1", "'@a", "'-a", "-1.5", "-2", "中"]
