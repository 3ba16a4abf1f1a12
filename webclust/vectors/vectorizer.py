"""The one TF-IDF behind cluster(), for pages, short texts and tags alike."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from webclust.clustering.matrices import unit_rows
from webclust.records import Document
from webclust.text import Language, Template, find_template, get_language
from webclust.text.filler import WEB_WORDS
from webclust.vectors.fields import BATCH, USER, Fields, count_tags, count_words, features_of

TERMS_PER_ITEM = 80  # the rest of a long page is noise, and slow
TITLE_SHARE = 0.3  # the least weight of a title against its body, however long that is
USER_SHARE = 0.75  # the weight of a resource's users against its tags
QUERY_SHARE = 0.7  # a word in more of the texts than this is taken for what was searched for
_FEW_TERMS, _TRACE = 10, 0.01


@dataclass(eq=False)
class Vectorizer:
    """Items as float32 unit rows: log(1 + count) * log(items / holders), over each item's heaviest terms.

    Parameters
    ----------
    kind : "words" takes Documents. "tags" takes a DataFrame of triples, and gives a row for each resource in order of
        first appearance.
    language : a language's code, or None for each document's own.
    stop_words, query : words or tags to ignore, besides the language's own; and what was searched for, likewise.

    Attributes
    ----------
    terms_, weights_ : each column's word and its rarity. For tags, `n_tags_` tags and then users, as "user: name".
    template_, language_ : what sites repeat, and how words become terms.
    languages_ : how many documents were in each language, commonest first.
    own_, item_languages_ : each fitted document without its template, and its language. Not in `state()`.
    """

    kind: Literal["words", "tags"] = "words"
    _: KW_ONLY
    language: str | Language | None = None
    stop_words: Sequence[str] = ()
    query: str | None = None

    def fit(self, items: Any) -> Self:
        """Learn the template, the terms and their weights. The order of the items does not matter."""
        self.fit_transform(items)
        return self

    def fit_transform(self, items: Any) -> sparse.csr_array:
        """Fit, and give the items' rows."""
        documents = items if self.kind == "words" else []
        self.template_ = find_template(documents)
        parts = list(map(self.template_.split, documents))
        self.own_ = [own for own, _ in parts]
        texts = (f"{own.title} {own.text}" for own in self.own_)
        self.language_ = get_language(self.language, texts, extra_stop_words=self.stop_words)
        fields = self._count(items, parts)
        del parts  # the templates' text can be as much as the pages' own
        self.item_languages_, self.languages_ = fields.languages, dict(Counter(sorted(fields.languages)).most_common())
        held = fields.main + fields.side
        held.data[:] = 1
        holders = held.sum(axis=0)
        rarity = (held.shape[0] + 1) / np.maximum(holders, 1)
        # A word that one language has everywhere is not rare, or a site would cluster by language.
        for code, n in self.languages_.items() if len(self.languages_) > 1 else ():
            if n >= 2 * _FEW_TERMS:
                rarity = np.minimum(rarity, (n + 1) / np.maximum((np.array(fields.languages) == code) @ held, 1e-9))
        # A term of one item links nothing. It keeps a trace of weight where it may be all that tells two items apart.
        wanted = self._telling(fields.terms, holders, held.shape[0])
        wanted &= (holders > 1) | ((held @ (wanted & (holders > 1)) < _FEW_TERMS) @ held > 0)
        self.terms_, self.weights_ = fields.terms[wanted], (np.log(rarity) * np.where(holders > 1, 1, _TRACE))[wanted]
        # Where each resource has one user, users show whose list it came from rather than a shared taste.
        is_shared = np.diff(fields.side.indptr) > 1
        self.side_share_ = TITLE_SHARE if self.kind == "words" else USER_SHARE * float(is_shared.mean()) ** 0.5
        return self._weigh(fields)

    def transform(self, items: Any) -> sparse.csr_array:
        """The rows of any items, in the columns of `terms_`. An item with none of those terms gets an empty row."""
        return self._weigh(self._count(items, map(self.template_.split, items)))

    @property
    def n_tags_(self) -> int:
        return sum(not term.startswith(USER) for term in self.terms_)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs, as JSON values and one numeric array."""
        return {
            "settings": asdict(self) | {"language": self.language if isinstance(self.language, str) else None},
            "template": self.template_.state(),
            "codes": [self.language_.codes, self.language_.others],
            "terms": self.terms_.tolist(),
            "weights": self.weights_,
            "side_share": self.side_share_,
            "languages": self.languages_,
        }

    def _count(self, items: Any, parts: Iterable[tuple[Document, Document]]) -> Fields:
        return count_tags(items) if self.kind == "tags" else count_words(list(parts), self.language_)

    def _telling(self, terms: np.ndarray, holders: np.ndarray, n_items: int) -> np.ndarray:
        """Which terms can tell a topic: all but the query's, the ignored tags and the web's filler."""
        if self.kind == "tags":
            unwanted = {tag.casefold() for tag in [*self.stop_words, self.query or ""]}
            return np.array([term.casefold() not in unwanted for term in terms], dtype=bool)
        ignored = WEB_WORDS.union(*map(features_of, self.language_.terms(self.query or "")))
        wanted = np.array([term not in ignored for term in terms], dtype=bool)
        # A few words in nearly every text are the query. If there are many, the texts are copies of each other.
        everywhere = holders > max(QUERY_SHARE * n_items, 5)
        if holders[everywhere].sum() < holders.sum() / 2:
            wanted &= ~everywhere
        return wanted if wanted.any() else ~wanted

    def _weigh(self, fields: Fields) -> sparse.csr_array:
        move, starts = fields.move_to(self.terms_), range(0, fields.main.shape[0] or 1, BATCH)
        batches = (self._rows(fields.main[n : n + BATCH] @ move, fields.side[n : n + BATCH] @ move) for n in starts)
        return sparse.vstack(list(batches), format="csr")

    def _rows(self, main: sparse.csr_array, side: sparse.csr_array) -> sparse.csr_array:
        for field in (main, side):
            field.sort_indices()
            field.data = np.log1p(field.data) * self.weights_.astype(np.float32)[field.indices]
        shares = np.full(main.shape[0], self.side_share_, np.float32)
        if self.kind == "words":  # a snippet's title keeps its natural weight, which is more
            lengths = [np.sqrt(field.power(2).sum(axis=1)) for field in (main, side)]
            shares = np.maximum(shares, lengths[1] / np.maximum(lengths[0], 1e-3))
        rows = sparse.csr_array(unit_rows(main) + unit_rows(side).multiply(shares[:, None]))
        for row in np.flatnonzero(np.diff(rows.indptr) > TERMS_PER_ITEM):
            values = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
            values[values < np.partition(values, -TERMS_PER_ITEM)[-TERMS_PER_ITEM]] = 0
        return unit_rows(rows.sorted_indices()).copy()  # which lets go of the room that the dropped terms took


def restore(state: Mapping[str, Any]) -> Vectorizer:
    """The fitted Vectorizer whose `state()` this is."""
    fitted, (codes, others) = Vectorizer(**state["settings"]), state["codes"]
    fitted.language_ = get_language(Language(tuple(codes), tuple(others)), extra_stop_words=fitted.stop_words)
    fitted.terms_, fitted.weights_ = np.array(state["terms"], dtype=object), np.asarray(state["weights"])
    fitted.template_, fitted.side_share_ = Template.restore(state["template"]), state["side_share"]
    fitted.languages_ = dict(state["languages"])
    fitted.own_ = []
    return fitted
