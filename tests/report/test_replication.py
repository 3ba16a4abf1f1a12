import pandas as pd
import pytest

from tools.publish_verdicts import ROOT, corpora_of, merged, readme_findings, replication_page
from webclust.errors import InputError
from webclust.evaluation import claims_frame, headline, judge, with_overall
from webclust.report.replication import PUBLISHED, replication_table, sentence, study
from webclust.runner.library import PAPERS

WINS, LOSES = [0.10, 0.11, 0.12], [-0.10, -0.11, -0.12]


def run(corpus, words, letters):
    claims = [
        judge("A beats B", words, "gain in F, over halves", family=1, reading="words", main=True, paper=0.3),
        judge("A beats B", letters, "gain in F, over halves", family=1, reading="letters"),
        judge("An aside", WINS, ""),
    ]
    return claims_frame(with_overall(claims)).assign(corpus=corpus)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "09_toy").mkdir()
    runs = [run("cats", WINS, LOSES), run("dogs", WINS, LOSES), run("eels", [], [])]
    pd.concat(runs).to_csv(tmp_path / "09_toy" / "claims.csv")
    return replication_table(tmp_path)


def test_the_sentence_follows_the_primary_claims_of_a_folder_of_sweeps(table, tmp_path):
    assert sentence(table) == (
        "“A beats B”: **held**. The effect is +0.110 (+0.099 to +0.121), over 2 collections. "
        "The paper's figure, as we read it, is +0.3: **not held**. "
        "The verdict differs under “letters”."
    )
    with pytest.raises(InputError, match="holds no sweeps"):
        replication_table(tmp_path / "nothing")


def test_a_replication_folder_of_the_last_release_opens(tmp_path):
    (tmp_path / "09_toy").mkdir()
    (tmp_path / "09_toy" / "claims.csv").write_text(
        "run,corpus,claim,verdict,effect,low,high,basis,primary,reading,threshold\n"
        "r,cats,A beats B,held,0.1,0.05,0.15,gain,True,words,0.0\n"
        "r,cats,A beats B,inconclusive,0.0,-0.1,0.1,gain,True,letters,0.0\n"
        "r,cats,A beats B,depends on the reading,,,,both,True,all readings,0.0\n"
    )
    found = headline(replication_table(tmp_path))
    assert (found.reading, found.direction, round(found.low, 3)) == ("words", "held", 0.05)


def test_a_corpus_that_did_not_run_keeps_its_published_rows(table, capsys):
    fresh = table[table["corpus"] == "dogs"].assign(verdict="inconclusive")
    both = merged(table, fresh, ["cats", "dogs"])
    assert both.groupby("corpus")["verdict"].first().tolist() == ["held", "inconclusive"]
    assert "no finished run on cats" in capsys.readouterr().out


@pytest.mark.parametrize("notebook", PAPERS)
def test_a_published_study_covers_its_grid_and_has_a_written_finding(notebook):
    published = study(notebook)
    assert set(published.corpora) == set(corpora_of(notebook))
    assert not published.rows.duplicated(["corpus", "claim", "reading"]).any()
    assert set(published.rows.query("primary")["family"]) == {len(published.headlines())}
    assert (PUBLISHED / f"{notebook}.md").is_file()
    assert published.finding().startswith("**")
    assert "nan" not in published.finding().split()


def test_the_docs_quote_the_published_tables():
    assert (ROOT / "docs" / "replication.md").read_text(encoding="utf-8") == replication_page()
    assert readme_findings() in (ROOT / "README.md").read_text(encoding="utf-8")
