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
from webclust.outputs import csv_bytes
from webclust.report import (
    agree,
    check,
    commentary,
    compare,
    conclude,
    counted,
    listing,
    plain,
    show_table,
    show_verdicts,
    style,
    use_style,
    verdicts,
)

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
    assert shown[0].startswith("| Exploratory |")


def test_primary_claims_come_first_with_their_readings_and_threshold(shown):
    readings = [judge("A beats B", CASES[case], "halves", family=2, reading=case) for case in ("wins", "loses")]
    claims = [judge("Aside", CASES["wins"], "halves"), *readings]
    show_verdicts(claims)
    conclude(claims)
    primary, other_readings, exploratory, conclusion = shown
    assert "| wins | **held** |" in primary
    assert "| loses | not held |" in other_readings
    assert "Aside" in exploratory
    assert conclusion == (
        "- A beats B: **held** (+0.110, interval +0.085 to +0.135). That depends on the reading: not held with “loses”."
    )


@pytest.mark.usefixtures("shown")
def test_only_a_run_on_the_readers_own_data_goes_to_the_top(monkeypatch):
    tops = []
    monkeypatch.setattr(verdicts, "update_display", lambda text, display_id: tops.append(text.data))
    for corpus in ("manual", "private/my *pages*"):
        conclude([judge("A beats B", CASES["wins"], "halves", family=1)], corpus=corpus)
    [top] = tops
    assert top.startswith(f"**On your data, “{plain('my *pages*')}”")
    assert "A beats B: **held**" in top


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_plain_text_survives_markdown(text):
    page = BeautifulSoup(mistune.html(plain(text)), "html.parser")
    assert page.get_text().split() == text.split()
    assert {tag.name for tag in page.find_all()} <= {"p", "span"}
    assert not any(re.search(r"\$.|.\$|\\.", string) for string in page.strings)


def test_checks_say_what_is_wrong_and_never_raise(shown):
    agree("the weights", {"a": [1, 2]}, {"a": [1, 2 + 1e-9]})
    agree("the weights", [1, 2], [1, 2, 3])
    for answer in (lambda: None, lambda: 1 / 0, lambda: 3, lambda: 2):
        check("the sum", answer, 2, "Add them.")
    assert [text[0] for text in shown] == list("✓✗✗✗✗✓")
    assert "ZeroDivisionError" in shown[3]
    assert shown[4].endswith("the sum should not be 3. Add them.")
    assert "2" not in "".join(shown[2:]), "the expected value is never shown"


def test_listing():
    assert [counted(1, "page"), counted(1200, "query"), counted(0, "class")] == ["1 page", "1,200 queries", "0 classes"]
    assert [listing(items) for items in ([], ["a"], "abc")] == ["none", "a", "a, b and c"]


def test_tables_show_text_as_text(shown):
    show_table(pd.DataFrame({"<i>": ["<script>$x$"]}))
    page = BeautifulSoup(shown[0], "html.parser")
    assert (page.td.text, page.script, page.i) == ("<script>$x$", None, None)


def test_figures_take_chinese_and_dollars(monkeypatch, caplog):
    outputs = []
    monkeypatch.setattr(style, "display", lambda data, **_: outputs.append(data))
    with plt.rc_context(), warnings.catch_warnings(action="error", category=UserWarning):
        use_style()
        figure, panel = plt.subplots()
        panel.set_title(r"雷陣雨 $\badcommand$", weight="bold")
        style.show(figure, "name", "description")
    assert outputs[0]["image/png"].startswith("iVBOR")
    assert "findfont" not in caplog.text


def test_spreadsheets_get_no_formula(tmp_path):
    (tmp_path / "table.csv").write_bytes(
        csv_bytes(pd.DataFrame({"=head": ["=1", " +1", "@a", "-a", "-1.5", -2, "中"]}))
    )
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=head", "'=1", "' +1", "'@a", "'-a", "-1.5", "-2", "中"]
