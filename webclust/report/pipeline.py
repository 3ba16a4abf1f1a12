"""The project in one picture."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from webclust.report.figures import PALETTE

_STEPS = ("Read", "Describe", "Group", "Judge")
_ROUTES = {
    "01\nterm weighting": ("HTML pages", "terms, weighted\nby markup", "Direct\nclustering", "F"),
    "02\nsocial tagging": (
        "who tagged\nwhat, and how",
        "a graph of users,\npages and tags",
        "kernel spectral\nclustering",
        "F, purity, NMI",
    ),
    "03\nsuffix trees": ("search results", "shared phrases", "overlap or\nChameleon", "precision, ARI"),
    "04\nXML": ("XML documents", "frequent subtrees\nand keywords", "rough set rules,\nfrom examples", "accuracy"),
    "cluster()\nyour own data": (
        "any of these",
        "weighted words\nor tags",
        "a consensus\nof many runs",
        "names, a map,\nexplanations",
    ),
}


def draw_pipeline() -> Figure:
    """Four steps across, and a row for each way through them."""
    figure, panel = plt.subplots(figsize=(9.5, 4.2))
    for column, step in enumerate(_STEPS):
        panel.text(column, -0.7, step, ha="center", va="center", weight="bold", size=12)
    for row, ((name, boxes), colour) in enumerate(zip(_ROUTES.items(), PALETTE, strict=False)):
        panel.text(-0.52, row, name, ha="right", va="center", color=colour, weight="bold")
        for column, text in enumerate(boxes):
            shape = "round,pad=0,rounding_size=0.04"
            panel.add_patch(FancyBboxPatch((column - 0.4, row - 0.38), 0.8, 0.76, shape, fc=(colour, 0.14), ec=colour))
            panel.text(column, row, text, ha="center", va="center")
            if column:
                panel.annotate(
                    "", (column - 0.4, row), (column - 0.6, row), arrowprops={"arrowstyle": "->", "color": colour}
                )
    panel.set(xlim=(-1.3, 3.45), ylim=(len(_ROUTES) - 0.5, -0.95))
    panel.axis("off")
    return figure
