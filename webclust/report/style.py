"""One look for every figure, and one way to show it."""

import base64
import os
from io import BytesIO

import matplotlib.pyplot as plt
import noto_cjk_sans_otc
import seaborn as sns
from IPython.display import display
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from webclust.handover import FIGURE_NAME_KEY, FILES_MEDIA_TYPE, REPORT_FOLDER_VARIABLE

# Okabe and Ito's colours, which colour-blind readers can tell apart, then three of Paul Tol's.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#882255", "#999933", "#332288"]
PRINT_INCHES, PRINT_POINTS = 7, 7
_CHINESE_FONT = "webclust CJK"


def use_style() -> None:
    """Set the figure style. Chinese gets a font of its own, and a dollar sign in a label never starts mathematics."""
    # The one face serves for bold too, or matplotlib complains at every bold label.
    for weight in (400, 700):
        file = str(noto_cjk_sans_otc.FONT_PATH)
        entry = font_manager.FontEntry(fname=file, name=_CHINESE_FONT, size="scalable", weight=weight)
        font_manager.fontManager.ttflist.append(entry)
    sns.set_theme(
        style="whitegrid",
        palette=PALETTE,
        font_scale=0.9,
        rc={
            "font.family": ["DejaVu Sans", _CHINESE_FONT],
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
    data: dict[str, object] = {"image/png": _encoded(figure, "png", Software=None), "text/plain": description}
    if os.environ.get(REPORT_FOLDER_VARIABLE):
        # A page's full width, with text that is still legible in print.
        scale, texts = min(1, PRINT_INCHES / figure.get_figwidth()), figure.findobj(Text)
        for text, size in [(text, float(text.get_fontsize())) for text in texts]:
            text.set_fontsize(max(size * scale, min(size, PRINT_POINTS)))
        figure.set_size_inches(*figure.get_size_inches() * scale)
        with plt.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
            data[FILES_MEDIA_TYPE] = {"pdf": _encoded(figure, "pdf", CreationDate=None)}
    plt.close(figure)
    display(data, metadata={FIGURE_NAME_KEY: name, "image/png": {"alt": description}}, raw=True)


def _encoded(figure: Figure, form: str, **metadata: None) -> str:
    file, dots = BytesIO(), 100 if form == "png" else 300
    figure.savefig(file, format=form, dpi=dots, bbox_inches="tight", metadata=metadata)
    return base64.b64encode(file.getvalue()).decode()
