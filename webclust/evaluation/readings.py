"""Setting a claim's other readings against its main one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import hypot

from webclust.evaluation.claims import OVERALL, Claim, Verdict, is_clear
from webclust.evaluation.intervals import Estimate, estimate


def readings_by_claim(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    """Each claim's readings, the main one first and the others with their shift from it. Primary claims lead."""
    groups: dict[str, list[Claim]] = {}
    for claim in sorted(claims, key=lambda claim: not claim.primary):
        if claim.reading != OVERALL:
            groups.setdefault(claim.claim, []).append(claim)
    for text, readings in groups.items():
        main, *others = sorted(readings, key=lambda claim: not claim.main)
        groups[text] = [replace(main, main=True)] + [_with_shift(other, main) for other in others]
    return groups


def dissenting(readings: Sequence[Claim]) -> list[Claim]:
    """The readings that the verdict depends on, among one claim's as `readings_by_claim` gives them.

    Two verdicts can differ by luck, when two like intervals fall on either side of the threshold. So a reading counts
    only if its paired difference from the main one is itself clear.
    """
    main, *others = readings
    disagreeing = [other for other in others if other.verdict != main.verdict]
    return [other for other in disagreeing if is_clear(Estimate(other.shift, other.shift_error, other.dof))]


def with_overall(claims: Iterable[Claim]) -> list[Claim]:
    """The rows of claims.csv. A claim with several readings gets one more, which says whether they matter."""
    rows = []
    for text, readings in readings_by_claim(claims).items():
        rows += readings
        if len(readings) > 1:
            main = readings[0]
            verdict = Verdict.DEPENDS if dissenting(readings) else main.verdict
            basis = f"the main reading, checked against {len(readings) - 1} more"
            rows.append(Claim(text, verdict, basis=basis, primary=main.primary, reading=OVERALL))
    return rows


def _with_shift(other: Claim, main: Claim) -> Claim:
    """A reading, with how much further it lies beyond its threshold than the main reading does beyond its own."""
    shift = (other.effect - other.threshold) - (main.effect - main.threshold)
    if other.differences.shape == main.differences.shape:
        error = estimate(other.differences - main.differences, share=main.share).error
    else:  # different samples cannot be paired
        error = hypot(other.error, main.error)
    return replace(other, main=False, shift=shift, shift_error=error)
