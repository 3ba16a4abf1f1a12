"""Telling a column of dates from any other, and sorting its dates into periods."""

import re

import pandas as pd

from webclust.errors import InputError

MOST_PERIODS = 36
DATED_SHARE = 0.8  # a column is one of dates if more than this share of its different values are
_SAMPLE = 200  # values, which are enough to rule out a column of prose
_PERIODS = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}

_TIME = re.compile(
    r"[T, ]+(?:at )?\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[AaPp][Mm])?(?: ?[A-Z]{1,5})?(?: ?[+-]\d\d:?\d*)?"
)
_WEEKDAY = re.compile(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? ")
_MONTH = re.compile(r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*", re.IGNORECASE)
_VERSION = re.compile(r"(?!\d\d\.\d\d\.)\d+\.\d+\.\d\d?")  # a dotted date with a short year is padded: 01.02.10

_PLAIN_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y-%m", "%Y/%m", "%Y年%m月%d日", "%d.%m.%Y", "%d.%m.%y")
_NAMED_FORMS = ("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%b %Y")
_DAY_FIRST_FORMS = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST_FORMS = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y")


def are_dates(values: pd.Series) -> bool:
    """Whether a column holds dates, such as 2018-07-31, 31/07/2018 or 31-Jul-18."""
    sample = values.dropna().astype(str).drop_duplicates().head(_SAMPLE).map(_day_as_written)
    every_form = (*_PLAIN_FORMS, *_NAMED_FORMS, *_DAY_FIRST_FORMS, *_MONTH_FIRST_FORMS)
    return _parsed(sample, every_form).notna().mean() > DATED_SHARE


def to_periods(values: pd.Series) -> tuple[pd.Series, list[str], str]:
    """Each date's period, all the periods from the first to the last, and what kind of period they are.

    That is the day, week, month, quarter or year, whichever first gives few enough.
    """
    dates = _to_dates(values)
    for unit, kind in _PERIODS.items():  # noqa: B007 (the last one tried is the answer)
        n_periods = dates.max().to_period(unit).ordinal - dates.min().to_period(unit).ordinal + 1
        if n_periods <= MOST_PERIODS:
            break
    span = pd.period_range(dates.min(), dates.max(), freq=unit)
    periods = dates.dt.to_period(unit).map(dict(zip(span, span.astype(str), strict=True)))
    return periods.astype("string"), list(span.astype(str)), kind


def _to_dates(values: pd.Series) -> pd.Series:
    """A column's dates. The day comes first in all of them or in none, and the column must show which."""
    days = values.dropna().astype(str).map(_day_as_written)
    distinct = days.drop_duplicates()
    day_first = _parsed(distinct, (*_PLAIN_FORMS, *_NAMED_FORMS, *_DAY_FIRST_FORMS))
    month_first = _parsed(distinct, (*_PLAIN_FORMS, *_NAMED_FORMS, *_MONTH_FIRST_FORMS))
    needs_day_first = (day_first.notna() & month_first.isna()).any()
    needs_month_first = (month_first.notna() & day_first.isna()).any()
    if needs_day_first == needs_month_first and not day_first.equals(month_first):
        raise InputError(f"The dates in {values.name!r} could be day first or month first. Write them as 2024-12-31.")
    dates = month_first if needs_month_first else day_first
    return days.map(dates.set_axis(distinct)).reindex(values.index)


def _day_as_written(text: str) -> str:
    """The date without its time, zone and weekday. With a month's name, its parts are spaced: 31 Jul 18."""
    day = _WEEKDAY.sub("", _TIME.sub("", text.strip()[:60]))
    if _VERSION.fullmatch(day):
        return ""
    if _MONTH.search(day):
        return " ".join(re.findall(r"\d+|[A-Za-z]{3,}", _MONTH.sub(r"\1", day)))  # which also drops the "st" of "31st"
    return day


def _parsed(days: pd.Series, forms: tuple[str, ...]) -> pd.Series:
    """Each text's date by the first of these forms that fits it."""
    dates = pd.Series(pd.NaT, index=days.index, dtype="datetime64[us]")
    for form in forms:
        if dates.notna().all():
            break
        dates = dates.fillna(pd.to_datetime(days, format=form, errors="coerce"))
    return dates
