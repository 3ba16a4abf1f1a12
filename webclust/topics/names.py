"""Names for a tree of clusters: a few phrases that between them cover a node's members, and that other items lack.

A term's merit for a node is quality * precision ^ STRICTNESS, where precision = inside / (inside + outside) compares
its mean weight in the node with that in the node's siblings and in all other items. The name is a greedy set cover:
the term with the most merit * (weight in the members that are not yet covered) comes next, grown into its phrase.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from webclust.nodes import Node
from webclust.records import Document
from webclust.text import Language, shorten
from webclust.text.chinese import HAN
from webclust.topics.mentions import Mentions
from webclust.vectors import embed

STRICTNESS = 6  # the power of precision: how much better a word of this node alone is than one that others share
N_CANDIDATES = 12  # terms that are considered for each node
NEXT_PHRASE = 0.1  # the share of the first phrase's gain that a further one needs
MOST_PHRASES = 3
WIDTH = 36  # characters that further phrases must fit into
STEM = 4  # words that agree in this many first letters are one, like Hindu and Hinduism

Speller = Callable[[int, np.ndarray], str]  # from a term's column and a node's members to the words for its name


@dataclass(frozen=True)
class _Candidates:
    """A node's best terms: their columns, their merits, and their weights with a row for each member."""

    node: Node
    columns: np.ndarray
    merits: np.ndarray
    weights: np.ndarray


def name_nodes(
    root: Node,
    documents: Sequence[Document],
    language: str | Language | None = None,
    query: str | None = None,
    stop_words: Iterable[str] = (),
    *,
    embeddings: np.ndarray | None = None,
    model: str | None = None,
) -> Node:
    """The tree with a name of its own for every node that has none. The documents are without their template.

    Given the documents' `embeddings` and the `model` that made them, meaning helps to choose among the candidates.
    """
    return name_by_mentions(root, Mentions(documents, language, query, stop_words), embeddings, model)


def name_by_mentions(root: Node, mentions: Mentions, embeddings: np.ndarray | None, model: str | None) -> Node:
    """The same for documents that have been read already."""
    shortlists = list(_shortlists(root, mentions.weights, mentions.quality))
    if model and embeddings is not None:
        shortlists = _weighed_by_meaning(shortlists, mentions.terms, embeddings, model)
    return _named(root, shortlists, mentions.phrase)


def name_by_terms(root: Node, vectors: sparse.csr_array, terms: Sequence[str]) -> Node:
    """The same for rows whose first columns are `terms`, such as tags."""
    weights = sparse.csr_array(vectors[:, : len(terms)], dtype=float)
    shortlists = _shortlists(root, weights, quality=np.ones(len(terms)))
    return _named(root, shortlists, lambda column, _: shorten(str(terms[column])))


def _shortlists(root: Node, weights: sparse.csr_array, quality: np.ndarray) -> Iterator[_Candidates]:
    """The candidates of each node that has no name. Broad nodes come first, so that they have the first choice."""
    corpus_totals = weights.sum(axis=0)
    families = [(root, np.arange(len(corpus_totals)), corpus_totals)]  # a parent, its terms, and their total weights
    for parent, parent_columns, parent_totals in families:
        for node in parent.children:
            size = len(node.members)
            rows = weights[np.array(node.members, dtype=int)]
            columns, term_of_entry, n_holders = np.unique(rows.indices, return_inverse=True, return_counts=True)
            totals = np.bincount(term_of_entry, rows.data)
            if node.children:
                families.append((node, columns, totals))
            if node.name:
                continue

            inside = totals / max(size, 1)
            family_totals = parent_totals[np.searchsorted(parent_columns, columns)]
            in_siblings = (family_totals - totals) / (len(parent.members) - size + 1)
            in_all_others = (corpus_totals[columns] - totals) / (len(root.members) - size + 1)
            outside = (in_siblings + in_all_others) / 2
            merits = quality[columns] * (inside / (inside + outside)) ** STRICTNESS
            is_shared = n_holders > 1
            if merits[is_shared].any():  # one item's word names a node only if its members share none
                merits *= is_shared

            best = np.argsort(-_rounded(merits * totals), kind="stable")[:N_CANDIDATES]
            table = np.zeros((size, N_CANDIDATES + 1))  # the last column takes all the other terms
            place = np.full(len(columns), N_CANDIDATES)
            place[best] = np.arange(len(best))
            table[np.repeat(np.arange(size), np.diff(rows.indptr)), place[term_of_entry]] = rows.data
            yield _Candidates(node, columns[best], merits[best], table[:, : len(best)])


