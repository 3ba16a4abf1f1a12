"""The one TF-IDF behind cluster(), for pages, short texts and tags alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from webclust.clustering.matrices import heaviest, unit_rows
from webclust.records import Document
from webclust.text import Template, find_template
from webclust.text.filler import WEB_WORDS
from webclust.vectors.fields import USER, Fields, count_tags, count_words

TERMS_PER_ITEM = 80  # the rest of a long page is noise, and slow
FEW_TERMS, TRACE = 10, 0.01
TITLE_SHARE = 0.3  # the least weight of a title against its body, however long that is
USER_SHARE = 0.75  # the weight of a resource's users against its tags
QUERY_SHARE = 0.7  # a word in more of the texts than this is taken for what was searched for


@dataclass(eq=False)
class Vectorizer:
    """Items as float32 unit rows: (1 + log count) * log(items / holders), over each item's heaviest terms.

    Parameters
    ----------
    kind : "words" takes Documents. "tags" takes a DataFrame of triples, and gives a row for each resource in order of
        first appearance.
    language : a language's code, or None for each document's own.
    stop_words : words to ignore, besides the language's own.
    query : what was searched for. Its words are ignored too.

    Attributes
    ----------
    terms_ : what each column stands for: words; or `n_tags_` tags and then users, as "user: name".
    weights_ : each term's rarity.
    template_ : the lines and the ends of titles that sites repeat.
    languages_ : how many documents were in each language, commonest first.
    item_languages_ : the language of each document that was fitted. It is no part of `state()`.
    """

    kind: Literal["words", "tags"] = "words"
    _: KW_ONLY
    language: str | None = None
    stop_words: Sequence[str] = ()
    query: str | None = None

    def fit(self, items: Any) -> Self:
        """Learn the template, the terms and their weights. The order of the items does not matter."""
        self.fit_transform(items)
        return self

    def fit_transform(self, items: Any) -> sparse.csr_array:
        """Fit, and give the items' rows."""
        self.template_ = find_template(items) if self.kind == "words" else Template()
        fields = self._count(items)
        self.item_languages_, self.languages_ = fields.languages, dict(Counter(sorted(fields.languages)).most_common())
        held = (fields.main + fields.side).sign()
        holders = np.bincount(held.indices, minlength=len(fields.terms))
        wanted = self._telling(fields.terms, holders, len(held.indptr) - 1)
        # A term of one item links nothing. It keeps a trace of weight where it may be all that tells two items apart.
        is_bare = held @ (wanted & (holders > 1)) < FEW_TERMS
        wanted &= (holders > 1) | (is_bare @ held > 0)
        rarity = np.log((held.shape[0] + 1) / np.maximum(holders, 1)) * np.where(holders > 1, 1, TRACE)
        self.terms_, self.weights_ = fields.terms[wanted], rarity[wanted]
        # Where each resource has one user, users show whose list it came from rather than a shared taste.
        is_shared = np.diff(fields.side.indptr) > 1
        self.side_share_ = TITLE_SHARE if self.kind == "words" else USER_SHARE * float(is_shared.mean()) ** 0.5
        return self._weigh(fields)

    def transform(self, items: Any) -> sparse.csr_array:
        """The rows of any items, in the columns of `terms_`. An item with none of those terms gets an empty row."""
        if not len(items):
            return sparse.csr_array((0, len(self.terms_)), dtype=np.float32)
        return self._weigh(self._count(items))

    @property
    def n_tags_(self) -> int:
        return sum(not term.startswith(USER) for term in self.terms_)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs, as JSON values and numeric arrays."""
        return {
            "settings": asdict(self) | {"stop_words": list(self.stop_words)},
            "template": self.template_.state(),
            "terms": self.terms_.tolist(),
            "weights": self.weights_,
            "side_share": self.side_share_,
            "languages": self.languages_,
        }

    def _count(self, items: Any) -> Fields:
        if self.kind == "tags":
            return count_tags(items)
        return count_words(items, self.template_, self.language, self.stop_words)

    def _telling(self, terms: np.ndarray, holders: np.ndarray, n_items: int) -> np.ndarray:
        """Which terms can tell a topic: any tag, and any word but the query's and the web's filler."""
        if self.kind == "tags":
            return np.ones(len(terms), bool)
        asked = count_words([Document("", text=self.query)], Template(), self.language, ()).terms if self.query else ()
        ignored = WEB_WORDS.union(asked)
        wanted = np.array([term not in ignored for term in terms], dtype=bool)
        # A few words in nearly every text are the query. If there are many, the texts are copies of each other.
        everywhere = holders > max(QUERY_SHARE * n_items, 5)
        if holders[everywhere].sum() < holders.sum() / 2:
            wanted &= ~everywhere
        return wanted if wanted.any() else ~wanted

    def _weigh(self, fields: Fields) -> sparse.csr_array:
        _, main, side, _ = fields.over(self.terms_)
        for field in (main, side):
            field.sort_indices()
            field.data = np.log1p(field.data) * self.weights_.astype(np.float32)[field.indices]
        shares = np.full(main.shape[0], self.side_share_, np.float32)
        if self.kind == "words":  # a snippet's title keeps its natural weight, which is more
            lengths = [np.sqrt(field.power(2).sum(axis=1)) for field in (main, side)]
            shares = np.maximum(shares, lengths[1] / np.maximum(lengths[0], 1e-3))
        rows = unit_rows(main) + sparse.diags_array(shares) @ unit_rows(side)
        return unit_rows(heaviest(rows, TERMS_PER_ITEM).sorted_indices())


def restore(state: Mapping[str, Any]) -> Vectorizer:
    """The fitted Vectorizer whose `state()` this is."""
    fitted = Vectorizer(**state["settings"])
    fitted.template_ = Template.restore(state["template"])
    fitted.terms_, fitted.weights_ = np.array(state["terms"], dtype=object), np.asarray(state["weights"])
    fitted.side_share_, fitted.languages_ = state["side_share"], dict(state["languages"])
    return fitted
