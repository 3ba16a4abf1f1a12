"""Names for a tree of clusters: phrases that between them cover a node's members, and that its siblings lack."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from webclust.nodes import Node
from webclust.records import Document
from webclust.text import Language, get_language, shorten
from webclust.text.filler import VAGUE_WORDS, WEB_WORDS
from webclust.text.sentences import Sentences, prepare

CHARACTERS_READ = 1_000_000  # in all, as far as the limits of an excerpt allow
SHORTEST_EXCERPT, LONGEST_EXCERPT = 200, 600
PROSE_LINE = 80  # characters; shorter lines are menus, captions or code
WIDEST_GAP = len(" and ")  # between two terms of a phrase; with more function words it would be a clause
IN_TITLE, IN_TEXT, IN_COPY = 0.85, 0.25, 0.05  # how sure one mention makes it that an item is about a phrase
LENGTH_BONUS = (0.0, 1.0, 1.1, 1.15)  # by the number of terms that are neither filler nor the query's
WEAK_END_PENALTY = 0.4  # for a vague word, an adverb or a lone character at either end
ONE_ITEM_PENALTY = 0.1
USED_PENALTY = 0.4  # for each name that a phrase is in already
RIVALRY, STRICTNESS = 4.0, 2.5  # the weight of mentions outside a node, and the power of the share left inside
COVERING = 0.6  # the share of an item's say that it loses once a phrase covers it
WHOLE = 0.85  # a phrase gives way to a longer one that this share of its items have: "Reef" to "Barrier Reef"
NEXT_PHRASE = 0.24  # the share of the first phrase's gain that a further one needs, in a node of average size
CHANCE = 2.0  # and so many items' worth more, since a few items share words by chance
MOST_PHRASES, WIDTH = 3, 30  # further phrases must fit into this many characters
STEM = 5  # words that agree in this many first letters are one, like Hindu and Hinduism

_ADVERBS = ("ally", "ely", "nly", "tly", "sly", "mente")
_SIGNATURE = re.compile(r"\s[|–—-]\s[^|–—\n-]{2,40}$")
_HOST = re.compile(r"(?<![\w.-])[\w.-]+(?:@[\w.-]+|\.(?:com|org|net|edu|gov)\b[\w./-]*)", re.ASCII)


class _Mentions(NamedTuple):
    weights: sparse.csr_array  # how surely each item is about each phrase
    quality: np.ndarray  # how good a name each phrase is in itself
    stems: np.ndarray  # a column for each phrase: a number for each of its words, then zeros
    spell: Callable[[np.ndarray], str]  # a phrase's text, from some of its entries in `weights`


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
    """The tree with a name of its own for every node that has none. The documents are without their template."""
    room = int(np.clip(CHARACTERS_READ / max(len(documents), 1), SHORTEST_EXCERPT, LONGEST_EXCERPT))
    pairs = [(shorten(item.title, SHORTEST_EXCERPT), excerpt(item.text, room)) for item in documents]
    # A site with too few pages for a template, or in a list of bare titles, still signs them.
    signatures = [found[0] if (found := _SIGNATURE.search(title or text)) else "" for title, text in pairs]
    signed = Counter(signatures)
    texts = [
        _HOST.sub("|", "\n".join(field.removesuffix(end * (signed[end] > 1)) for field in pair))
        for pair, end in zip(pairs, signatures, strict=True)
    ]
    language = get_language(language, texts, extra_stop_words=stop_words)
    sentences = prepare(texts, language)
    title_ends = np.cumsum([len(text) + 3 for text in texts]) - [len(text) + 3 - text.index("\n") for text in texts]
    return _named(root, _phrases(sentences, sentences.spans[:, 0] < title_ends[sentences.documents], language, query))


def name_by_terms(root: Node, vectors: sparse.csr_array, terms: Sequence[str]) -> Node:
    """The same for rows whose first columns are `terms`, such as tags."""
    weights = sparse.csr_array(vectors[:, : len(terms)], dtype=float)
    stems = _numbered(re.sub(r"\W", "", str(term).casefold()) for term in terms)[None] + 1
    mentions = _Mentions(weights, np.ones(len(terms)), stems, lambda at: shorten(str(terms[weights.indices[at[0]]])))
    return _named(root, mentions)


def _numbered(words: Iterable[str]) -> np.ndarray:
    return np.unique(np.array(list(words), dtype=object), return_inverse=True)[1]


def excerpt(text: str, room: int) -> str:
    """The opening of a text, with its prose before its other lines."""
    if len(text) > room:
        text = "\n".join(sorted(text[:8000].split("\n"), key=lambda line: len(line) < PROSE_LINE))
    return text if len(text) <= room else text[:room].rsplit(" ", 1)[0]


def _phrases(sentences: Sentences, in_title: np.ndarray, language: Language, query: str | None) -> _Mentions:
    """Every run of up to three terms within a sentence."""
    tokens, terms, spans = sentences.tokens, sentences.terms, sentences.spans
    widest = np.array([WIDEST_GAP if term < "\u0e00" else 1 for term in terms])  # later scripts have no spaces
    goes_on = np.append((tokens[1:] > 0) & (spans[1:, 0] - spans[:-1, 1] <= widest[tokens[1:]]), False)
    places, phrases = np.flatnonzero(tokens), np.zeros(1, int)
    starts, columns, rows = [], [], list[np.ndarray]()
    for length in (1, 2, 3):
        _, first, phrases = np.unique(phrases * len(terms) + tokens[places + length - 1], True, True)
        starts.append(places)
        columns.append(phrases + sum(map(len, rows)))
        rows.append(np.pad(tokens[places[first, None] + np.arange(length)], [(0, 0), (0, 3 - length)]))
        longer = goes_on[places + length - 1] & (np.bincount(phrases)[phrases] > 1)
        places, phrases = places[longer], phrases[longer]
    places, words = np.concatenate(starts), np.concatenate(rows).T
    lengths, shape = (words > 0).sum(axis=0), (sentences.n_documents, words.shape[1])

    filler = WEB_WORDS.union(VAGUE_WORDS, language.terms(query or ""), [""])
    telling = np.array([term not in filler for term in terms])[words].sum(axis=0)
    ends = np.array([WEAK_END_PENALTY if len(t) < 2 or t in VAGUE_WORDS or t.endswith(_ADVERBS) else 1 for t in terms])
    ends *= [term not in language.stop_words for term in terms]  # a page in one language may quote another
    quality = np.take(LENGTH_BONUS, telling) * np.minimum(ends[words[0]], ends[np.choose(lengths - 1, words)])

    sureness = np.where(in_title, IN_TITLE, np.where(_is_copied(tokens), IN_COPY, IN_TEXT))
    cells, first, cell = np.unique(sentences.documents[places] * shape[1] + np.concatenate(columns), True, True)
    doubt = np.exp(np.bincount(cell, np.log1p(-sureness[places])))
    weights = sparse.csr_array((1 - doubt, np.divmod(cells, shape[1])), shape=shape)
    stems, places, sizes = _numbered(term[:STEM] for term in terms)[words], places[first], lengths[weights.indices]
    return _Mentions(weights, quality, stems, lambda entries: sentences.spell(places[entries], sizes[entries[0]]))


def _is_copied(tokens: np.ndarray) -> np.ndarray:
    """Which positions are in a sentence of several terms that stands word for word elsewhere, as a motto does."""
    bounds = [0, *(np.flatnonzero(tokens == 0) + 1).tolist()]
    copies = Counter(keys := [tokens[start:end].tobytes() for start, end in pairwise(bounds)])
    return np.repeat([len(key) > 3 * tokens.itemsize and copies[key] > 1 for key in keys], np.diff(bounds))


class _Tally:
    """A node's entries in the weights, with the item and the phrase of each, and its total for each phrase."""

    def __init__(self, node: Node, weights: sparse.csr_array) -> None:
        members, self.size = np.array(node.members, dtype=int), len(node.members)
        counts = weights.indptr[members + 1] - weights.indptr[members]
        self.entries = np.repeat(weights.indptr[members + 1] - np.cumsum(counts), counts) + np.arange(counts.sum())
        self.items, self.weights = np.repeat(np.arange(self.size), counts), weights.data[self.entries]
        self.phrases, self.kinds = np.unique(weights.indices[self.entries], return_inverse=True)
        self.totals, self.holders = np.bincount(self.kinds, self.weights), np.bincount(self.kinds)

    def outside(self, part: "_Tally") -> np.ndarray:
        """The mean weight of a part's phrases in the other items."""
        return (self.totals[np.searchsorted(self.phrases, part.phrases)] - part.totals) / (self.size - part.size + 1)


