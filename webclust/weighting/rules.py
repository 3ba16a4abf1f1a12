"""The sets and rules of FCC, EFCC and AddFCC.

All three are reconstructions. The 2005 paper names the variables and their labels, but prints neither break points nor
rules. Those below follow an unchecked recollection of Pérez García-Plaza, Fresno, Martínez and Zubiaga (2016); the
title sets, the place sets and the output centres are this project's choices.
"""

from copy import deepcopy

import pandas as pd

from webclust.errors import unknown_name
from webclust.weighting.fuzzy import FuzzySystem, Trapezoid

_SETS: dict[str, dict[str, Trapezoid]] = {
    "title": {"Low": (0, 0, 0, 0.5), "High": (0, 0.5, 1, 1)},
    "frequency": {"Low": (0, 0, 0.2, 0.4), "Medium": (0.2, 0.4, 0.6, 0.8), "High": (0.6, 0.8, 1, 1)},
    "emphasis": {"Low": (0, 0, 0.05, 0.15), "Medium": (0.05, 0.15, 0.55, 0.75), "High": (0.55, 0.75, 1, 1)},
    "position": {"Standard": (0, 0, 0, 1), "Preferential": (0, 1, 1, 1)},
    # The auxiliary system's input: where one occurrence lies in its page.
    "place": {"Start": (0, 0, 0.2, 0.3), "Middle": (0.2, 0.3, 0.7, 0.8), "End": (0.7, 0.8, 1, 1)},
}
_CENTRES = {"None": 0.1, "Low": 0.3, "Medium": 0.5, "High": 0.7, "Very": 0.9}

# Title, frequency, emphasis, position, relevance. "A/B" is two rules: A if the position is Standard, B if Preferential.
_RULES = {
    "fcc": """
        High  High    Low     any           High/Very
        High  High    Medium  any           Very
        High  High    High    any           Very
        High  Medium  Low     any           Medium/High
        High  Medium  Medium  any           High
        High  Medium  High    any           Very
        High  Low     Low     any           Low/Medium
        High  Low     Medium  any           Medium/High
        High  Low     High    any           High/Very
        Low   High    Low     any           Low/Medium
        Low   High    Medium  any           Medium/High
        Low   High    High    any           High/Very
        Low   Medium  Low     any           None/Low
        Low   Medium  Medium  any           Low/Medium
        Low   Medium  High    any           High/Very
        Low   Low     Low     any           None
        Low   Low     Medium  any           Low/Medium
        Low   Low     High    any           Medium/High
    """,
    "efcc": """
        any   High    any     any           Very
        any   Medium  any     any           Medium
        any   Low     any     any           None
        High  any     Low     any           Low/Medium
        High  any     Medium  any           Medium/High
        High  any     High    any           Very
        Low   any     Low     any           None/Low
        Low   any     Medium  any           Low/Medium
        Low   any     High    any           Medium/High
    """,
    "addfcc": """
        High  any     any     any           Very
        Low   any     any     any           None
        any   High    any     any           Very
        any   Medium  any     any           Medium
        any   Low     any     any           None
        any   any     High    any           Very
        any   any     Medium  any           Medium
        any   any     Low     any           None
        any   any     any     Preferential  Very
        any   any     any     Standard      None
    """,
}


def fuzzy_system(name: str = "fcc") -> FuzzySystem:
    """A fresh, editable copy of "fcc", "efcc" or "addfcc"."""
    if name.lower() not in _RULES:
        raise unknown_name("rule base", name, _RULES)
    rules = []
    for line in _RULES[name.lower()].strip().splitlines():
        *markup, position, relevance = line.split()
        positions = ["Standard", "Preferential"] if "/" in relevance else [position]
        rules += [[*markup, *pair] for pair in zip(positions, relevance.split("/"), strict=True)]
    table = pd.DataFrame(rules, columns=["title", "frequency", "emphasis", "position", "relevance"])
    return FuzzySystem(deepcopy(_SETS), table, dict(_CENTRES))
