"""The one TF-IDF behind cluster(), for pages, short texts and tags alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from tempfile import SpooledTemporaryFile
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.matrices import unit_rows
from webclust.text import Language, OwnPages, Template, find_template, get_language
from webclust.text.detection import OPENING, han_language
from webclust.text.filler import WEB_WORDS
from webclust.vectors.fields import USER, Batches, Fields, count_tags, count_words, features_of

TERMS_PER_ITEM = 80  # the rest of a long page is noise, and slow
TITLE_SHARE = 0.3  # the least weight of a title against its body, however long that is
USER_SHARE = 0.75  # the weight of a resource's users against its tags
QUERY_SHARE = 0.7  # a word in more of the texts than this is taken for what was searched for,
FEWEST_WITH_QUERY = 6  # if they are at least this many
FEW_TERMS = 10  # an item that shares fewer terms with others also keeps those that it alone has,
LONE_TERM_WEIGHT = 0.01  # at this share of their weight
FEWEST_IN_LANGUAGE = 20  # documents, for a language to have document frequencies of its own
MOST_BYTES_OF_COUNTS = 50_000_000  # in memory. Those of some 10,000 long pages take more, and wait on disk


@dataclass(eq=False)
class Vectorizer:
    """Items as float32 unit rows: TF-IDF, log(1 + count) * log((N + 1) / df), over each item's heaviest terms.

    N is the number of items, and df (document frequency) the number that have the term.

    Parameters
    ----------
    kind : "words" takes Documents. "tags" takes a DataFrame of triples, and gives a row for each resource in order of
        first appearance.
    language : a language's code, or None for each document's own.
    stop_words, query : words or tags to ignore, besides the language's own; and what was searched for, likewise.

    Attributes
    ----------
    terms_, weights_ : each column's word and its IDF. For tags, `n_tags_` tags and then users, as "user: name".
    template_, language_ : what sites repeat, and how words become terms.
    with_characters_ : whether Chinese words also count for their characters. Japanese ones are better off without.
    side_share_ : the weight of titles against bodies, or of users against tags.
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
        self.own_ = OwnPages.of(documents, self.template_)
        openings = (f"{own.title} {own.text[:OPENING]}" for own in self.own_)
        self.language_ = get_language(self.language, openings, extra_stop_words=self.stop_words)
        self.with_characters_ = han_language(self.language_.codes + self.language_.others) != "ja"

        if self.kind == "tags":
            tags = count_tags(items)
            # Where each resource has one user, users show whose list it came from rather than a shared taste.
            has_several_users = np.diff(tags.side.indptr) > 1
            self.side_share_ = USER_SHARE * float(has_several_users.mean()) ** 0.5
            return self._fit_to([tags])
        self.side_share_ = TITLE_SHARE
        with SpooledTemporaryFile(MOST_BYTES_OF_COUNTS) as file:
            return self._fit_to(Batches(count_words(self.own_, self.language_, self.with_characters_), file))

    def transform(self, items: Any) -> sparse.csr_array:
        """The rows of any items, in the columns of `terms_`. An item with none of those terms gets an empty row."""
        if self.kind == "tags":
            return self._weigh([count_tags(items)])
        pages = OwnPages.of(items, self.template_)
        return self._weigh(count_words(pages, self.language_, self.with_characters_))

    @property
    def n_tags_(self) -> int:
        """How many of `terms_` are tags. The users come after them."""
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
            "with_characters": self.with_characters_,
        }

    def _fit_to(self, batches: Iterable[Fields]) -> sparse.csr_array:
        """Learn the languages, the terms and their weights from counts, and give their rows."""
        all_terms: dict[str, None] = {}
        n_items = 0
        self.item_languages_ = []
        for batch in batches:
            all_terms |= dict.fromkeys(batch.terms)
            n_items += batch.main.shape[0]
            self.item_languages_ += batch.languages
        self.languages_ = dict(Counter(sorted(self.item_languages_)).most_common())
        terms = pd.Index(sorted(all_terms) if self.kind == "words" else list(all_terms), dtype=object)
        self.terms_, self.weights_ = self._choose_terms(batches, terms, n_items)
        return self._weigh(batches)

    def _choose_terms(self, batches: Iterable[Fields], terms: pd.Index, n_items: int) -> tuple[np.ndarray, np.ndarray]:
        """Which of the terms get a column, and the weight of each."""
        document_frequency, frequencies_by_language = _document_frequencies(batches, terms)
        is_wanted = self._can_tell_topics(terms.to_numpy(), document_frequency, n_items)

        # A term of one item links nothing. It keeps a trace of weight where it may be all that tells two items apart.
        is_shared = document_frequency > 1
        is_in_sparse_item = np.zeros(len(terms), bool)
        for batch in batches:
            has_term = batch.has_term()
            places = batch.places_in(terms)
            is_sparse_item = has_term @ (is_wanted & is_shared)[places] < FEW_TERMS
            is_in_sparse_item[places] |= is_sparse_item @ has_term > 0
        is_wanted &= is_shared | is_in_sparse_item

        # A word that one language has everywhere is not rare, or a site would cluster by language.
        rarity = (n_items + 1) / np.maximum(document_frequency, 1)
        for code, n_documents in self.languages_.items():
            if FEWEST_IN_LANGUAGE <= n_documents < n_items:
                rarity = np.minimum(rarity, (n_documents + 1) / np.maximum(frequencies_by_language[code], 1e-9))
        weights = np.log(rarity) * np.where(is_shared, 1, LONE_TERM_WEIGHT)
        return terms.to_numpy()[is_wanted], weights[is_wanted]

    def _can_tell_topics(self, terms: np.ndarray, document_frequency: np.ndarray, n_items: int) -> np.ndarray:
        """Which terms can tell a topic: all but the query's, the ignored tags and the web's filler."""
        if self.kind == "tags":
            ignored_tags = {tag.casefold() for tag in [*self.stop_words, self.query or ""]}
            return np.array([term.casefold() not in ignored_tags for term in terms], dtype=bool)
        query_terms = self.language_.terms(self.query or "")
        ignored = WEB_WORDS.union(*map(features_of, query_terms))
        is_wanted = np.array([term not in ignored for term in terms], dtype=bool)

        # A few words in nearly every text are the query. If there are many, the texts are copies of each other.
        is_everywhere = (document_frequency > QUERY_SHARE * n_items) & (document_frequency >= FEWEST_WITH_QUERY)
        are_copies = document_frequency[is_everywhere].sum() >= document_frequency.sum() / 2
        if not are_copies:
            is_wanted &= ~is_everywhere
        if not is_wanted.any():  # filler is better than nothing
            is_wanted[:] = True
        return is_wanted

    def _weigh(self, batches: Iterable[Fields]) -> sparse.csr_array:
        """Counts as rows over `terms_`."""
        terms = pd.Index(self.terms_, dtype=object)
        rows = []
        for batch in batches:
            move = batch.move_to(terms)
            main = self._tf_idf(batch.main @ move)
            side = self._tf_idf(batch.side @ move)
            rows.append(_heaviest_terms(self._mixed(main, side)))
        return sparse.vstack(rows, format="csr")

    def _tf_idf(self, counts: sparse.csr_array) -> sparse.csr_array:
        """The counts, changed in place to log(1 + count) * weight."""
        counts.sort_indices()
        counts.data = np.log1p(counts.data) * self.weights_.astype(np.float32)[counts.indices]
        return counts

    def _mixed(self, main: sparse.csr_array, side: sparse.csr_array) -> sparse.csr_array:
        """main / |main| + share * side / |side|. A title keeps its natural share, |side| / |main|, if that is more."""
        shares = np.full(main.shape[0], self.side_share_, np.float32)
        if self.kind == "words":
            main_lengths = np.sqrt(main.power(2).sum(axis=1))
            side_lengths = np.sqrt(side.power(2).sum(axis=1))
            shares = np.maximum(shares, side_lengths / np.maximum(main_lengths, 1e-3))
        return sparse.csr_array(unit_rows(main) + unit_rows(side).multiply(shares[:, None]))


