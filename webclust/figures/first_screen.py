"""What the notebooks open with: a paper's answer, or all of them."""

from collections import Counter
from collections.abc import Callable
from inspect import getdoc

from IPython.display import Markdown, display
from matplotlib.figure import Figure

from webclust.errors import counted
from webclust.evaluation import headline
from webclust.figures.verdicts import plot_headlines, plot_scoreboard
from webclust.report import listing, say, show, use_style
from webclust.report.replication import Study, paper_sentence, published_notebooks, replication_table, study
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
    say(
        "*This answer is from our published study, whatever the settings below. Its ranges allow for the luck of our "
        "samples, and describe these collections only. We chose how to read the paper after we had seen results. "
        "[Notebook 06](06_what_replicates.ipynb) has its details.*"
    )


def all_answers(sweeps: str = "") -> None:
    """Display what became of all the papers' claims: in the published study, or in a folder of your own sweeps."""
    headlines = {}
    lines = []
    for notebook, rows in replication_table(sweeps).groupby("notebook"):
        paper = f"Paper {notebook[1]}"
        headlines[paper] = [headline(own) for _, own in rows.groupby("claim", sort=False)]
        summary = paper_sentence(rows) if sweeps else study(notebook).in_short()
        lines.append(f"- [{paper}]({notebook}.ipynb). {summary}")
    directions = Counter(found.direction for own in headlines.values() for found in own)
    tally = listing(f"“{verdict}” for {n}" for verdict, n in directions.most_common())
    source = "your own sweeps" if sweeps else "our collections"
    say(f"**On {source}, the verdict on the papers' {counted(directions.total(), 'claim')} is {tally}.**")
    say("\n".join(lines))
    show(plot_scoreboard(headlines), "answer", "The verdicts on each claim, and on the figure that its paper reports")
