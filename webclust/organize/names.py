"""A name for each cluster: a phrase that many of its documents use, in different sentences, and that others do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from webclust.nodes import Node
from webclust.records import Document
from webclust.text import Language, get_language, shorten
from webclust.text.filler import VAGUE_WORDS, WEB_WORDS
from webclust.text.sentences import Sentences, prepare

_PAGES_READ = 1_000  # in all, unless there are so many clusters that each would get too few
_SHORT_TEXTS_READ = 3_000
_FEWEST_DOCUMENTS = 12
_EXCERPT = 250
_LENGTH_WEIGHTS = (1.0, 1.7, 1.9, 1.9)  # for phrases of one to four terms
_TITLE_WEIGHT = 2.0
_CANDIDATES = 30
# A cluster this large gets further phrases, up to three, until they cover this share of it.
_BROAD_SIZE, _MOST_PHRASES, _ENOUGH = 20, 3, 0.45
_ADVERBS = ("ally", "ely", "nly", "tly", "sly", "mente")
_WIDEST_GAP = len(" and ")  # between two terms of a name; with more function words it would be a clause


def name_nodes(
    root: Node,
    documents: Sequence[Document],
    language: str | None = None,
    query: str | None = None,
    stop_words: Iterable[str] = (),
) -> Node:
    """The tree with a name for every node that has none."""
    reader = get_language(
        language, (f"{item.title} {item.text[:1000]}" for item in documents), extra_stop_words=stop_words
    )
    names, nodes = {}, list(root.children)
    while nodes:
        labels = [number for number, node in enumerate(nodes) for _ in node.members]
        found = name_clusters([documents[n] for node in nodes for n in node.members], labels, reader, query)
        names |= {nodes[number].id: name for number, name in found.items() if not nodes[number].name}
        nodes = [child for node in nodes for child in node.children]
    return root.named(names)


def name_by_terms(root: Node, vectors: sparse.csr_array, terms: Sequence[str]) -> Node:
    """The tree with every unnamed node called after its heaviest terms."""
    weights = {node.id: vectors[list(node.members)].sum(axis=0)[: len(terms)] for node in root.walk() if not node.name}
    return root.named({id: ", ".join(str(terms[n]) for n in np.argsort(-row)[:2]) for id, row in weights.items()})


def name_clusters(
    documents: Sequence[Document], labels: ArrayLike, language: str | Language | None, query: str | None = None
) -> dict[int, str]:
    """A different name for every label but -1. The names do not depend on the order of the documents.

    A name is one phrase, or up to three with commas between them where one would describe little of a large cluster.
    """
    members: dict[int, list[Document]] = {}
    for document, label in zip(documents, np.asarray(labels).tolist(), strict=True):
        members.setdefault(label, []).append(document)
    if not members:
        return {}
    are_pages = np.mean([len(document.text) for document in documents]) > 4 * _EXCERPT
    quota = max(_FEWEST_DOCUMENTS, (_PAGES_READ if are_pages else _SHORT_TEXTS_READ) // len(members))
    excerpts = {label: _sample(items, quota) for label, items in members.items()}
    order = sorted(excerpts, key=lambda label: (-len(members[label]), excerpts[label]))
    texts = [field for label in order for excerpt in excerpts[label] for field in excerpt]
    language = get_language(language, texts)
    owners = np.repeat(np.arange(len(order)), [len(excerpts[label]) for label in order])
    sentences = prepare(texts, language)
    offers = _offers(sentences, owners, set(language.terms(query or "")))

    phrases: dict[int, list[str]] = {label: [] for label in order}
    taken, used = set[str](), set[frozenset[str]]()
    covered, said = defaultdict[int, set[int]](set), defaultdict[int, set[str]](set)
    for most in (1, _MOST_PHRASES):  # every cluster gets its first phrase before any gets a second
        for _, group, starts, length in offers:
            label, terms = order[group], frozenset(sentences.phrase(starts[0], length))
            if label == -1 or len(phrases[label]) >= most or terms in used:
                continue
            holders, read = set((sentences.documents[starts] // 2).tolist()), len(excerpts[label])
            is_broad = len(members[label]) >= _BROAD_SIZE and len(covered[label]) < _ENOUGH * read
            adds = said[label].isdisjoint(terms) and len(holders - covered[label]) > max(len(holders) / 2, 1)
            if phrases[label] and not (is_broad and adds):
                continue
            if (phrase := sentences.spell(starts, length)).casefold() not in taken:
                phrases[label].append(phrase)
                taken.add(phrase.casefold())
                used.add(terms)
                covered[label] |= holders
                said[label] |= terms
    names = {label: ", ".join(chosen) for label, chosen in phrases.items() if chosen or label == -1}
    taken |= {name.casefold() for name in names.values()}
    for label in order:
        if label not in names:
            names[label] = _fallback(excerpts[label], taken)
    return {label: names[label] for label in sorted(members) if label != -1}


def _sample(documents: list[Document], most: int) -> list[tuple[str, str]]:
    """Titles and excerpts of some documents, chosen by a checksum so that their order plays no part."""

    def checksum(document: Document) -> tuple[int, str, str]:
        return crc32((document.title + document.text[-50:]).encode(errors="replace")), document.title, document.text

    return [(shorten(item.title, _EXCERPT), _excerpt(item.text)) for item in sorted(documents, key=checksum)[:most]]


def _excerpt(text: str) -> str:
    """The opening of a text. A page's first lines are its menus, so it starts at the first line as long as prose."""
    if len(text) > _EXCERPT:
        text = next((line for line in text[:8000].split("\n") if len(line) > 100), text)
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rsplit(" ", 1)[0]


