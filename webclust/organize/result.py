"""What cluster() returns."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from webclust.clustering.labels import centroids, fit_to_own, nearest
from webclust.corpora import as_data
from webclust.errors import InputError
from webclust.evaluation import score
from webclust.records import Corpus, Document
from webclust.report.clusters import Folder, Overview, caption

NO_CLUSTER = "(in no cluster)"


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why an item is where it is. `terms` splits its cosine with the rest of its cluster among the terms they share."""

    id: str
    cluster: int
    label: str
    similarity: float
    terms: dict[str, float]
    runner_up: str | None
    runner_up_similarity: float

    def __repr__(self) -> str:
        if self.cluster < 0:
            where = f"{self.id!r} is in no cluster: it has too little in common with any."
        elif not self.terms:
            where = f"{self.id!r} is in cluster {self.cluster}, {self.label!r}, but shares no term with another member."
        else:
            shared = ", ".join(f"{term} ({part:.2f})" for term, part in self.terms.items())
            where = (
                f"{self.id!r} is in cluster {self.cluster}, {self.label!r}.\n"
                f"Its similarity to the other members is {self.similarity:.2f}, most of all through: {shared}."
            )
        rival = f"\nThe nearest {'other ' * (self.cluster >= 0)}cluster is {self.runner_up!r}"
        return where + (f"{rival}, at {self.runner_up_similarity:.2f}." if self.runner_up else "")


