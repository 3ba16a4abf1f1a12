"""The audit: a table with a row for each item."""

from typing import Any

import pandas as pd
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own
from webclust.nodes import NO_CLUSTER, Node
from webclust.records import Corpus, Document


def audit_table(
    corpus: Corpus[Document],
    titles: list[str],
    vectors: sparse.csr_array,
    root: Node,
    level: int,
    flags: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each item: its cluster at each level, how well it fits, its flags, and the source's own columns."""
    names = {node.id: node.name for node in root.walk()} | {-1: NO_CLUSTER}
    levels = root.levels()
    labels = levels[level]
    runners_up, _ = closest(vectors, vectors, labels, labels)
    columns: dict[str, Any] = {
        "id": [item.id for item in corpus],
        "cluster": labels,
        "label": [names[number] for number in labels.tolist()],
        "title": titles,
        "url": [item.url for item in corpus],
    }
    for depth, numbers in enumerate(levels.tolist()):
        columns[f"level_{depth}"] = [names[number] for number in numbers]
    columns["fit"] = fit_to_own(vectors, labels).astype(float).round(3)
    columns["runner_up"] = [names[number] if number >= 0 else None for number in runners_up.tolist()]
    for name in flags:
        columns[name] = flags[name].array
    for name, values in corpus.columns.items():
        is_repeat = name == "section" and pd.Series(values).equals(flags["section"])
        if not is_repeat:
            columns[f"{name} (yours)" if name in columns else name] = values
    return pd.DataFrame(columns, index=corpus.index)
