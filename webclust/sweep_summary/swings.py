"""Which parameters matter: how far each moves the score, a curve along each, and a heat map of the first two."""

from math import nan

import pandas as pd

from webclust.figures.sweeps import plot_curves, plot_heat
from webclust.report import PALETTE, listing, plain, say, show
from webclust.report.sweeps import DIGITS, swings
from webclust.sweep_summary.comparison import Comparison
from webclust.sweep_summary.formats import MISSING, joined, number, show_rows, some

MOST_PARAMETERS = 4  # that get a figure
MOST_CORPORA = 8  # that get a panel
FEWEST_RIVALS = 3  # in a figure
MOST_RIVALS = len(PALETTE) - 1


def show_swings(comparison: Comparison) -> None:
    """Display how far each parameter moves the subject's score, and which measure it moves most."""
    if not comparison.best or not comparison.settings.varied:
        say("No parameter has two values on one corpus and a score, so there are no swings.")
        return
    subject = comparison.subject
    rows = [_row_of_swings(comparison, parameter) for parameter in comparison.settings.varied]
    show_rows(["Parameter", f"Median swing of {subject}", "Largest", "Measures that move", "Moves most"], rows)
    medians = _median_swings(comparison)
    if len(medians) > 1 and medians.iloc[0] > medians.iloc[1]:
        say(f"For {plain(subject)}, **{plain(medians.index[0])}** has the largest swing.")
    for parameter in medians.index:
        if _subject_swings(comparison, parameter).any() and not _largest_swings(comparison, parameter).any():
            say(f"""No measure moves with **{plain(parameter)}**, and yet the main score does. The parameter chooses
which of the notebook's measures is the main one.""")


def show_curves(comparison: Comparison) -> None:
    """Display each metric along each parameter, while the others stay at the subject's best setting."""
    axes = _axes(comparison)
    if not axes:
        say("No two settings have a score, so there is no curve to draw.")
        return
    for metric, scores in comparison.scores.items():
        methods = _methods_to_draw(comparison, metric)
        undrawn = _largest_leads(comparison, metric).drop(methods[1:])
        if (undrawn > 0).any():
            names = listing(undrawn.index[undrawn > 0])
            say(f"There is no colour left for {names}, also ahead of {plain(comparison.subject)} at some setting.")
        for axis, (value_of, panels) in axes.items():
            tables = {}
            for title, settings in panels.items():
                values = pd.Index(value_of[settings], name=axis)
                means = scores.means.reindex(index=settings, columns=methods).set_axis(values)
                half_widths = scores.half_widths.reindex(index=settings, columns=methods).set_axis(values)
                tables[title] = [means, half_widths]
            name = f"metrics_by_{axis}" if metric == comparison.metric else f"{metric}_by_{axis}"
            show(plot_curves(tables, metric), name, f"{metric} against {axis}, for the strongest methods")


def show_heat_map(comparison: Comparison) -> None:
    """Display the score against the two parameters that move it most. On one corpus, the strongest rival's too."""
    crossed = list(_median_swings(comparison).index[:2])
    if len(crossed) < 2:
        return
    across, down = crossed
    n_methods = 1 if len(comparison.best) > 1 else 2
    methods = _methods_to_draw(comparison, comparison.metric)[:n_methods]
    tables = {}
    for title, settings in _through_best(comparison, crossed).items():
        cells = pd.MultiIndex.from_frame(comparison.settings.values.loc[settings, [down, across]])
        for method in methods:
            means = comparison.main.means[method].reindex(settings).set_axis(cells)
            tables[joined(f"{comparison.metric} of {method}", title)] = means.unstack()
    say(f"""The heat map crosses {listing(crossed)}, and darker is better. If its rows peak in different columns, the
two parameters have to be tuned together.""")
    figure = plot_heat(tables, is_low_better=comparison.sign < 0)
    show(figure, "heat_map", f"{comparison.metric} against {across} and {down}")


