import re

import nbformat

from webclust.figures.beyond import AUTO, WITH_MEANING, best_of_the_papers
from webclust.report.beyond import methods_table
from webclust.runner.library import SHIPPED


def test_the_table_supports_the_answer():
    table = methods_table()
    assert (table.loc[AUTO] > best_of_the_papers(table)).all()
    assert table.loc[WITH_MEANING, "short texts"] > table.loc[AUTO, "short texts"] + 0.03


def test_the_version_by_hand_scored_about_as_the_package_did():
    notebook = nbformat.read(SHIPPED / "notebooks" / "07_beyond_the_papers.ipynb", 4)
    scores = re.search(
        r"our version scores \*\*([\d.]+)\*\* and the package's \*\*([\d.]+)\*\*", nbformat.writes(notebook)
    )
    assert abs(float(scores[1]) - float(scores[2])) <= 0.02
