"""How a sweep's runs group into settings."""

from collections.abc import Iterable

import pandas as pd

from webclust.report import plain
from webclust.runner.summary import Sweep


class Settings:
    """A setting is one value for each tuned parameter, on one body of data. It goes by the name of its first run.

    Scores on different data do not compare, so the corpus and its classes are not tuned. Nor is the seed, unless
    nothing else varies: runs that differ only in their seed are repetitions of one setting.

    Attributes
    ----------
    values : each run's value of each swept parameter, as text.
    data : the name of each run's data. It is empty if the notebook takes no corpus.
    varied : the parameters that have several values on the same data.
    tuned : those of them that make up a setting.
    telling : the parameters that tell runs apart.
    label : each run's setting in words, such as "k=2, trials=5".
    of_run, repetition : each run's setting, and how many runs of that setting come before it.
    """

    def __init__(self, sweep: Sweep) -> None:
        self.values = sweep.settings
        self._links = sweep.links
        self._corpus = sweep.corpus
        self.data = _data_names(sweep)
        self.has_several_corpora = self.data.nunique() > 1
        self.varied = [name for name in self.values if _varies_within(self.values[name], self.data)]
        self.tuned = [name for name in self.varied if name != "seed"]
        if not self.tuned and not self.has_several_corpora:
            self.tuned = self.varied
        self.telling = [name for name in self.values if name in ("corpus", "classes", *self.varied)]
        self.telling = self.telling or list(self.values)
        runs = self.values.index
        self.label = pd.Series([self.describe(run, self.tuned) for run in runs], runs)
        repetitions = runs.to_series().groupby([self.data, self.label])
        self.of_run = repetitions.transform("first")
        self.repetition = repetitions.cumcount()

    def describe(self, run: str, parameters: Iterable[str]) -> str:
        """A run's values of these parameters, such as "k=2, trials=5"."""
        return ", ".join(f"{name}={self.values.at[run, name]}" for name in parameters)

    def linked(self, run: str, text: str) -> str:
        """The text as Markdown, and as a link to the run's report if there can be one."""
        if run in self._links:
            return f'<a href="{self._links[run]}">{plain(text)}</a>'
        return plain(text)

    def around(self, setting: str, free: Iterable[str]) -> pd.Index:
        """The settings on the same data that differ from this one in the `free` parameters alone."""
        held = self.held_when(free)
        has_same_values = (self.values[held] == self.values.loc[setting, held]).all(axis=1)
        has_same_data = self.data == self.data[setting]
        return self.values.index[has_same_values & has_same_data & (self.repetition == 0)]

    def for_files(self) -> pd.DataFrame:
        """The columns that name a setting in a CSV file: its corpus, and the swept values but for a pooled seed."""
        names = [name for name in self.values if name != "seed" or name in self.tuned]
        columns = self.values[names].copy()
        if self._corpus:
            columns.insert(0, "corpus", self._corpus)
        return columns

    def held_when(self, free: Iterable[str]) -> list[str]:
        """The tuned parameters other than these."""
        free = list(free)
        return [name for name in self.tuned if name not in free]


def _data_names(sweep: Sweep) -> pd.Series:
    """Each run's corpus, followed by its classes if the sweep tried several choices of them."""
    values = sweep.settings
    names = values["corpus"] if "corpus" in values else pd.Series(sweep.corpus or "", values.index)
    if "classes" in values and _varies_within(values["classes"], names):
        classes = values["classes"].replace("null", "all classes")
        names = (names + " " + classes).str.strip()
    return names


def _varies_within(values: pd.Series, groups: pd.Series) -> bool:
    return values.groupby(groups).nunique().max() > 1
