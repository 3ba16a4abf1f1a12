"""One look for every figure, and one way to show it."""

import base64
from io import BytesIO

import matplotlib.pyplot as plt
import noto_cjk_sans_otc
import seaborn as sns
from IPython.display import display
from matplotlib import font_manager
from matplotlib.figure import Figure

from webclust.outputs import FIGURE_NAME_KEY

# Okabe and Ito's colours, which colour-blind readers can tell apart, then three of Paul Tol's.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#882255", "#999933", "#332288"]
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
    """Display a figure. A run saves it as figures/<name>.png; the description is for readers who cannot see it."""
    image = BytesIO()
    figure.savefig(image, format="png", dpi=100, bbox_inches="tight", metadata={"Software": None})
    plt.close(figure)
    data = {"image/png": base64.b64encode(image.getvalue()).decode(), "text/plain": description}
    display(data, metadata={FIGURE_NAME_KEY: name, "image/png": {"alt": description}}, raw=True)
