"""The few sentences that a summary opens with."""

from math import isnan

import pandas as pd

from webclust.report import counted, listing, plain
from webclust.report.sweeps import ANY_VALUE, DIGITS, as_texts
from webclust.sweep_summary.comparison import Comparison
from webclust.sweep_summary.formats import number, some
from webclust.sweep_summary.verdicts import flips, verdicts_by_claim

# What is said of the rivals with each verdict, bad news first.
STANDINGS = {
    "worse": "**worse** than",
    "better": "better than",
    "level": "level with",
    "cannot tell": "not clearly apart from",
}
MOST_VALUES_NAMED = 4


def summarise(comparison: Comparison) -> str:
    """Markdown: what was swept and scored, the subject's best setting and its rivals, and how many verdicts flip."""
    paragraphs = [f"{_what_was_swept(comparison)} {_what_is_scored(comparison)}"]
    for corpus, best in comparison.best.items():
        finding = _best_setting(comparison, corpus) if comparison.settings.tuned else _only_score(comparison, best)
        finding += _standing(comparison, best)
        paragraphs.append(f"- *{plain(corpus)}*: {finding}" if comparison.settings.has_several_corpora else finding)
    if any(comparison.has_best(corpus) for corpus in comparison.best):
        is_all_luck = comparison.settings.tuned == ["seed"]
        luck = "only the seed differs, so it won by luck alone" if is_all_luck else "it won partly by luck"
        paragraphs.append(f"The best of many is optimistic: {luck}. Expect it to score a little worse on fresh data.")
    verdicts = verdicts_by_claim(comparison.sweep)
    if verdicts:
        claims = {claim for claim, _ in verdicts}
        flipping = {claim for (claim, _), rows in verdicts.items() if flips(rows)}
        paragraphs.append(f"Claims whose verdict changes from run to run: {len(flipping)} of {len(claims)}.")
    return "\n\n".join(paragraphs)


def _what_was_swept(comparison: Comparison) -> str:
    sweep = comparison.sweep
    corpus = f" on the corpus **{plain(sweep.corpus)}**" if sweep.corpus else ""
    n_runs = len(sweep.settings)
    n_finished = n_runs - len(sweep.failures)
    what = f"This is {plain(sweep.notebook)}{corpus}, swept over {listing(comparison.settings.telling)}."
    return f"{what} Runs that finished: {n_finished:,} of {n_runs:,}."


def _what_is_scored(comparison: Comparison) -> str:
    if not comparison.best:
        return "No run gave a score to read, so **nothing was compared**."
    read_at = pd.DataFrame(list(comparison.selection.where.values()), dtype=object).assign(**comparison.main.fixed)
    places = []
    for factor, values in read_at.items():
        texts = [text for text in as_texts(values).unique() if text not in ("", ANY_VALUE)]
        if texts:
            places.append(f"{factor} = {' or '.join(texts[:MOST_VALUES_NAMED])}")
    where = f", where {listing(places)}" if places else ""
    direction = "Higher" if comparison.sign > 0 else "Lower"
    score = f"the **{plain(comparison.metric)}** of **{plain(comparison.subject)}**"
    return f"The score is {score}{where}. {direction} is better."


def _best_setting(comparison: Comparison, corpus: str) -> str:
    """The subject's best setting on one corpus, its lead, and the settings that cannot be told from it."""
    settings = comparison.settings
    best, *others = comparison.ranking[corpus]
    name = settings.linked(best, settings.label[best])
    score = _score(comparison, best)
    if not others:
        return f"Only {name} has a score ({score}), so **nothing was compared**."
    if not comparison.has_best(corpus):
        verdict = f"**No setting is best**: all {len(others) + 1:,} that have a score give {score}."
        return verdict + _those_that_move(comparison, corpus)
    leads = (comparison.merit[best] - comparison.merit[others]).round(DIGITS)
    text = f"The best setting is **{name}**, with {score}. It has a lead of {number(leads.min())} over the next"
    text += f" and of {number(leads.max())} over the worst." if len(others) > 1 else "."
    if isnan(comparison.main.half_widths.at[best, comparison.subject]):
        return f"{text} It has too few samples for an interval, so no other setting can be told from it."
    level = [settings.linked(other, settings.label[other]) for other in comparison.level_with_best(corpus)]
    if level:
        return f"{text} {counted(len(level), 'setting')} cannot be told from it: {some(level)}."
    return f"{text} Every other setting is clearly worse."


def _those_that_move(comparison: Comparison, corpus: str) -> str:
    """Where the parameters leave the subject alone, they were probably swept for the sake of another method."""
    means = comparison.main.means.loc[comparison.ranking[corpus]]
    spread = (means.max() - means.min()).round(DIGITS)
    moving = spread.index[spread > 0]
    if moving.empty:
        return ""
    return f" The parameters do move {some(map(plain, moving))}. Set `subject` to read the sweep from another's side."


def _only_score(comparison: Comparison, setting: str) -> str:
    """The subject's score where nothing was tuned, and the best of the other methods'."""
    text = f"{plain(comparison.subject)} scores **{_score(comparison, setting)}**."
    others = comparison.main.means.loc[setting].drop(comparison.subject).dropna()
    if others.empty:
        return text
    strongest = (comparison.sign * others).idxmax()
    return f"{text} The best of the others is {plain(strongest)}, with {number(others[strongest])}."


def _standing(comparison: Comparison, setting: str) -> str:
    """A sentence on which rivals the subject beats at this setting, and which beat it."""
    verdicts = comparison.against_rivals(setting)["verdict"]
    clauses = []
    for verdict, standing in STANDINGS.items():
        rivals = verdicts.index[verdicts == verdict]
        if len(rivals):
            clauses.append(f"{standing} {listing(rivals)}")
    if not clauses:
        return ""
    at_setting = " at that setting" if comparison.settings.tuned else ""
    return f" Sample by sample{at_setting}, the score of {plain(comparison.subject)} is {'; '.join(clauses)}."


def _score(comparison: Comparison, setting: str) -> str:
    scores = comparison.main
    return number(scores.means.at[setting, comparison.subject], scores.half_widths.at[setting, comparison.subject])
