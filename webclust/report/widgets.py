"""Outputs that a reader can handle: a figure with sliders, and clusters as folders that open."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from inspect import signature

from IPython import get_ipython
from IPython.display import HTML, display
from matplotlib.figure import Figure

from webclust.nodes import Node
from webclust.outputs import no_maths
from webclust.progress import is_unattended
from webclust.report.style import figure_output, show

# Sliders live in the kernel, so in a reopened notebook JupyterLab puts an error in their place. This hides it.
_HIDE_DEAD_SLIDERS = """<style>
.jp-OutputArea:has(.webclust-sliders) .jupyter-widgets.jp-OutputArea-output:not(:has(*)) { display: none; }
</style><small class="webclust-sliders">The sliders work while this cell's kernel runs.</small>"""


def slider(draw: Callable[..., Figure], name: str, description: str, **ranges: tuple[float, float, float]) -> None:
    """Show `draw(...)` with a slider for each (low, high, step), starting at its default arguments.

    The figure is an ordinary output, so a saved notebook keeps it. Under papermill there are no sliders.
    """
    if is_unattended() or not get_ipython():
        show(draw(), name, description)
        return
    import ipywidgets

    controls = {}
    for key, (low, high, step) in ranges.items():
        kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
        start = signature(draw).parameters[key].default
        controls[key] = kind(start, min=low, max=high, step=step, description=key, continuous_update=False)
    display(HTML(_HIDE_DEAD_SLIDERS), ipywidgets.VBox(list(controls.values())))
    data, metadata = figure_output(draw(), name, description)
    picture = display(data, metadata=metadata, raw=True, display_id=True)

    def redraw(_change: object) -> None:
        values = {key: control.value for key, control in controls.items()}
        data, metadata = figure_output(draw(**values), name, description)
        picture.update(data, metadata=metadata, raw=True)

    for control in controls.values():
        control.observe(redraw, "value")


def show_tree(nodes: Iterable[Node], captions: Sequence[str], most: int = 5) -> None:
    """Display clusters as folders that open. Each lists `most` of its own members by caption, and counts the rest."""
    display(HTML(no_maths("".join(_folder(node, captions, most) for node in nodes))))


def _folder(node: Node, captions: Sequence[str], most: int) -> str:
    in_children = {member for child in node.children for member in child.members}
    loose = [member for member in node.members if member not in in_children]
    entries = [escape(captions[member]) for member in loose[:most]]
    if len(loose) > most:
        entries.append(f"and {len(loose) - most:,} more")
    subfolders = "".join(_folder(child, captions, most) for child in node.children)
    listed = "".join(f"<div>{entry}</div>" for entry in entries)
    heading = f'<summary style="display:list-item"><b>{escape(node.name)}</b> ({len(node.members):,})</summary>'
    return f'<details>{heading}<div style="margin-left:1.4em">{subfolders}{listed}</div></details>'
