"""What a lesson needs: checks that speak instead of stopping the run, a slider, and clusters as folders."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from inspect import signature
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.display import HTML, display
from matplotlib.figure import Figure
from scipy import sparse

from webclust.nodes import Node
from webclust.outputs import no_maths, plain
from webclust.progress import is_unattended
from webclust.report.commentary import say
from webclust.report.style import show


def agree(what: str, ours: object, packages: object, tolerance: float = 1e-6) -> None:
    """Say whether the notebook's own code and the package give the same `what`."""
    if _same(ours, packages, tolerance):
        say(f"✓ The code above and the package agree on {what}.")
    else:
        say(f"✗ **The code above and the package differ on {what}.** That is to be expected if you have edited it.")


def check(what: str, answer: Callable[[], object], expected: object, hint: str, tolerance: float = 1e-3) -> None:
    """Say whether `answer()` gives the expected value and, if not, what is wrong. A stub gives None or `...`."""
    try:
        given = answer()
    except Exception as error:  # a student's mistake must not stop the notebook
        return say(f"✗ **Not yet:** {what} raised {plain(type(error).__name__)}: {plain(error)}. {hint}")
    if given is None or given is ...:
        return say(f"✗ **Not yet:** {what} has no answer. {hint}")
    if _same(given, expected, tolerance):
        return say(f"✓ **Right:** {what} is {_brief(given)}.")
    return say(f"✗ **Not yet:** {what} is {_brief(given)}, and should be {_brief(expected)}. {hint}")


def slider(draw: Callable[..., Figure], name: str, description: str, **ranges: tuple[float, float, float]) -> None:
    """Show `draw(...)` with a slider for each (low, high, step), starting at its default arguments.

    Where nobody can move it, as under papermill, it is a still picture.
    """
    if is_unattended() or not get_ipython():
        return show(draw(), name, description)
    import ipywidgets

    controls = {}
    for key, (low, high, step) in ranges.items():
        kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
        start = signature(draw).parameters[key].default
        controls[key] = kind(start, min=low, max=high, step=step, continuous_update=False)
    return display(ipywidgets.interactive(lambda **values: show(draw(**values), name, description), **controls))


def show_tree(nodes: Iterable[Node], captions: Sequence[str], most: int = 5) -> None:
    """Display clusters as folders that open. Each lists `most` of its own members by caption, and counts the rest."""

    def folder(node: Node) -> str:
        held = {member for child in node.children for member in child.members}
        loose = [member for member in node.members if member not in held]
        entries = [escape(captions[member]) for member in loose[:most]]
        entries += [f"and {len(loose) - most:,} more"] * (len(loose) > most)
        inside = "".join(map(folder, node.children)) + "".join(f"<div>{entry}</div>" for entry in entries)
        heading = f'<summary style="display:list-item"><b>{escape(node.name)}</b> ({len(node.members):,})</summary>'
        return f'<details>{heading}<div style="margin-left:1.4em">{inside}</div></details>'

    display(HTML(no_maths("".join(map(folder, nodes)))))


def _same(first: Any, second: Any, tolerance: float) -> bool:
    first, second = (value.toarray() if sparse.issparse(value) else value for value in (first, second))
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(_same(first[key], second[key], tolerance) for key in first)
    try:
        return np.shape(first) == np.shape(second) and np.allclose(first, second, rtol=0, atol=tolerance)
    except (TypeError, ValueError):  # not numbers, or rows of different lengths
        return np.array_equal(np.array(first, dtype=object), np.array(second, dtype=object))


def _brief(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return plain(text if len(text) < 120 else f"{text[:117]}...")