def _named(root: Node, mentions: _Mentions) -> Node:
    """Name the nodes from the top, so that the broad ones choose first."""
    names, unused, everything = {}, np.ones(len(mentions.quality)), _Tally(root, mentions.weights)
    taken = {_key(node.name) for node in root.walk()}
    queue, copies = deque([(root, everything)]), Counter[str]()
    while queue:
        parent, siblings = queue.popleft()
        usual_size = sum(len(node.members) for node in parent.children) / max(len(parent.children), 1)
        for node in parent.children:
            queue.append((node, tally := _Tally(node, mentions.weights)))
            if node.name:
                continue
            rivals = RIVALRY * tally.size * (siblings.outside(tally) + everything.outside(tally)) / 2
            merit = mentions.quality[tally.phrases] * unused[tally.phrases]
            merit *= (tally.totals / (tally.totals + rivals)) ** STRICTNESS
            merit[tally.holders < 2] *= ONE_ITEM_PENALTY
            name, needed = "", (NEXT_PHRASE * usual_size + CHANCE) / max(tally.size, 1)
            for phrase, text, share in islice(_offers(tally, merit, mentions), MOST_PHRASES):
                if name and _key(name) not in taken and (share < needed or len(f"{name}, {text}") > WIDTH):
                    break
                name = f"{name}, {text}" if name else text
                unused[phrase] *= USED_PENALTY
            names[node.id] = name = name or "Untitled"
            while _key(names[node.id]) in taken:
                copies[name] += 1
                names[node.id] = f"{name} ({copies[name] + 1})"
            taken.add(_key(names[node.id]))
    return root.named(names)