def _document_frequencies(batches: Iterable[Fields], terms: pd.Index) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """How many items have each term: in all, and in each language."""
    in_all = np.zeros(len(terms), np.float32)
    by_language: dict[str, np.ndarray] = defaultdict(lambda: np.zeros_like(in_all))
    for batch in batches:
        has_term = batch.has_term()
        places = batch.places_in(terms)
        in_all[places] += has_term.sum(axis=0)
        for code in set(batch.languages):
            by_language[code][places] += (np.array(batch.languages) == code) @ has_term
    return in_all, by_language


def _heaviest_terms(rows: sparse.csr_array) -> sparse.csr_array:
    """Unit rows with only each one's TERMS_PER_ITEM heaviest terms, and any that tie with the last."""
    for row in np.flatnonzero(np.diff(rows.indptr) > TERMS_PER_ITEM):
        weights = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        least_kept = np.partition(weights, -TERMS_PER_ITEM)[-TERMS_PER_ITEM]
        weights[weights < least_kept] = 0
    rows.eliminate_zeros()
    return unit_rows(rows.sorted_indices()).copy()  # a copy lets go of the room that the dropped terms took


def restore(state: Mapping[str, Any]) -> Vectorizer:
    """The fitted Vectorizer whose `state()` this is."""
    fitted = Vectorizer(**state["settings"])
    codes, others = state["codes"]
    fitted.language_ = get_language(Language(tuple(codes), tuple(others)), extra_stop_words=fitted.stop_words)
    fitted.template_ = Template.restore(state["template"])
    fitted.terms_ = np.array(state["terms"], dtype=object)
    fitted.weights_ = np.asarray(state["weights"])
    fitted.side_share_ = state["side_share"]
    fitted.with_characters_ = state.get("with_characters", True)  # a state without it counted them in any language
    fitted.languages_ = dict(state["languages"])
    fitted.own_ = OwnPages([], fitted.template_)
    return fitted
