import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from tests.site import pages
from webclust import InputError, cluster
from webclust.topics.crosstab import cross


def totals(values):
    return cross(np.zeros(len(values), int), {0: "all"}, pd.Series(values, name="when")).sum().to_dict()


def test_by_counts_values_sums_numbers_and_plots():
    site = pages().assign(author=["Ann", "Bo", ""] * 24, stars=[5, 1] * 36)
    result = cluster(site, 3)
    assert result.by("Author").to_dict("list") == {"Ann": [8] * 3, "Bo": [8] * 3, "(none)": [8] * 3}
    assert list(result.by("stars")) == ["1", "5"]
    assert result.by("traffic")["sum"].tolist() == site["traffic"].groupby(result.labels).sum().tolist()
    for column in ("author", "traffic"):
        with plt.rc_context():
            result.by(column, plot=True)
        assert [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()] == list(result.names.values())
        plt.close()
    with pytest.raises(InputError, match="Did you mean 'author'"):
        result.by("autor")


def test_dates_are_drawn_as_a_labelled_line_for_each_topics_share():
    months = ["2020-01-05"] * 30 + ["2020-06-05"] * 30 + ["2021-01-05"] * 11 + [None]
    result = cluster(pages().assign(date=months), 3)
    with plt.rc_context():
        result.by("date", plot=True)
    (axes,) = plt.gcf().axes
    plt.close()
    lines = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert [lines[result.names[number]] for number in result.labels[::24]] == [[0.8, 0, 0], [0.2, 0.6, 0], [0, 0.4, 1]]
    assert {text.get_text() for text in axes.texts} == set(result.names.values())


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT23:%M:%S.%f-05:00", "%Y-%m-%d %H:%M:%SZ", "%Y-%m", "%Y/%m/%d", "%Y年%m月%d日"),
        *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M", "%d.%m.%y"),
        *("%d-%b-%y", "%d/%b/%y %I:%M %p", "%B %d, %Y", "%a, %d %b %Y %H:%M:%S +0200", "%a %b %d %H:%M:%S +0000 %Y"),
    ],
)
def test_dates_are_grouped_by_period_however_they_are_written(form):
    days = pd.date_range("2023-01-01", periods=72, freq="7D")
    assert totals(days.strftime(form)) == days.strftime("%Y-%m").value_counts().to_dict()


@pytest.mark.parametrize("values", [["1.13.10", "1.12.10", "2.1.11"], ["10.13.10", "10.14.11"], ["May", "March"]])
def test_versions_and_words_are_not_dates(values):
    assert totals(values * 2) == dict.fromkeys(values, 2)


@pytest.mark.parametrize("values", [["01/02/2024", "03/04/2024"], ["13/02/2024", "02/13/2024"]])
def test_dates_that_could_be_read_two_ways_are_refused(values):
    with pytest.raises(InputError, match="day first or month first"):
        totals(values)