def _offers(tally: _Tally, merit: np.ndarray, mentions: _Mentions) -> Iterator[tuple[int, str, float]]:
    """Phrases that each cover most of what those before left, with their gain as a share of the first's."""
    say, first = np.ones(tally.size), 0.0
    stems, quality = mentions.stems[:, tally.phrases], mentions.quality[tally.phrases]
    while (gains := (merit * np.bincount(tally.kinds, tally.weights * say[tally.items])).astype(np.float32)).any():
        best = gains.argmax()
        first, gain = first or gains[best], gains[best]
        is_longer = (_shared(stems, best) == np.count_nonzero(stems[:, best])) & (quality > quality[best])
        if (whole := is_longer & (merit > 0) & (tally.holders >= max(WHOLE * tally.holders[best], 2))).any():
            best = np.argmax(whole * gains)
        held = np.flatnonzero(tally.kinds == best)
        yield tally.phrases[best], mentions.spell(tally.entries[held]), gain / first
        merit[_shared(stems, best) > 0] = 0
        say[tally.items[held]] *= 1 - COVERING


def _shared(stems: np.ndarray, phrase: np.intp) -> np.ndarray:
    """How many of one phrase's words each phrase has."""
    return np.sum([(stems == stem).any(axis=0) for stem in stems[:, phrase] if stem], axis=0)


def _key(name: str) -> frozenset[str]:
    return frozenset(name.casefold().split(", "))
