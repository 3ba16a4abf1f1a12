"""A fuzzy rule system with trapezoid sets and centre-of-mass inference, and the rules of FCC, EFCC and AddFCC.

All three are reconstructions. The 2005 paper names the variables and their labels, but prints neither break points nor
rules. Those below follow an unchecked recollection of Pérez García-Plaza, Fresno, Martínez and Zubiaga (2016); the
title, place and length sets and the output centres are this project's choices.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from math import inf

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from webclust.errors import InputError, unknown_name

ANY = "any"
Trapezoid = tuple[float, float, float, float]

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


@dataclass
class FuzzySystem:
    """Sets, rules and output centres, all plain data that can be edited in place.

    `sets[variable][label]` is a trapezoid (a, b, c, d): 0 outside [a, d], 1 on [b, c] and linear between.
    `rules` has a column for each input variable, holding a label or "any", and a column "relevance".
    `centres[label]` is the number that a relevance label stands for.
    """

    sets: dict[str, dict[str, Trapezoid]]
    rules: pd.DataFrame
    centres: dict[str, float]

    def membership(self, variable: str, label: str, values: ArrayLike) -> np.ndarray:
        """How true it is, from 0 to 1, that each value belongs to a set."""
        if variable not in self.sets:
            raise unknown_name("fuzzy variable", variable, self.sets)
        if label not in self.sets[variable]:
            raise unknown_name(f"{variable} set", label, self.sets[variable])
        a, b, c, d = self.sets[variable][label]
        if not a <= b <= c <= d:
            raise InputError(f"The corners of {variable} {label} must be in rising order, not {(a, b, c, d)}.")
        x = np.asarray(values, dtype=float)
        rising = (x - a) / (b - a) if b > a else np.where(x >= a, 1.0, 0.0)
        falling = (d - x) / (d - c) if d > c else np.where(x <= d, 1.0, 0.0)
        return np.clip(np.minimum(rising, falling), 0, 1)

    def infer(self, inputs: Mapping[str, ArrayLike]) -> np.ndarray:
        """The centre of mass of the rules: sum(strength * centre) / sum(strength), or 0 where no rule fires.

        A rule's strength is the least true of its conditions. An input that is not given is 0.
        """

        @cache
        def truth(variable: str, label: str) -> np.ndarray:
            return self.membership(variable, label, inputs.get(variable, 0))

        shape = np.broadcast_shapes(*map(np.shape, inputs.values()))
        moment = np.zeros(shape)
        mass = np.zeros(shape)
        for rule in self.rules.to_dict("records"):
            relevance = rule.pop("relevance")
            if relevance not in self.centres:
                raise unknown_name("relevance", relevance, self.centres)
            strength = np.ones(shape)
            for variable, label in rule.items():
                if label != ANY:
                    strength = np.minimum(strength, truth(variable, label))
            moment += strength * self.centres[relevance]
            mass += strength
        return np.divide(moment, mass, out=np.zeros(shape), where=mass > 0)


def fuzzy_system(rules: str = "fcc") -> FuzzySystem:
    """A fresh, editable system, from "fcc", "efcc", "addfcc" or a table of rules.

    A line holds the title, the frequency, and then the relevance: one for any emphasis, or three for Low, Medium and
    High emphasis. "A/B" is two rules: A if the position is Standard, and B if it is Preferential.
    """
    text = _RULES.get(rules.lower(), rules)
    rows = [rule for line in text.splitlines() if line.strip() for rule in _rules_of(line)]
    table = pd.DataFrame(rows, columns=["title", "frequency", "emphasis", "position", "relevance"])
    return FuzzySystem(deepcopy(_SETS), table, dict(_CENTRES))


def _rules_of(line: str) -> Iterator[tuple[str, str, str, str, str]]:
    """The rules in one line of a table, each as its title, frequency, emphasis, position and relevance."""
    words = line.split()
    if len(words) not in (3, 5) or any(word.count("/") > 1 for word in words):
        raise InputError(f"The rule {' '.join(words)!r} needs a title, a frequency, and one or three relevances.")
    title, frequency, *cells = words
    emphases = list(_SETS["emphasis"]) if len(cells) == 3 else [ANY]
    for emphasis, cell in zip(emphases, cells, strict=True):
        positions = list(_SETS["position"]) if "/" in cell else [ANY]
        for position, relevance in zip(positions, cell.split("/"), strict=True):
            yield title, frequency, emphasis, position, relevance
