import html

import pandas as pd
import pytest
import yaml

from tools.publish_verdicts import ROOT, merged, page
from webclust.errors import InputError
from webclust.evaluation import claims_frame, judge, with_overall
from webclust.report.replication import in_short, paper_sentence, replication_table, sentence

WINS, LOSES = [0.10, 0.11, 0.12], [-0.10, -0.11, -0.12]


@pytest.fixture
def table(tmp_path):
    def run(corpus, *effects):
        readings = zip(["words, small", "letters, small"], effects, strict=True)
        claims = [
            judge("A beats B", gains, "gain in F, over halves", family=1, reading=name) for name, gains in readings
        ]
        return claims_frame(with_overall([*claims, judge("An aside", WINS, "")])).assign(corpus=corpus)

    (tmp_path / "07_toy").mkdir()
    runs = [run("cats", WINS, WINS), run("dogs", WINS, LOSES), run("eels", [], [])]
    pd.concat(runs).to_csv(tmp_path / "07_toy" / "claims.csv")
    return replication_table(tmp_path)


def test_the_sentence_follows_the_primary_claims_of_a_folder_of_sweeps(table, tmp_path):
    assert sentence(table) == (
        "“A beats B” **held** on cats, and **depended on the reading** on dogs. "
        "The effect (gain in F) runs from -0.110 to 0.110. "
        "Where readings differ, it held only with “words”, and failed only with “letters”."
    )
    assert in_short(table) == "its main claim mostly holds, sometimes fails"
    with pytest.raises(InputError, match="holds no sweeps"):
        replication_table(tmp_path / "nothing")


def test_a_corpus_that_did_not_run_keeps_its_published_rows(table, capsys):
    both = merged(table, table[table["corpus"] == "dogs"].assign(verdict="inconclusive"))
    assert both.groupby("corpus")["verdict"].first().tolist() == ["held", "inconclusive", "not testable here"]
    assert "no finished run on cats" in capsys.readouterr().out


def test_the_published_table_covers_the_grids_and_the_docs_quote_it():
    table = replication_table()
    assert (ROOT / "docs" / "replication.md").read_text(encoding="utf-8") == page(table)
    for grid in ROOT.glob("params/replication/*.yaml"):
        blocks, rows = yaml.safe_load(grid.read_bytes())["grid"], table[table["notebook"] == grid.stem]
        blocks = blocks if isinstance(blocks, list) else [blocks]
        assert set(rows["corpus"]) == {corpus for block in blocks for corpus in block["corpus"]}
        assert html.unescape(paper_sentence(rows)) in (ROOT / "README.md").read_text(encoding="utf-8")
