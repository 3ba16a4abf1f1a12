"""A fuzzy rule system with trapezoid sets and centre-of-mass inference."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from webclust.errors import InputError, unknown_name

ANY = "any"
Trapezoid = tuple[float, float, float, float]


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
        rising = (x - a) / (b - a) if b > a else (x >= a) * 1.0
        falling = (d - x) / (d - c) if d > c else (x <= d) * 1.0
        return np.clip(np.minimum(rising, falling), 0, 1)

    def infer(self, inputs: Mapping[str, ArrayLike]) -> np.ndarray:
        """The rules' centres averaged with their strengths as weights; 0 where no rule fires.

        A rule's strength is the least true of its conditions. An input that is not given is 0.
        """
        shape = np.broadcast_shapes(*map(np.shape, inputs.values()))
        moment, mass = np.zeros(shape), np.zeros(shape)
        truth = cache(lambda variable, label: self.membership(variable, label, inputs.get(variable, 0)))
        for rule in self.rules.to_dict("records"):
            if (relevance := rule.pop("relevance")) not in self.centres:
                raise unknown_name("relevance", relevance, self.centres)
            strength = reduce(np.minimum, [truth(*pair) for pair in rule.items() if pair[1] != ANY], np.ones(()))
            moment += strength * self.centres[relevance]
            mass += strength
        return np.divide(moment, mass, out=moment, where=mass > 0)
