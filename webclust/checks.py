"""Checking parameters against a table of what each may be: a tuple of choices, or a range of numbers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from webclust.errors import InputError, unknown_name


@dataclass(frozen=True)
class Between:
    """A number from `low` to `high`; a whole number if `low` is an int. `above` rules out `low` itself."""

    low: float
    high: float = inf
    optional: bool = False
    above: bool = False

    def __contains__(self, value: Any) -> bool:
        if value is None:
            return self.optional
        kind: type = Integral if isinstance(self.low, int) else Real
        if not isinstance(value, kind):
            return False
        number: Any = value
        is_high_enough = number > self.low if self.above else number >= self.low
        return bool(is_high_enough and number <= self.high)

    def __str__(self) -> str:
        kind = "a whole number" if isinstance(self.low, int) else "a number"
        low = f"{self.low:,.12g}"
        high = f"{self.high:,.12g}"
        if self.high == inf:
            return f"{kind} above {low}" if self.above else f"{kind} of at least {low}"
        return f"{kind} above {low} and at most {high}" if self.above else f"{kind} from {low} to {high}"


Legal = Mapping[str, Between | Collection[Any]]


def check_value(name: str, value: object, allowed: Between | Collection[Any]) -> None:
    """Refuse a value that is not in its range or not among its choices."""
    if value in allowed:
        return
    if isinstance(allowed, Between):
        raise InputError(f"{name} must be {allowed}, not {value!r}.")
    raise unknown_name(name, value, map(str, allowed))


def check_parameters(estimator: object, legal: Legal) -> None:
    """Check each of an estimator's parameters that the table names."""
    for name, allowed in legal.items():
        check_value(name, getattr(estimator, name), allowed)


def check_enough_rows(n_clusters: int | None, n_rows: int) -> None:
    """Refuse more clusters than rows, in the words that scikit-learn's estimator checks look for."""
    if n_clusters and n_clusters > n_rows:
        raise InputError(f"Cannot make n_clusters={n_clusters} clusters from n_samples={n_rows} rows. Ask for fewer.")