def _subject_swings(comparison: Comparison, parameter: str) -> pd.Series:
    """The subject's highest minus its lowest score, in each set of runs that differ only in this parameter."""
    means = comparison.main.run_means[[comparison.subject]].dropna()
    return swings(means, comparison.settings.values, parameter)[comparison.subject].dropna()


def _largest_swings(comparison: Comparison, parameter: str) -> pd.Series:
    """Each measure's largest swing with this parameter."""
    return swings(comparison.measures, comparison.settings.values, parameter).max().dropna()


def _median_swings(comparison: Comparison) -> pd.Series:
    """The subject's median swing with each tuned parameter that has one, the largest first."""
    parameters = comparison.settings.tuned if comparison.best else []
    medians = {parameter: _subject_swings(comparison, parameter).median() for parameter in parameters}
    return pd.Series(medians, dtype=float).dropna().sort_values(ascending=False, kind="stable")


def _row_of_swings(comparison: Comparison, parameter: str) -> list[str]:
    values = comparison.settings.values[parameter]
    scored_runs = comparison.main.run_means[comparison.subject].dropna().index
    unscored = values[~values.isin(values[scored_runs])].unique()
    name = plain(parameter)
    if len(unscored):
        name += f" (no score at {some(map(plain, unscored))})"
    own = _subject_swings(comparison, parameter)
    median = number(own.median()) if len(own) else "nothing was compared"
    largest = _largest_swings(comparison, parameter)
    n_moving = f"{(largest > 0).sum()} of {len(largest)}" if len(largest) else MISSING
    moves_most = f"{plain(largest.idxmax())}, by {number(largest.max())}" if largest.any() else MISSING
    return [name, median, number(own.max()), n_moving, moves_most]


def _axes(comparison: Comparison) -> dict[str, tuple[pd.Series, dict[str, pd.Index]]]:
    """What each figure has along its bottom: its name, each run's value of it, and each panel's title and settings."""
    settings = comparison.settings
    leading = _median_swings(comparison).index[:MOST_PARAMETERS]
    if len(leading):
        return {name: (settings.values[name], _through_best(comparison, [name])) for name in leading}
    if any(len(ranked) > 1 for ranked in comparison.ranking.values()):  # the parameters change only together
        return {"setting": (settings.label, _through_best(comparison, settings.tuned))}
    if len(comparison.best) > 1 and not settings.tuned:
        name = "corpus" if "corpus" in settings.values else "classes"
        return {name: (settings.data, {comparison.sweep.corpus or "": comparison.main.means.index})}
    return {}


def _through_best(comparison: Comparison, free: list[str]) -> dict[str, pd.Index]:
    """For each corpus, a title and the settings that differ from the best one in the `free` parameters alone."""
    settings = comparison.settings
    panels = {}
    for corpus, best in list(comparison.best.items())[:MOST_CORPORA]:
        title = joined(corpus, settings.describe(best, settings.held_when(free)))
        panels[title] = settings.around(best, free)
    return panels


def _methods_to_draw(comparison: Comparison, metric: str) -> list[str]:
    """The subject, and then every rival that is ever ahead of it, so that a figure cannot flatter the subject.

    The nearest of the others make up the number. Methods that the reader named are all drawn, as far as the colours go.
    """
    leads = _largest_leads(comparison, metric)
    n_ahead = int((leads > 0).sum())
    n_wanted = len(leads) if comparison.selection.has_named_methods else max(n_ahead, FEWEST_RIVALS)
    return [comparison.subject, *leads.index[: min(n_wanted, MOST_RIVALS)]]


def _largest_leads(comparison: Comparison, metric: str) -> pd.Series:
    """Each rival's largest lead over the subject at any setting, the largest first."""
    merits = comparison.selection.sign(metric) * comparison.scores[metric].means
    rivals = merits.drop(columns=comparison.subject, errors="ignore")
    leads = rivals.sub(merits.get(comparison.subject, nan), axis=0)
    return leads.max().round(DIGITS).sort_values(ascending=False, kind="stable")
