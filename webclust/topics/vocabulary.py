"""Vectors for a few further items, without reading all the old ones again."""

from collections import Counter
from collections.abc import Sequence
from copy import copy

import numpy as np
from scipy import sparse

from webclust.records import Document
from webclust.text import OwnPages
from webclust.topics.items import Items
from webclust.vectors import Vectorizer

MOST_ADDED = 0.1  # the share of the items that may have come since the vectorizer was last fitted
SAMPLE = 100  # about how many old items are read beside the new
FOREIGN_TEMPLATE = 0.2  # the share of the new items' text from which an unknown template shows another site


def extend(old: Items, added: Sequence[Document]) -> tuple[Vectorizer, sparse.csr_array] | None:
    """The old vectorizer with the terms that these documents bring, and the rows of the old items and then of these.

    The old terms keep their weights, and so the old rows stay as they are. That will not do, and None is given, if many
    items have been added in this way, or if these are in another language or on another template.
    """
    n_items = len(old.corpus) + len(added)
    if old.n_added + len(added) > MOST_ADDED * n_items:
        return None
    # Beside some old items, the words of the query are again in nearly every text, and so are again left out.
    sample = old.corpus.items[:: 1 + len(old.corpus) // max(SAMPLE, len(added))]
    trial = copy(old.vectorizer)
    rows = trial.fit_transform([*added, *sample])
    languages = Counter(trial.item_languages_[: len(added)])
    if languages.keys() - old.vectorizer.languages_.keys() or _has_foreign_template(added, old.vectorizer, trial):
        return None

    n_holders = np.bincount(rows[: len(added)].indices, minlength=len(trial.terms_))
    known = set(old.vectorizer.terms_)
    brought = [column for column in np.flatnonzero(n_holders > 1) if trial.terms_[column] not in known]
    vectorizer = copy(old.vectorizer)
    vectorizer.terms_ = np.append(vectorizer.terms_, trial.terms_[brought])
    vectorizer.weights_ = np.append(vectorizer.weights_, np.log((n_items + 1) / n_holders[brought]))  # their IDF
    vectorizer.languages_ = dict((Counter(vectorizer.languages_) + languages).most_common())
    widened = old.vectors.copy()
    widened.resize(len(old.corpus), len(vectorizer.terms_))
    return vectorizer, sparse.vstack([widened, vectorizer.transform(added)], format="csr")


def _has_foreign_template(documents: Sequence[Document], old: Vectorizer, trial: Vectorizer) -> bool:
    """Whether the template that the trial found takes much more out of the documents than the old one does."""
    before = OwnPages.of(documents, old.template_)
    after = OwnPages.of(before, trial.template_)
    length_before = sum(len(document.title) + len(document.text) for document in before)
    length_after = sum(len(document.title) + len(document.text) for document in after)
    return length_after < (1 - FOREIGN_TEMPLATE) * length_before
