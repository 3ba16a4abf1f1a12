"""What a paper's notebook opens with."""

from collections.abc import Callable
from inspect import getdoc

from IPython.display import Markdown, display
from matplotlib.figure import Figure

from webclust.errors import counted
from webclust.figures.verdicts import plot_headlines
from webclust.report import say, show, use_style
from webclust.report.replication import Study, published_notebooks, study
from webclust.report.verdicts import OWN_RESULT


def draw_headlines(published: Study) -> Figure:
    """Each of the paper's claims: our mean effect with its interval, and the verdict."""
    return plot_headlines(published.headlines())


def answer(notebook: str, draw: Callable[[Study], Figure] = draw_headlines) -> None:
    """Display a paper's published finding, and the figure that `draw` makes of its study.

    The first line of `draw`'s docstring describes the figure. A place is kept above the finding, which `conclude`
    fills if the notebook is run on the reader's own data.
    """
    display(Markdown(""), display_id=OWN_RESULT)
    if notebook not in published_notebooks():
        say("This paper has no published study yet. `make replication` makes one.")
        return
    published = study(notebook)
    use_style()
    say(published.finding())
    description = (getdoc(draw) or "The finding").splitlines()[0]
    show(draw(published), "answer", description)
    collections = counted(len(published.corpora), "collection")
    say(
        f"*This answer is from the published study of {collections}, whatever the settings below. "
        "[Notebook 06](06_what_replicates.ipynb) has its details.*"
    )
