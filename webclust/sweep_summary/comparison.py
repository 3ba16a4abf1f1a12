"""The numbers of a summary: every method's score at every setting, the subject's best setting, and its rivals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from webclust.evaluation.intervals import Estimate, estimate
from webclust.report.rivals import in_pairs, rival_table
from webclust.report.sweeps import DIGITS, PAIR, every_measure, like_with_like
from webclust.sweep_summary.selection import Selection
from webclust.sweep_summary.settings import Settings


@dataclass(frozen=True)
class Scores:
    """One metric's scores. Each table has a column for each method.

    Attributes
    ----------
    samples : a row for each setting, pair and sample. The pair is empty unless the samples are disjoint halves.
    means, half_widths : a row for each setting: the mean over its samples, and half the width of its 95% interval.
    run_means : a row for each run.
    fixed : the factors that still varied for the subject, each with the value at which it was read.
    """

    samples: pd.DataFrame
    means: pd.DataFrame
    half_widths: pd.DataFrame
    run_means: pd.DataFrame
    fixed: dict[str, str]


class Comparison:
    """A sweep, read from the side of one method, its `subject`.

    Attributes
    ----------
    scores : the `Scores` of each chosen metric. `main` is those of the first, `metric`.
    merit : the subject's mean at each setting where it has one, with the sign that makes more better.
    ranking : for each corpus, those settings from the best to the worst.
    best : for each corpus, the first of them.
    """

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.sweep = selection.sweep
        self.subject = selection.subject
        self.metric = selection.metrics[0]
        self.sign = selection.sign(self.metric)
        self.settings = Settings(self.sweep)
        self.scores = {metric: self._scores(metric) for metric in selection.metrics}
        self.main = self.scores[self.metric]
        self.merit = self.sign * self.main.means.get(self.subject, pd.Series(dtype=float)).dropna()
        self.ranking = {
            corpus: list(merits.sort_values(ascending=False, kind="stable").index)
            for corpus, merits in self.merit.groupby(self.settings.data, sort=False)
        }
        self.best = {corpus: settings[0] for corpus, settings in self.ranking.items()}

    def against_rivals(self, setting: str) -> pd.DataFrame:
        """The subject's paired difference from each other method that has a score at this setting, with a verdict."""
        samples = self.main.samples.loc[setting].dropna(subset=self.subject).dropna(axis=1, how="all")
        if "" in samples.index.get_level_values(PAIR):  # these are not pairs of halves
            samples = samples.reset_index(drop=True)
        return rival_table(samples, self.subject, share=self.selection.share, lower_is_better=self.sign < 0)

    def level_with_best(self, corpus: str) -> list[str]:
        """The settings that the best one does not clearly beat.

        Their scores are subtracted from the best one's, sample by sample. The intervals of those differences are
        widened to hold together (Bonferroni), and a setting is level if its interval reaches zero.
        """
        best, *others = self.ranking[corpus]
        merits = self.sign * self.main.samples[self.subject].unstack("setting")
        pairs = merits.index.get_level_values(PAIR).to_numpy()
        level = []
        for other in others:
            leads = merits[best].to_numpy() - merits[other].to_numpy()
            low, _ = self._estimate(leads, pairs).bounds(family=len(others))
            if not round(low, DIGITS) > 0:  # NaN too: without an interval, nothing is told apart
                level.append(other)
        return level

    def has_best(self, corpus: str) -> bool:
        """Whether the subject does better at one setting than at another."""
        best_first = self.ranking[corpus]
        return round(self.merit[best_first[0]] - self.merit[best_first[-1]], DIGITS) > 0

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Each run's mean in the main metric, with a column for each method at each value of its factors."""
        return every_measure(self.selection.results, self.metric)

    def _scores(self, metric: str) -> Scores:
        by_run, fixed = like_with_like(self.selection.results, metric, self.subject, self.selection.where)
        samples = by_run.set_axis(self._pooled(by_run.index))
        in_grid_order = self.settings.values.index.intersection(samples.index.unique("setting"), sort=False)
        means = samples.groupby("setting").mean().reindex(in_grid_order)
        half_widths = self._half_widths(samples).reindex(in_grid_order)
        return Scores(samples, means, half_widths, by_run.groupby("run").mean(), fixed)

    def _pooled(self, index: pd.Index) -> pd.MultiIndex:
        """Rows by setting in place of run. The samples and pairs of each repetition get names of their own."""
        rows = index.to_frame(index=False).astype(str)
        repetition = rows["run"].map(self.settings.repetition).astype(str) + "/"
        pooled = {
            "setting": rows["run"].map(self.settings.of_run),
            PAIR: (repetition + rows[PAIR]).where(rows[PAIR] != "", ""),
            "sample": repetition + rows["sample"],
        }
        return pd.MultiIndex.from_frame(pd.DataFrame(pooled))

    def _half_widths(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Half the width of the 95% interval of each method's mean, at each setting."""
        scores = samples.to_numpy(float)
        pairs = samples.index.get_level_values(PAIR).to_numpy()
        half_widths = {}
        for setting, rows in samples.groupby("setting").indices.items():
            intervals = [self._estimate(of_method, pairs[rows]).bounds() for of_method in scores[rows].T]
            half_widths[setting] = [(high - low) / 2 for low, high in intervals]
        return pd.DataFrame.from_dict(half_widths, orient="index", columns=samples.columns)

    def _estimate(self, values: np.ndarray, pairs: np.ndarray) -> Estimate:
        """The mean of one value a sample. Its error comes from the pairs if every sample is half of one."""
        is_known = ~np.isnan(values)
        values = values[is_known]
        pairs = pairs[is_known]
        if "" in pairs:
            return estimate(values, share=self.selection.share)
        return estimate(in_pairs(pd.Series(values, pd.Index(pairs, name=PAIR))))
