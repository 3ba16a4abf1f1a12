"""Each statement of paper 1's published finding, against the committed table."""

from webclust.figures.weighting import LEAD
from webclust.report.replication import study

STUDY = study("01_term_weighting")


def test_the_rules_lose_as_described_and_win_under_the_default():
    assert len(STUDY.headline(LEAD).by_corpus) == 4
    assert STUDY.headline(LEAD).direction == "not held"
    assert STUDY.headline(LEAD, "CLUTO's defaults").direction == "held"
    assert STUDY.headline(LEAD).depends_on == ("CLUTO's defaults",)


def test_the_rules_are_level_with_the_sum():
    _, over_the_sum, _ = STUDY.headlines()
    assert "than a sum" in over_the_sum.claim
    assert over_the_sum.direction == "no meaningful difference"


def test_the_win_comes_from_one_experiment_and_survives_a_fair_bonus():
    assert STUDY.headline("FCC beats TF-IDF under PF", "CLUTO's defaults").direction == "held"
    assert STUDY.headline("FCC beats TF-IDF under Min-Max", "CLUTO's defaults").effect <= 0
    assert STUDY.headline("FCC with IDF beats TF-IDF").direction == "held"


def test_the_bonus_for_rare_words_explains_the_loss_and_the_win():
    assert STUDY.headline("CLUTO's IDF helps FCC").effect > -STUDY.headline(LEAD).effect
    assert STUDY.headline("CLUTO's IDF helps FCC").low > 0
    assert STUDY.headline("CLUTO's IDF harms TF-IDF").low > 0


def test_markup_counts_mainly_on_pages_found_by_a_search_and_through_their_titles():
    markup = STUDY.headline("Real markup beats scrambled markup").by_corpus
    elsewhere = markup.drop("chaos2017")
    assert markup.loc["chaos2017", "low"] > 2 * max(elsewhere["high"].max(), 0)
    assert elsewhere["effect"].min() < 0, "markup helps on some collections, and not on all"
    assert STUDY.headline("The title helps FCC", corpora=["chaos2017"]).direction == "held"
    assert STUDY.headline("Emphasis helps FCC", corpora=["chaos2017"]).direction != "held"


def test_the_finding_is_filled_in_and_explains_its_own_terms():
    finding = STUDY.finding()
    assert finding.startswith("**")
    assert not [word for word in ("nan ", "FCC", "IDF", "CLUTO", "{") if word in finding]
