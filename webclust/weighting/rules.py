"""The sets and rules of FCC, EFCC and AddFCC.

All three are reconstructions. The 2005 paper names the variables and their labels, but prints neither break points nor
rules. Those below follow an unchecked recollection of Pérez García-Plaza, Fresno, Martínez and Zubiaga (2016); the
title, place and length sets and the output centres are this project's choices.
"""

from copy import deepcopy
from math import inf

import pandas as pd

from webclust.errors import InputError
from webclust.weighting.fuzzy import ANY, FuzzySystem, Trapezoid

_SETS: dict[str, dict[str, Trapezoid]] = {
    "title": {"Low": (0, 0, 0, 0.5), "High": (0, 0.5, 1, 1)},
    "frequency": {"Low": (0, 0, 0.2, 0.4), "Medium": (0.2, 0.4, 0.6, 0.8), "High": (0.6, 0.8, 1, 1)},
    "emphasis": {"Low": (0, 0, 0.05, 0.15), "Medium": (0.05, 0.15, 0.55, 0.75), "High": (0.55, 0.75, 1, 1)},
    "position": {"Standard": (0, 0, 0, 1), "Preferential": (0, 1, 1, 1)},
    # The auxiliary system's input: where one occurrence lies in its page.
    "place": {"Start": (0, 0, 0.2, 0.3), "Middle": (0.2, 0.3, 0.7, 0.8), "End": (0.7, 0.8, 1, 1)},
    "length": {"Long": (50, 400, inf, inf)},  # in terms; only fcc(by_length=True) reads it
}
_CENTRES = {"None": 0.1, "Low": 0.3, "Medium": 0.5, "High": 0.7, "Very": 0.9}

_RULES = {
    "fcc": """
        High  High    High/Very    Very         Very
        High  Medium  Medium/High  High         Very
        High  Low     Low/Medium   Medium/High  High/Very
        Low   High    Low/Medium   Medium/High  High/Very
        Low   Medium  None/Low     Low/Medium   High/Very
        Low   Low     None         Low/Medium   Medium/High""",
    "efcc": """
        any   High    Very
        any   Medium  Medium
        any   Low     None
        High  any     Low/Medium   Medium/High  Very
        Low   any     None/Low     Low/Medium   Medium/High""",
    "addfcc": """
        High  any     Very
        Low   any     None
        any   High    Very
        any   Medium  Medium
        any   Low     None
        any   any     None         Medium       Very
        any   any     None/Very""",
}


def fuzzy_system(rules: str = "fcc") -> FuzzySystem:
    """A fresh, editable system, from "fcc", "efcc", "addfcc" or a table of rules.

    A line holds the title, the frequency, and then the relevance: one for any emphasis, or three for Low, Medium and
    High emphasis. "A/B" is two rules: A if the position is Standard, and B if it is Preferential.
    """
    rows = []
    for line in filter(str.strip, _RULES.get(rules.lower(), rules).splitlines()):
        if len(words := line.split()) not in (3, 5) or any(word.count("/") > 1 for word in words):
            raise InputError(f"The rule {' '.join(words)!r} needs a title, a frequency, and one or three relevances.")
        for emphasis, cell in zip(_SETS["emphasis"] if len(words) == 5 else [ANY], words[2:], strict=True):
            positions = _SETS["position"] if "/" in cell else [ANY]
            rows += [[*words[:2], emphasis, *pair] for pair in zip(positions, cell.split("/"), strict=True)]
    table = pd.DataFrame(rows, columns=["title", "frequency", "emphasis", "position", "relevance"])
    return FuzzySystem(deepcopy(_SETS), table, dict(_CENTRES))
