"""Notebook 01 on generated pages whose markup is known to help, to mislead, or not to matter."""

import random

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

from webclust import InputError
from webclust.runner.library import SHIPPED


def write_pages(folder, stressed):
    """Three classes with their own words, crossed with three sites with theirs. One kind is stressed, one repeated."""
    generator = random.Random(0)
    for n in range(45):
        topic = ["comet orbit planet", "yeast dough flour", "goal striker referee"][n % 3]
        site = ["login basket voucher", "forum thread reply", "menu sitemap cookie"][n // 3 % 3]
        bold, repeated = {"topic": (topic, site), "site": (site, topic), "both": (topic, topic)}[stressed]
        words = repeated.split() * 6
        generator.shuffle(words)
        page = folder / f"class {n % 3} $x$" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"<title>{bold}</title><h1>{bold}</h1>{' '.join(words)}<b>{bold}</b>")


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    """Runs the cells in this process, without rendering figures, and gives the commentary and the verdicts."""
    said = []
    monkeypatch.setattr("webclust.report.commentary.say", said.append)
    monkeypatch.setattr("webclust.report.figures.show", lambda figure, *_: plt.close(figure))

    def run(**parameters):
        names = {}
        with plt.rc_context():
            for cell in nbformat.read(SHIPPED / "notebooks" / "01_term_weighting.ipynb", 4).cells:
                exec(cell.source if cell.cell_type == "code" else "", names)
                if "parameters" in cell.metadata.get("tags", []):
                    names |= {"corpus": str(tmp_path / "pages"), "repeats": 2} | parameters
        return said, pd.Series({claim.claim: str(claim.verdict) for claim in names["claims"]})

    return run


@pytest.mark.parametrize(
    ("stressed", "sentence", "verdict"),
    [
        ("topic", "FCC is above TF-IDF", "held"),
        ("site", "FCC is below TF-IDF", "not held"),
        ("both", "FCC cannot be told apart from TF-IDF", "inconclusive"),
    ],
)
def test_the_commentary_follows_the_results(stressed, sentence, verdict, tmp_path, run_notebook):
    write_pages(tmp_path / "pages", stressed)
    said, verdicts = run_notebook(top_n=[6, 7], dimensions=[18])
    under_pf = [text for text in said if text.startswith("**With")][:2]
    assert [sentence in text for text in under_pf] == [True, True]
    assert verdicts["With CLUTO's IDF, FCC beats TF-IDF"] == verdict


def test_bare_chinese_pages_with_one_of_each_setting_decide_no_ordering(tmp_path, run_notebook):
    generator = random.Random(0)
    for n in range(8):
        words = ["足球 比赛 球队 教练 记者", "股票 基金 银行 市场 记者"][n % 2].split()
        page = tmp_path / "pages" / f"类{n % 2}" / f"{n}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("<meta charset=utf-8><p>" + "，".join(generator.choices(words, k=12)), encoding="utf-8")

    said, verdicts = run_notebook(top_n=[2], dimensions=[5000], repeats=1)

    assert any("no titles and no emphasis" in text for text in said)
    assert any("There are only 9 terms" in text for text in said)
    assert verdicts["PF: FCC is stable across dimensions"] == "not testable here"
    assert set(verdicts.filter(like="beats")) == {"inconclusive"}


@pytest.mark.parametrize(("name", "value"), [("repeats", 0), ("dimensions", [])])
def test_a_senseless_setting_is_named(name, value, tmp_path, run_notebook):
    write_pages(tmp_path / "pages", "both")
    with pytest.raises(InputError, match=f"{name} is empty or below 1"):
        run_notebook(**{name: value})
