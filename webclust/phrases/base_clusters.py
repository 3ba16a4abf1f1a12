"""Base clusters: the phrases that several documents share, scored and ranked, and how much they overlap."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property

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
    """Shared phrases, best first. Row i of `members` marks the documents that hold phrase i."""

    sentences: Sentences
    starts: list[np.ndarray]  # where each phrase first occurs in each of its documents
    lengths: np.ndarray
    scores: np.ndarray
    members: sparse.csr_array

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
        return sorted({text for base in group for text in self.sentences.documents[self.starts[base]].tolist()})

    def ranked(self, groups: np.ndarray, among: Iterable[int] | None = None) -> list[list[int]]:
        """The base clusters of each group, given each one's group. A group scores their sum, and the best is first."""
        found: dict[int, list[int]] = {}
        for base in range(len(self)) if among is None else among:
            found.setdefault(groups.item(base), []).append(base)
        return sorted(found.values(), key=lambda group: -sum(map(self.scores.item, group)))

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many documents hold each phrase."""
        return np.diff(self.members.indptr)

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
        return self.shared / (np.add.outer(self.sizes, self.sizes) - self.shared)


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
    """The best `limit` base clusters. A phrase held by the documents B scores |B| f(m); ties go by the alphabet.

    B has at least `min_documents`. m counts the terms that are in at most `max_share` of the documents and are not
    `ignored`. `longest_only` keeps one phrase, the best and then the longest, for each distinct set of documents.
    A lone Chinese character is a phrase only if it is not a very common one and is somewhere part of a longer word.
    """
    tokens, n_documents = sentences.tokens, sentences.n_documents
    nodes = find_nodes(tokens, sentences.documents)
    starts = nodes.suffixes[nodes.first]

    spread = np.bincount(np.unique(tokens * n_documents + sentences.documents) // n_documents, minlength=1)
    counts = spread <= max_share * n_documents
    if ignored := set(ignored):
        counts &= [term not in ignored for term in sentences.terms]
    before = np.concatenate([[0], np.cumsum(counts[tokens])])
    lengths, which = np.unique(before[starts + nodes.length] - before[starts], return_inverse=True)
    scores = nodes.size * np.array([f(m) for m in lengths.tolist()], dtype=float)[which]

    in_a_word = np.bincount(tokens, sentences.spans[:, 1] - sentences.spans[:, 0] > 1, minlength=1) > 0
    stands_alone = in_a_word & [term not in COMMON_CHARACTERS for term in sentences.terms]
    is_phrase = (nodes.length > 1) | stands_alone[tokens[starts]]

    kept = np.flatnonzero((nodes.size >= min_documents) & (scores > 0) & is_phrase)
    if longest_only:
        kept = kept[np.lexsort((nodes.first[kept], -nodes.length[kept], -scores[kept]))]
        kept = kept[np.unique(nodes.signature[kept], return_index=True)[1]]
    kept = kept[np.lexsort((nodes.length[kept], nodes.first[kept], -scores[kept]))][:limit]

    places = [nodes.first_occurrences(node, sentences.documents) for node in kept.tolist()]
    holders = sentences.documents[np.concatenate([nodes.suffixes[:0], *places])]
    cells = np.ones(len(holders)), holders, np.cumsum([0, *map(len, places)])
    members = sparse.csr_array(cells, shape=(len(kept), n_documents))
    return BaseClusters(sentences, places, nodes.length[kept], scores[kept], members)
