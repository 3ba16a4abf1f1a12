"""Items that repeat an earlier one, word for word or nearly."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from webclust.clustering.neighbours import strongest_links
from webclust.records import Document
from webclust.text.chinese import HAS_HAN
from webclust.topics.error_pages import has_address, paragraphs

# With these two, rows that share 70% of their terms become candidates 999 times in 1,000.
BANDS = 16
HASHES_PER_BAND = 3
CANDIDATE_COSINE = 0.6
CANDIDATES_PER_ITEM = 3

SNIPPETS_PER_TEXT = 60
SNIPPET_LENGTH = 16  # characters, or about three words
CHINESE_SNIPPET_LENGTH = 5
COPIED_SHARE = 0.75  # of each text's snippets, which the other must have
RENUMBERED_SHARE = 0.9  # the same where the numbers in the titles differ: two releases' notes may share much
RENUMBERED_LENGTH = 0.95  # and the shorter text's share of the longer one's length
SHORTEST_PAGE = 100  # characters. Pages with less, such as two that say "Welcome", are alike by chance

_PAIRS_AT_A_TIME = 20_000
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\b(?!v?\d+\b)\w+")  # but no number, since the titles of two versions differ in those


def find_copies(
    items: Sequence[Document], own: Sequence[Document], rows: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """For each item, the position of the earlier item that it copies or else -1, and the share of wording they have.

    `own` holds the items without their site's template, and `rows` their unit rows of terms.
    """
    positions = np.arange(len(items))
    originals = _first_identical(items)
    shares = (originals != positions).astype(float)
    for later, earlier in _candidate_pairs(rows):
        if originals[later] != later:
            continue
        share = _shared_wording(items[later], own[later], items[earlier], own[earlier])
        if share:
            originals[later] = originals[earlier]
            shares[later] = share
    originals = originals[originals]  # an identical item's original may have turned out to be a near-copy itself
    return np.where(originals == positions, -1, originals), shares


def _first_identical(items: Sequence[Document]) -> np.ndarray:
    """The position of the first item with the same title and whole text, which may be the item itself."""
    first_with: dict[tuple[str, str, str], int] = {}
    originals = np.arange(len(items))
    for position, item in enumerate(items):
        if item.title or item.text:
            address = (item.url or item.id) if _is_stub(item) else ""
            originals[position] = first_with.setdefault((item.title, item.text, address), position)
    return originals


def _is_stub(item: Document) -> bool:
    return len(item.text) < SHORTEST_PAGE and has_address(item)


def _candidate_pairs(rows: sparse.csr_array) -> list[tuple[int, int]]:
    """A few (later, earlier) pairs for each row that have most of their terms in common, in order of the later.

    This is MinHash (Broder, 1997). Give every term a random number: two rows have the same smallest number as often
    as the share of terms that they have in common. Rows that agree on a band of several such numbers lie side by side
    once sorted by them, so the time is about linear.
    """
    n_rows, n_terms = rows.shape
    filled = np.flatnonzero(np.diff(rows.indptr))
    if not len(filled):
        return []
    random = np.random.default_rng(0)
    pair_codes = []
    for _ in range(BANDS):
        signatures = np.zeros(len(filled), np.int64)
        for numbers in random.integers(2**31, size=(HASHES_PER_BAND, n_terms), dtype=np.int32):
            signatures += np.minimum.reduceat(numbers.take(rows.indices), rows.indptr[filled])
        order = np.argsort(signatures, kind="stable")
        agrees_with_previous = np.diff(signatures[order]) == 0
        later = filled[order[1:][agrees_with_previous]]
        earlier = filled[order[:-1][agrees_with_previous]]
        pair_codes.append(later * n_rows + earlier)
    later, earlier = np.divmod(np.unique(np.concatenate(pair_codes)), n_rows)
    batches = np.array_split(np.arange(len(later)), 1 + len(later) // _PAIRS_AT_A_TIME)
    cosines = np.concatenate([rows[later[batch]].multiply(rows[earlier[batch]]).sum(axis=1) for batch in batches])
    is_close = cosines >= CANDIDATE_COSINE
    graph = sparse.csr_array((cosines[is_close], (later[is_close], earlier[is_close])), (n_rows, n_rows))
    later, earlier = strongest_links(graph, CANDIDATES_PER_ITEM).nonzero()
    return list(zip(later.tolist(), earlier.tolist(), strict=True))


def _shared_wording(first: Document, first_own: Document, second: Document, second_own: Document) -> float:
    """The share of one item's own wording that is in the other's whole text, or 0 if the two are no copies.

    It is the least of four: both ways round, for all the wording and for the paragraphs alone, so that long menus
    cannot hide that two articles differ.
    """
    if not first_own.text or not second_own.text or _is_stub(first_own) or _is_stub(second_own):
        return 0.0
    first_text = first.text.lower()
    second_text = second.text.lower()
    is_same_text = first_own.text == second_own.text
    if not is_same_text and not _have_one_subject(first_own.title, first_text, second_own.title, second_text):
        return 0.0
    needed = COPIED_SHARE
    if _NUMBER.findall(first_own.title) != _NUMBER.findall(second_own.title):
        needed = RENUMBERED_SHARE
        shorter, longer = sorted([len(first_text), len(second_text)])
        if shorter < RENUMBERED_LENGTH * longer:  # a later release's notes repeat the last one's, and add to them
            return 0.0
    least = 1.0
    for own, other_text in [(first_own, second_text), (second_own, first_text)]:
        for wording in (own.text, paragraphs(own.text)):
            least = min(least, _share_found(wording.lower(), other_text))
            if least < needed:
                return 0.0
    return least


def _have_one_subject(first_title: str, first_text: str, second_title: str, second_text: str) -> bool:
    """Whether the words in which two titles differ allow that their lower-case texts are copies."""
    first_words = set(_WORD.findall(first_title.lower()))
    second_words = set(_WORD.findall(second_title.lower()))
    only_first = first_words - second_words
    only_second = second_words - first_words
    # COMMIT and ROLLBACK may be described in the same words, but each page uses its own name more than the other does.
    if any(first_text.count(word) > second_text.count(word) for word in only_first):
        return False
    if any(second_text.count(word) > first_text.count(word) for word in only_second):
        return False
    # Two shops on one template do not mention each other at all.
    return all(word in second_text for word in only_first) or all(word in first_text for word in only_second)


def _share_found(wording: str, text: str) -> float:
    """The share of short snippets, from all through the wording, that occur in the text."""
    opening = wording[:200]
    is_chinese = len(HAS_HAN.findall(opening)) > len(opening) / 4
    length = CHINESE_SNIPPET_LENGTH if is_chinese else SNIPPET_LENGTH
    starts = range(0, max(len(wording) - length, 1), 1 + len(wording) // SNIPPETS_PER_TEXT)
    n_found = 0
    for start in starts:
        lines = wording[start : start + length].split("\n")
        n_found += max(lines, key=len) in text  # a template's line may have stood between two of these
    return n_found / len(starts)