def _offers(sentences: Sentences, owners: np.ndarray, query: set[str]) -> list[tuple[float, int, np.ndarray, int]]:
    """Each group's best phrases as (-score, group, where the group has it, length), best first.

    Texts 2i and 2i + 1 are the title and excerpt of document i, which is in group owners[i].
    """
    tokens, n_groups = sentences.tokens, len(sizes := np.bincount(owners))
    documents = sentences.documents // 2
    groups = owners[documents]
    weights = np.where(sentences.documents % 2, 1.0, _TITLE_WEIGHT) * _novelty(tokens, groups)
    spread = np.bincount(np.unique(tokens * len(owners) + documents) // len(owners), minlength=len(sentences.terms))
    dull = np.array([term in WEB_WORDS or term in VAGUE_WORDS or term in query for term in sentences.terms])
    if n_groups > 1:
        dull |= spread > max(0.7 * len(owners), 5)  # a query that was not given
    lone = np.array([len(term) < 2 for term in sentences.terms])
    is_vague = np.array([term in VAGUE_WORDS for term in sentences.terms])
    is_adverb = np.array([term.endswith(_ADVERBS) for term in sentences.terms])
    loose = (lone | is_vague | is_adverb)[tokens]  # a poor first or last word
    telling = np.concatenate([[0], np.cumsum(~(dull | lone)[tokens])])
    vague = np.concatenate([[0], np.cumsum(is_vague[tokens])])

    offers, starts, phrases = [], np.flatnonzero(tokens), tokens[tokens > 0]
    for length in range(1, len(_LENGTH_WEIGHTS) + 1):
        if length > 1:
            last = starts + length - 1
            longer = (tokens[last] > 0) & (sentences.spans[last, 0] - sentences.spans[last - 1, 1] <= _WIDEST_GAP)
            starts = starts[longer]
            phrases = np.unique(phrases[longer] * len(spread) + tokens[starts + length - 1], return_inverse=True)[1]
        # One vote for each phrase and document: its weightiest occurrence.
        ranked = np.lexsort((-weights[starts], documents[starts], phrases))
        places, kinds = starts[ranked], phrases[ranked]
        votes = np.diff(kinds * len(owners) + documents[places], prepend=-1) > 0
        places, kinds = places[votes], kinds[votes]
        first = np.flatnonzero(np.diff(kinds * n_groups + groups[places], prepend=-1))
        if not len(first):
            break
        holders, place, group = np.diff(first, append=len(places)), places[first], groups[places[first]]
        inside = holders / sizes[group]
        outside = (np.bincount(kinds)[kinds[first]] - holders + 0.5) / (len(owners) - sizes[group] + 10)
        n_telling = telling[place + length] - telling[place]
        scores = np.add.reduceat(weights[places], first) / sizes[group] * (inside / (inside + 2 * outside)) ** 2
        scores *= np.array([0, *_LENGTH_WEIGHTS])[n_telling] * 1.1 ** (length - n_telling)
        scores *= np.where(holders > 1, 1, 0.1) * np.where(loose[place] | loose[place + length - 1], 0.4, 1)
        scores *= 0.5 ** (vague[place + length] - vague[place])
        best = np.lexsort((-scores, group))
        ranks = np.arange(len(best)) - np.searchsorted(group[best], group[best])
        best = best[(ranks < _CANDIDATES) & (scores[best] > 0)]
        offers += [(-scores[at], group[at], places[first[at] : first[at] + holders[at]], length) for at in best]
    return sorted(offers, key=lambda offer: (offer[0], offer[1], -offer[3]))


def _novelty(tokens: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each position, 1 over how often its group has that very sentence. A site's name or motto thus counts once."""
    ends = np.flatnonzero(tokens == 0) + 1
    lengths = np.diff(ends, prepend=0)
    keys = [(groups[end - 1], tokens[end - length : end].tobytes()) for end, length in zip(ends, lengths, strict=True)]
    copies = Counter(keys)
    return np.repeat([1 / copies[key] for key in keys], lengths)


def _fallback(excerpts: list[tuple[str, str]], taken: set[str]) -> str:
    """For a cluster with no phrase of its own: the start of one of its documents, numbered if need be."""
    openings = [opening for pair in excerpts for opening in map(shorten, pair) if len(opening) > 1] or ["Untitled"]
    numbered = (f"{openings[0]} ({number})" for number in range(2, len(taken) + 3))
    name = next(name for names in (openings, numbered) for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name
