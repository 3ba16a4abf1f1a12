"""One look for every figure, and one way to show it."""

import base64
import os
from io import BytesIO
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import rendercv_fonts
import seaborn as sns
from fontTools import subset
from IPython.display import display
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from webclust.handover import FIGURE_NAME_KEY, FILES_MEDIA_TYPE, REPORT_FOLDER_VARIABLE

# Okabe and Ito's colours, which colour-blind readers can tell apart, then three of Paul Tol's.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#882255", "#999933", "#332288"]
PRINT_INCHES = 7
PRINT_POINTS = 7
PRINT_DPI = 300
SCREEN_DPI = 100
MARGIN_INCHES = 0.1
CJK_FONTS = ["NotoSansSC", "NotoSansKR"]  # the first also has traditional Chinese and Japanese


def use_style() -> None:
    """Set the figure style. Chinese gets a font of its own, and a dollar sign in a label never starts mathematics."""
    for name in CJK_FONTS:
        file = str(rendercv_fonts.path_of["Noto Sans"] / f"{name}-Regular.ttf")
        for weight in (400, 700):  # one face serves for bold too, or matplotlib complains at every bold label
            entry = font_manager.FontEntry(fname=file, name=name, size="scalable", weight=weight)
            font_manager.fontManager.ttflist.append(entry)
    sns.set_theme(
        style="whitegrid",
        palette=PALETTE,
        font_scale=0.9,
        rc={
            "font.family": ["DejaVu Sans", *CJK_FONTS],
            "text.parse_math": False,
            "figure.figsize": (8, 4),
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": "#e8e8e8",
            "legend.frameon": False,
        },
    )


def show(figure: Figure, name: str, description: str) -> None:
    """Display a figure, with a description for readers who cannot see it. A run saves figures/<name>.png and .pdf."""
    data, metadata = figure_output(figure, name, description)
    display(data, metadata=metadata, raw=True)


def figure_output(figure: Figure, name: str, description: str) -> tuple[dict[str, object], dict[str, object]]:
    """The data and the metadata of a notebook's output for a figure, which is then closed."""
    png = _encoded(figure, format="png", dpi=SCREEN_DPI, metadata={"Software": None})
    data: dict[str, object] = {"image/png": png, "text/plain": description}
    if os.environ.get(REPORT_FOLDER_VARIABLE):
        _fit_to_page(figure)
        as_truetype = plt.rc_context({"pdf.fonttype": 42})  # publishers refuse the default, Type 3
        with as_truetype, patch.object(subset, "Options", _GlyphsOnly):
            pdf = _encoded(figure, format="pdf", dpi=PRINT_DPI, metadata={"CreationDate": None})
        data[FILES_MEDIA_TYPE] = {"pdf": pdf}
    plt.close(figure)
    return data, {FIGURE_NAME_KEY: name, "image/png": {"alt": description}}


class _GlyphsOnly(subset.Options):
    """What of a font is embedded. A PDF places each glyph itself, and the tables on placing are the slowest to cut."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH"]


def _fit_to_page(figure: Figure) -> None:
    """Shrink a figure to a page's width, but no text below what is legible in print."""
    scale = min(1, PRINT_INCHES / figure.get_figwidth())
    sizes = {text: float(text.get_fontsize()) for text in figure.findobj(Text)}
    for text, size in sizes.items():
        smallest = min(size, PRINT_POINTS)
        text.set_fontsize(max(size * scale, smallest))
    figure.set_size_inches(*figure.get_size_inches() * scale)


def _encoded(figure: Figure, **options: Any) -> str:
    """The figure as a file in base 64, cropped to what it shows. Left to lay it out, `savefig` would draw it twice."""
    layout = figure.get_layout_engine()
    if layout:
        layout.execute(figure)
    shown = figure.get_tightbbox().padded(MARGIN_INCHES)
    file = BytesIO()
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(file, bbox_inches=shown, **options)
        figure.set_layout_engine(layout)
    return base64.b64encode(file.getvalue()).decode()
