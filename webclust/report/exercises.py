"""Checks that speak instead of stopping the run: of a student's answer, and of a notebook against the package."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from webclust.outputs import plain
from webclust.report.commentary import say

LONGEST_SHOWN = 120  # characters of an answer


def agree(what: str, ours: object, packages: object, tolerance: float = 1e-6) -> None:
    """Say whether the notebook's own code and the package give the same `what`."""
    if _same(ours, packages, tolerance):
        say(f"✓ The code above and the package agree on {what}.")
    else:
        say(f"✗ **The code above and the package differ on {what}.** That is to be expected if you have edited it.")


def check(what: str, answer: Callable[[], object], expected: object, hint: str = "", tolerance: float = 1e-3) -> None:
    """Say whether `answer()` gives the expected value. If not, show what it gave and the hint, but not the value."""
    fault = _fault(answer, expected, tolerance)
    if fault:
        say(f"✗ **Not yet:** {what} {fault}. {hint}")
    else:
        say(f"✓ **Right:** {what}.")


def require(what: str, answer: Callable[[], object], expected: object, hint: str = "", tolerance: float = 1e-3) -> None:
    """What `check` becomes when a notebook is marked: a wrong answer is an error."""
    fault = _fault(answer, expected, tolerance)
    if fault:
        raise AssertionError(f"{what} {fault}. {hint}")


def _fault(answer: Callable[[], object], expected: object, tolerance: float) -> str:
    """What is wrong with an answer, as the end of a sentence, or nothing. A stub gives None or `...`."""
    try:
        given = answer()
    except Exception as error:  # a student's mistake must not stop the notebook
        return f"raised {plain(type(error).__name__)}: {plain(error)}"
    if given is None or given is ...:
        return "has no answer"
    return "" if _same(given, expected, tolerance) else f"should not be {_brief(given)}"


def _same(first: Any, second: Any, tolerance: float) -> bool:
    """Whether two numbers, arrays, mappings or other values are equal, numbers to within the tolerance."""
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(_same(first[key], second[key], tolerance) for key in first)
    first = first.toarray() if sparse.issparse(first) else first
    second = second.toarray() if sparse.issparse(second) else second
    try:
        return np.shape(first) == np.shape(second) and np.allclose(first, second, rtol=0, atol=tolerance)
    except (TypeError, ValueError):  # not numbers, or rows of different lengths
        return np.array_equal(np.array(first, dtype=object), np.array(second, dtype=object))


def _brief(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return plain(text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}...")
