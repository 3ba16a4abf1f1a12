"""Rules and explanations, as people read them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from webclust.structure.cuts import ABOVE_ZERO, Cuts

SHOWN_RULES = 5


@dataclass(frozen=True, repr=False)
class Rule:
    """Conditions, and how many training objects of each class meet them all."""

    conditions: tuple[str, ...]
    support: dict[Any, int]

    def __repr__(self) -> str:
        classes = sorted(self.support, key=lambda name: -self.support[name])
        outcome = " or ".join(f"{name} ({self.support[name]})" for name in classes)
        return f"if {' and '.join(self.conditions)} then {outcome}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """A prediction and the rules that fired, those that did most for it first. With no rules it is the fallback."""

    prediction: Any
    certainty: float
    rules: list[Rule]

    def __repr__(self) -> str:
        if not self.rules:
            return f"{self.prediction}, the fallback: no rule fired"
        heading = f"{self.prediction}, with certainty {self.certainty:.2f}; rules fired: {len(self.rules):,}"
        return "\n  ".join([heading, *map(repr, self.rules[:SHOWN_RULES]), *["..."] * (len(self.rules) > SHOWN_RULES)])


def describe_intervals(name: str, cuts: Cuts) -> list[str]:
    """Each interval of an attribute as a condition."""
    if cuts[-1] == ABOVE_ZERO:
        return [f"{name} < 0", f"{name} = 0", f"{name} > 0"][-len(cuts) - 1 :]
    digits = next(digits for digits in range(3, 18) if len({f"{cut:.{digits}g}" for cut in cuts}) == len(cuts))
    digits = max(digits, len(f"{abs(cuts).max():.0f}") + 1)  # 1999.5 must not print as 2e+03
    edges = [f"{cut:.{digits}g}" for cut in cuts]
    middle = (f"{low} ≤ {name} < {high}" for low, high in pairwise(edges))
    return [f"{name} < {edges[0]}", *middle, f"{name} ≥ {edges[-1]}"]
