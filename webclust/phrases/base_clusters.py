"""Base clusters: the phrases that several documents share, scored and ranked, and how much they overlap."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from webclust.phrases.preparation import COMMON_CHARACTERS
from webclust.phrases.suffixes import find_nodes
from webclust.text.sentences import Sentences


def length_weight(m: int) -> float:
    """f(m), for a phrase of m words. Zamir and Etzioni give its shape but no figures."""
    return 0.5 if m == 1 else min(m, 6)


@dataclass(frozen=True)
class BaseClusters:
    """Shared phrases, best first. A phrase is known by its number, which is called `base` here."""

    sentences: Sentences
    starts: list[np.ndarray]  # where each phrase first occurs in each of its documents
    lengths: np.ndarray
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def phrase(self, base: int) -> tuple[str, ...]:
        """A phrase as terms."""
        return self.sentences.phrase(self.starts[base][0], self.lengths[base])

    def label(self, base: int, avoid: Container[str] = ()) -> str:
        """A phrase as the texts spell it."""
        return self.sentences.spell(self.starts[base], self.lengths.item(base), avoid)

    def documents(self, *group: int) -> list[int]:
        """The positions of the texts that hold any of these phrases."""
        return sorted(set().union(*(self.holders[base] for base in group)))

    def ranked(self, groups: np.ndarray, among: Iterable[int] | None = None) -> list[list[int]]:
        """The base clusters of each group, given each one's group. A group scores their sum, and the best is first."""
        found: dict[int, list[int]] = {}
        totals: dict[int, float] = {}
        for base in range(len(self)) if among is None else among:
            group = groups.item(base)
            found.setdefault(group, []).append(base)
            totals[group] = totals.get(group, 0) + self.scores.item(base)
        return [found[group] for group in sorted(found, key=totals.__getitem__, reverse=True)]

    @cached_property
    def holders(self) -> list[list[int]]:
        """The positions of the texts that hold each phrase."""
        return [self.sentences.documents[places].tolist() for places in self.starts]

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many documents hold each phrase."""
        return np.array([len(places) for places in self.starts], dtype=int)

    @cached_property
    def members(self) -> sparse.csr_array:
        """A row for each phrase, with a 1 for each document that holds it."""
        columns = np.fromiter(chain.from_iterable(self.holders), int)
        row_starts = np.append(0, np.cumsum(self.sizes))
        shape = (len(self), self.sentences.n_documents)
        return sparse.csr_array((np.ones(len(columns)), columns, row_starts), shape=shape)

    @cached_property
    def shared(self) -> np.ndarray:
        """|A ∩ B| for every two base clusters, with zeros on the diagonal."""
        counts = (self.members @ self.members.T).toarray()
        np.fill_diagonal(counts, 0)
        return counts

    def overlap(self) -> np.ndarray:
        """The smaller of |A ∩ B| / |A| and |A ∩ B| / |B|. STC links A and B if it is above a half."""
        return self.shared / np.maximum.outer(self.sizes, self.sizes)

    def jaccard(self) -> np.ndarray:
        """|A ∩ B| / |A ∪ B|, the weight of an edge in STCC."""
        union = np.add.outer(self.sizes, self.sizes) - self.shared
        return self.shared / union


def find_base_clusters(
    sentences: Sentences,
    *,
    min_documents: int = 2,
    max_share: float = 1.0,
    ignored: Iterable[str] = (),
    longest_only: bool = False,
    limit: int | None = None,
    f: Callable[[int], float] = length_weight,
) -> BaseClusters:
    """The best `limit` base clusters. A phrase held by the documents B scores |B| f(m) (Zamir and Etzioni, 1998).

    B has at least `min_documents`. m counts the terms that are in at most `max_share` of the documents and are not
    `ignored`. `longest_only` keeps one phrase, the best and then the longest, for each distinct set of documents.
    Ties go by the alphabet, which is the order of the nodes' first suffixes.
    """
    nodes = find_nodes(sentences.tokens, sentences.documents)
    starts = nodes.suffixes[nodes.first]
    is_scored = _is_scored(sentences, max_share, frozenset(ignored))
    scored_before = np.append(0, np.cumsum(is_scored[sentences.tokens]))
    m = scored_before[starts + nodes.length] - scored_before[starts]
    f_of = np.array([f(length) for length in range(m.max(initial=0) + 1)], dtype=float)
    scores = nodes.size * f_of[m]

    is_phrase = (nodes.length > 1) | _stands_alone(sentences)[sentences.tokens[starts]]
    kept = np.flatnonzero((nodes.size >= min_documents) & (scores > 0) & is_phrase)
    if longest_only:
        kept = kept[np.lexsort((nodes.first[kept], -nodes.length[kept], -scores[kept]))]
        _, first_of_each_set = np.unique(nodes.signature[kept], return_index=True)
        kept = kept[first_of_each_set]
    best_first = np.lexsort((nodes.length[kept], nodes.first[kept], -scores[kept]))
    kept = kept[best_first[:limit]]
    places = [nodes.first_occurrences(node, sentences.documents) for node in kept.tolist()]
    return BaseClusters(sentences, places, nodes.length[kept], scores[kept])


def _is_scored(sentences: Sentences, max_share: float, ignored: frozenset[str]) -> np.ndarray:
    """Whether each term adds to a phrase's score: it is in at most `max_share` of the documents, and not ignored."""
    n_documents = sentences.n_documents
    pairs = np.sort(sentences.tokens * n_documents + sentences.documents)  # a term and a document as one number
    distinct_pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    document_frequency = np.bincount(distinct_pairs // n_documents, minlength=len(sentences.terms))
    return (document_frequency <= max_share * n_documents) & ~_is_among(sentences.terms, ignored)


def _stands_alone(sentences: Sentences) -> np.ndarray:
    """Whether each term can be a phrase by itself.

    Any word can. A Chinese character can if it is somewhere part of a longer word, and is not a very common one.
    """
    word_lengths = sentences.spans[:, 1] - sentences.spans[:, 0]
    uses_in_words = np.bincount(sentences.tokens[word_lengths > 1], minlength=len(sentences.terms))
    return (uses_in_words > 0) & ~_is_among(sentences.terms, COMMON_CHARACTERS)


def _is_among(terms: list[str], wanted: frozenset[str]) -> np.ndarray:
    return np.fromiter(map(wanted.__contains__, terms), bool, len(terms))
