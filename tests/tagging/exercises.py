"""Trying solutions against a notebook's checks."""

from unittest.mock import patch

from webclust.report import commentary


def outcomes(cells, names, solutions):
    """For each exercise's solution: whether it passes all the shown checks, and whether all the hidden ones."""
    shown, hidden = ([cell for cell in cells if tag in cell.metadata.get("tags", [])] for tag in ("check", "hidden"))
    found = []
    for solution, checks, hidden_checks in zip(solutions, shown, hidden, strict=True):
        exec(solution, names)
        found.append((_passes(checks, names), _passes(hidden_checks, names)))
    return found


def _passes(cell, names):
    with patch.object(commentary, "display") as display:
        exec(cell.source, names)
    signs = [call.args[0].data[0] for call in display.call_args_list]
    assert len(signs) >= 2
    return set(signs) == {"✓"}