class Result:
    """Named clusters, numbered from the largest.

    Attributes
    ----------
    corpus : the items that were clustered, in input order, with their classes and what was skipped.
    labels : each item's cluster, or -1 for an item in none.
    names : each cluster's name, by number.
    method : the method that was used.
    """

    def __init__(
        self,
        corpus: Corpus[Document],
        order: np.ndarray,
        labels: np.ndarray,
        names: Mapping[int, str],
        method: str,
        recipe: Any,
        hierarchies: Mapping[int, Any] | None = None,
    ) -> None:
        """`labels`, `hierarchies` and the vectors are in the recipe's order: its item n is corpus[order[n]]."""
        self.corpus, self.method, self.names = corpus, method, dict(sorted(names.items()))
        self._order, self._rows, self._labels = order, np.argsort(order), labels
        self._recipe, self._hierarchies = recipe, hierarchies or {}
        self.labels = labels[self._rows]

    def to_frame(self) -> pd.DataFrame:
        """One row for each item, in input order: id, cluster, label."""
        names = [self.names.get(number, NO_CLUSTER) for number in self.labels]
        return pd.DataFrame({"id": [item.id for item in self.corpus], "cluster": self.labels, "label": names})

    def summary(self) -> pd.DataFrame:
        """One row for each cluster: cluster, label, size, and the ids of its three most typical items."""
        rows = [(f.number, f.name, len(f.items), [item.id for item in f.items[:3]]) for f in self._overview.folders]
        return pd.DataFrame(rows, columns=["cluster", "label", "size", "typical"])

    @cached_property
    def scores(self) -> dict[str, float]:
        """Agreement with the items' classes; empty if they have none."""
        return score(self.corpus.labels, self.labels) if self.corpus.labels and len(self.corpus.classes) > 1 else {}

    def explain(self, id: object) -> Explanation:
        """Why the item with this id is where it is."""
        if str(id) not in self._positions:
            raise InputError(f"No item has the id {id!r}. Ids are in to_frame(), and look like {self.corpus[0].id!r}.")
        row = self._rows[self._positions[str(id)]]
        vector, own = self._recipe.vectors_[[row]], int(self._labels[row])
        fellows = np.flatnonzero((self._labels == own) & (np.arange(len(self._labels)) != row) & (own >= 0))
        centre = self._recipe.vectors_[fellows].sum(axis=0)
        parts = vector.data * centre[vector.indices] / max(np.linalg.norm(centre), 1e-12)
        strongest = [n for n in np.argsort(-parts, kind="stable")[:6] if parts[n] > 0]
        terms = {str(self._recipe.terms_[vector.indices[n]]): float(parts[n]) for n in strongest}
        cosines = (self._centres @ vector.T).toarray().ravel() * (np.arange(len(self.names)) != own)
        rival = self.names[int(cosines.argmax())] if cosines.any() else None
        name = self.names.get(own, NO_CLUSTER)
        return Explanation(str(id), own, name, float(parts.sum()), terms, rival, float(cosines.max(initial=0)))

    def predict(self, new: Any) -> np.ndarray:
        """The nearest cluster's number for each new item, or -1. `new` is anything that cluster() takes."""
        if isinstance(new, str) and " " in new and not os.path.exists(new):  # noqa: PTH110 (never raises)
            raise InputError("A single string is taken as a path, and there is no such file. Put texts in a list.")
        data, tagged = as_data(new), hasattr(self._recipe, "resources_")
        if not len(data):
            return np.zeros(0, int)
        if isinstance(data, pd.DataFrame) != tagged:
            raise InputError(
                f"These clusters are of {'tag triples' if tagged else 'documents'}; give more of the same."
            )
        least = getattr(self._recipe, "least_similarity_", 0.0)
        found = nearest(self._recipe.transform(data), self._centres, least)
        if isinstance(data, pd.DataFrame):
            return found[pd.Index(data["resource"].unique()).argsort().argsort()]
        seen = {(item.title, item.text): number for item, number in zip(self.corpus, self.labels, strict=True)}
        return np.array([seen.get((item.title, item.text), n) for item, n in zip(data, found, strict=True)])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write assignments.csv and report.html. Only files from an earlier save are ever replaced."""
        self._overview.save(self.to_frame(), folder)

    def __repr__(self) -> str:
        lines = [self._overview.headline]
        for folder in self._overview.folders[:30]:
            lines.append(
                f"{folder.number:>4} {len(folder.items):>7,}  {folder.name}  (e.g. {caption(folder.items[0], 50)})"
            )
        if hidden := len(self._overview.folders[30:]):
            lines.append(f"... and {hidden:,} more groups")
        for reason, n_files in Counter(reason for _, reason in self.corpus.skipped).most_common(3):
            lines.append(f"Skipped {n_files:,}: {reason}")
        return "\n".join([*lines, *filter(None, [self._overview.score_line])])

    def _repr_html_(self) -> str:
        return self._overview.notebook_html()

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {item.id: position for position, item in enumerate(self.corpus)}

    @cached_property
    def _centres(self) -> Any:
        return centroids(self._recipe.vectors_, self._labels)

    @cached_property
    def _overview(self) -> Overview:
        typical_first = np.argsort(-fit_to_own(self._recipe.vectors_, self._labels).round(9), kind="stable")
        folders = []
        for number, name in [*self.names.items(), (-1, NO_CLUSTER)]:
            if rows := typical_first[self._labels[typical_first] == number].tolist():
                folders.append(self._folder(number, name, rows, self._hierarchies.get(number)))
        likeness = (self._centres @ self._centres.T).toarray()
        return Overview(self.method, folders, likeness, self.scores, self.corpus.skipped)

    def _folder(self, number: int, name: str, rows: list[int], hierarchy: Any) -> Folder:
        """A cluster for display. Where the method gives sub-folders, an item goes in the first one that holds it."""
        children, left = [], rows
        for child in hierarchy.children if hierarchy else ():
            held = set(child.documents)
            if inside := [row for row in left if row in held]:
                children.append(self._folder(number, child.label, inside, child))
                left = [row for row in left if row not in held]
        items, loose = ([self.corpus[self._order[row]] for row in part] for part in (rows, left))
        return Folder(number, name, items, children, loose)


def resources_of(triples: pd.DataFrame) -> Corpus[Document]:
    """The resources of tag triples, in order of first appearance, as documents to display."""
    firsts, titles = triples.drop_duplicates("resource"), triples.attrs.get("titles", {})
    items = [Document(name, titles.get(name, ""), url=name) for name in firsts["resource"]]
    labels = None
    if "class" in triples and triples["class"].notna().any():
        known = triples.dropna(subset="class").drop_duplicates("resource").set_index("resource")["class"].to_dict()
        labels = [known.get(item.id) for item in items]
    return Corpus(items, labels, skipped=list(triples.attrs.get("skipped", [])))