def _weighed_by_meaning(
    shortlists: list[_Candidates], terms: list[str], embeddings: np.ndarray, model: str
) -> list[_Candidates]:
    """The same candidates, with each merit multiplied by the term's cosine with what sets the node apart in meaning.

    That direction is the mean embedding of the node's members, less the mean of all items.
    """
    columns = sorted({column for candidates in shortlists for column in candidates.columns.tolist()})
    if not columns:
        return shortlists
    term_embeddings = embed([Document("", text=terms[column]) for column in columns], model)
    term_embeddings /= np.linalg.norm(term_embeddings, axis=1, keepdims=True)
    centre = embeddings.mean(axis=0)
    weighed = []
    for candidates in shortlists:
        direction = embeddings[list(candidates.node.members)].mean(axis=0) - centre
        direction /= max(np.linalg.norm(direction), 1e-6)
        cosines = term_embeddings[np.searchsorted(columns, candidates.columns)] @ direction
        weighed.append(replace(candidates, merits=candidates.merits * cosines.clip(min=0.01)))
    return weighed


def _named(root: Node, shortlists: Iterable[_Candidates], spell: Speller) -> Node:
    """The tree with each shortlist's node named. A name that is taken gets a further phrase, or else a number."""
    names = {}
    taken = {_as_set(node.name) for node in root.walk()}
    n_namesakes = Counter[str]()
    for candidates in shortlists:
        phrases: list[str] = []
        for phrase, share_of_gain in _cover(candidates, spell):
            is_free = bool(phrases) and _as_set(", ".join(phrases)) not in taken
            is_worth_adding = share_of_gain >= NEXT_PHRASE and len(", ".join([*phrases, phrase])) <= WIDTH
            if is_free and not is_worth_adding:
                break
            phrases.append(phrase)
            if len(phrases) == MOST_PHRASES:
                break

        plain_name = ", ".join(phrases) or "Untitled"
        name = plain_name
        while _as_set(name) in taken:
            n_namesakes[plain_name] += 1
            name = f"{plain_name} ({n_namesakes[plain_name] + 1})"
        taken.add(_as_set(name))
        names[candidates.node.id] = name
    return root.named(names)


def _cover(candidates: _Candidates, spell: Speller) -> Iterator[tuple[str, float]]:
    """Phrases that each cover most of what the earlier ones left, with their gain as a share of the first one's.

    No word comes twice, in any spelling.
    """
    members = np.array(candidates.node.members, dtype=int)
    merits = candidates.merits.copy()
    uncovered = np.ones(len(members))
    used_stems: set[str] = set()
    first_gain = 0.0
    for _ in candidates.columns:
        gains = _rounded(merits * (uncovered @ candidates.weights))
        best = gains.argmax()
        if gains[best] <= 0:
            return
        merits[best] = 0
        phrase = spell(candidates.columns[best], members)
        stems = _stems(phrase)
        if stems.isdisjoint(used_stems):
            first_gain = first_gain or gains[best]
            yield phrase, gains[best] / first_gain
            used_stems |= stems
            uncovered *= 1 - candidates.weights[:, best]


def _stems(phrase: str) -> set[str]:
    """The first letters of a phrase and of each word in it. Two phrases that share one say the same thing twice."""
    words = re.findall(r"\w+", phrase.casefold())
    humps = re.findall(r"[A-Z][a-z]{2,}", phrase)  # the parts of "WebBrowser"
    pairs_of_characters = re.findall(f"(?=([{HAN}]{{2}}))", phrase)  # Chinese and Japanese have no spaces
    parts = [*words, "".join(words), *map(str.casefold, humps), *pairs_of_characters]
    return {part.removesuffix("s")[:STEM] for part in parts}


def _rounded(scores: np.ndarray) -> np.ndarray:
    """Scores without the last digits, which depend on the order of the items and would decide ties."""
    return scores.astype(np.float32)


def _as_set(name: str) -> frozenset[str]:
    """A name's phrases, whatever their order and case."""
    return frozenset(name.casefold().split(", "))
