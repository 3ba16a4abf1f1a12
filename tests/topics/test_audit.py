import matplotlib.pyplot as plt
import pandas as pd
import pytest

from tests.site import MENU, pages
from webclust import InputError, cluster


@pytest.fixture(scope="module")
def table():
    site = pages(each=40)
    site.loc[[3, 50], "url"] = ["https://example.org/blog/part2/a.html", "https://example.org/blog/part0/b.html"]
    site.loc[7, "url"] = "https://shop.example.org/c.html"
    copies = site[10:15].assign(id=lambda t: "copy-" + t["id"], text=lambda t: t["text"].str[:-30] + " Printed today")
    errors = [
        {"id": f"gone{n}", "title": "Oops", "text": f"{MENU}\nSorry, this page could not be found."} for n in range(30)
    ]
    empty = [{"id": f"empty{n}", "title": "Example Site", "text": MENU} for n in range(3)]
    strays = pages([6], 10).assign(id=lambda t: "stray-" + t["id"], url="")
    everything = pd.concat([site, copies, pd.DataFrame(errors + empty), strays], ignore_index=True)
    return cluster(everything.assign(fit="mine")).audit().set_index("id", drop=False)


def test_the_columns_are_ours_and_then_the_users(table):
    assert list(table)[:6] == ["id", "cluster", "label", "title", "url", "level_0"]
    assert list(table)[-3:] == ["traffic", "date", "fit (yours)"]
    assert not table["title"].str.contains(r"\|").any()


def test_copies_point_to_their_originals_and_a_template_makes_none(table):
    found = table.loc[~table["error_page"], "duplicate_of"].dropna()
    assert found.to_dict() == {f"copy-s0-0-{n}": f"s0-0-{n}" for n in range(10, 15)}


def test_misfiled_pages_are_found_by_their_addresses(table):
    assert table.loc[table["misfiled"], "belongs_in"].to_dict() == {"s0-0-3": "part0", "s1-0-10": "part1"}


def test_strays_are_off_topic_together_and_error_pages_are_in_no_cluster(table):
    assert table["off_topic"].equals(table["id"].str.match("stray|gone|empty").astype(bool))
    assert table["error_page"].equals(table["id"].str.match("gone|empty").astype(bool))
    assert set(table.loc[table["error_page"], "cluster"]) == {-1}


def test_sections_that_are_not_topics_misfile_nothing():
    assert not cluster(pages().assign(section=[f"year {n % 7}" for n in range(72)])).audit()["misfiled"].any()


def test_by_counts_values_sums_numbers_and_plots():
    site = pages().assign(author=["Ann", "Bo", ""] * 24, status=[200, 404] * 36)
    result = cluster(site, 3)
    assert result.by("Author").to_dict("list") == {"Ann": [8] * 3, "Bo": [8] * 3, "(none)": [8] * 3}
    assert list(result.by("status")) == ["200", "404"]
    assert result.by("traffic")["sum"].tolist() == site["traffic"].groupby(result.labels).sum().tolist()
    with plt.rc_context():
        result.by("date", plot=True)
    assert [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()] == list(result.names.values())
    plt.close()
    with pytest.raises(InputError, match="Did you mean 'author'"):
        result.by("autor")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%a, %d %b %Y %H:%M:%S +0200", "%B %d, %Y"]
)
def test_dates_are_grouped_by_period_however_they_are_written(form):
    days = pd.date_range("2023-01-01", periods=72, freq="7D")
    counts = cluster(pages().assign(date=days.strftime(form)), 3).by("date").sum()
    assert counts.to_dict() == days.strftime("%Y-%m").value_counts().to_dict()


def test_dates_that_could_be_read_two_ways_are_refused():
    with pytest.raises(InputError, match="day first or month first"):
        cluster(pages().assign(date=["01/02/2024", "03/04/2024"] * 36)).by("date")
