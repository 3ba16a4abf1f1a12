"""Each statement of paper 3's published finding, against the committed table."""

from webclust.figures.phrases import PURER
from webclust.report.replication import study

STUDY = study("03_suffix_tree")
UNCHAINED = "Merging by Chameleon (STCC) avoids chaining: no folder swallows half of the results"
KINDEST = "phrases in 3+ results, parts of 10"


def test_phrases_sort_results_on_every_collection():
    assert list(STUDY.headline("The folders are purer than chance").by_corpus["verdict"]) == ["held"] * 3


def test_chameleon_is_hardly_purer_and_the_papers_figure_is_ruled_out():
    purer = STUDY.headline(PURER)
    assert (purer.direction, purer.paper, purer.size) == ("no meaningful difference", 0.1, "not held")
    assert len(purer.by_corpus) == 3
    assert STUDY.headline("Precision is higher for STC than for random groups").direction == "held", "a test with teeth"


def test_the_kindest_reading_is_the_one_that_is_quoted():
    for claim in (PURER, "STCC is more precise than STC at thresholds"):
        readings = STUDY.rows.query("claim == @claim").dropna(subset="effect")["reading"].unique()
        effects = {reading: STUDY.headline(claim, reading).effect for reading in readings}
        assert max(effects, key=effects.get) == KINDEST
        assert len(STUDY.headline(claim, KINDEST).by_corpus) == 2


def test_the_classic_rule_stands_at_a_cliff():
    assert STUDY.headline("Chaining is avoided at a threshold of 0.5").direction == "held"
    assert STUDY.headline("Chaining is avoided at a threshold of 0.45").direction == "not held"


def test_chameleon_holds_off_the_giant_folder_but_not_for_good():
    assert STUDY.headline(UNCHAINED).direction == "held"
    assert STUDY.headline(UNCHAINED).low > STUDY.headline("Chaining is avoided by STC").high + 0.1
    assert STUDY.headline(UNCHAINED, "merged to the end").direction == "not held"


def test_plain_averaging_is_as_pure_and_delays_the_giant_folder_longer():
    averaged = STUDY.headline("Chaining is avoided by average link", "merged to the end")
    assert averaged.low > STUDY.headline(UNCHAINED, "merged to the end").high
    assert STUDY.headline("Chaining is avoided by average link").effect >= STUDY.headline(UNCHAINED).effect
    for first, second in [("STCC", "average link"), ("average link", "STC")]:
        found = STUDY.headline(f"Precision is higher for {first} than for {second}")
        assert found.direction == "no meaningful difference"


def test_the_finding_is_filled_in_and_explains_its_own_terms():
    finding = STUDY.finding()
    assert finding.startswith("**")
    assert not [word for word in ("nan", "STC", "Chameleon", "{") if word in finding]
