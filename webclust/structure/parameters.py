"""Checking an estimator's parameters against a table of what each may be."""

from collections.abc import Mapping
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

from webclust.errors import InputError, unknown_name


class Between(NamedTuple):
    """A number from `low` to `high`; a whole number if `low` is an int."""

    low: float
    high: float = inf
    optional: bool = False


def check_parameters(estimator: object, legal: Mapping[str, Any]) -> None:
    """Refuse a parameter that is not among its choices or not in its range."""
    for name, allowed in legal.items():
        value = getattr(estimator, name)
        if not isinstance(allowed, Between):
            if value not in allowed:
                raise unknown_name(name, value, map(str, allowed))
        elif value is not None or not allowed.optional:
            whole = isinstance(allowed.low, int)
            if not isinstance(value, Integral if whole else Real) or not allowed.low <= float(value) <= allowed.high:
                span = (
                    f"from {allowed.low:g} to {allowed.high:g}" if allowed.high < inf else f"of {allowed.low} or more"
                )
                raise InputError(f"{name} must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
