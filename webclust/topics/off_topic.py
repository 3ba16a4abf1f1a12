"""Pages that have nothing to do with the rest of their site."""

import re
from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np
from scipy import sparse

from webclust.records import Document
from webclust.text import Language, count_terms, detect_language
from webclust.topics.error_pages import paragraphs

SAMPLE_SIZE = 300  # pages that stand for the site
SMALLEST_SUBJECT = 0.03  # the share of a site's pages that makes a subject. Strays often come in smaller groups
SUSPECT_SHARE = 0.1  # of the pages: the most isolated, whose words are then read
MOST_SUSPECTS = 1_000
OPENING_LENGTH = 3_000  # characters that are read of each page
FEWEST_TERMS = 30  # a shorter text may lack the site's words by chance
SHORTEST_PROSE = 200  # characters in paragraphs
LIST_CAPITALS = 0.5  # the share of capitalised words that marks a list of names
FEWEST_PEERS = 20  # pages in the same language, without which nothing is usual
LOW_QUANTILE = 0.1
OFF_TOPIC_SHARE = 1 / 3  # of the familiarity that a low page has
_WORD = re.compile(r"[^\W\d_]+")
_BATCH = 10_000


def find_off_topic(pages: Sequence[Document], rows: sparse.csr_array, language: Language, site: str) -> np.ndarray:
    """How certain it is that each page is off-topic: 0 if it is not, and otherwise from 0.5 to 1.

    `pages` are without their template, and `rows` are their unit rows of terms. `site` is the site's name.
    An off-topic page is among the most isolated, and lacks the words that the whole site uses. Isolation alone would
    also flag a manual's only page on licensing, which is about the same product in the same words.
    """
    certainties = np.zeros(len(pages))
    if len(pages) < FEWEST_PEERS:
        return certainties
    sample = _sample(pages)
    n_suspects = min(round(SUSPECT_SHARE * len(pages)), MOST_SUSPECTS)
    suspects = np.argsort(_closeness(rows, rows[sample]), kind="stable")[:n_suspects]

    read = np.union1d(sample, suspects)
    openings = [Document("", pages[position].title, pages[position].text[:OPENING_LENGTH]) for position in read]
    language = replace(language, lemmatise=False)  # lemmas would double the time
    counts = count_terms(openings, language)
    is_long_enough = np.diff(counts.total.indptr) >= FEWEST_TERMS
    codes = np.array(counts.languages)
    for code in np.unique(codes):  # a translation has other words, and the same subject
        is_judged = is_long_enough & (codes == code)
        judged = read[is_judged]
        is_peer = np.isin(judged, sample)
        if is_peer.sum() < FEWEST_PEERS:
            continue
        familiarities = _familiarities(counts.total[is_judged], is_peer)
        limit = OFF_TOPIC_SHARE * np.quantile(familiarities[is_peer], LOW_QUANTILE)
        is_unfamiliar = (familiarities < limit) & np.isin(judged, suspects)
        for position, familiarity in zip(judged[is_unfamiliar], familiarities[is_unfamiliar], strict=True):
            if not _has_excuse(pages[position].text, code, site):
                certainties[position] = 1 - familiarity / limit / 2
    return certainties


def _has_excuse(text: str, code: str, site: str) -> bool:
    """Whether a page may lack the site's usual words and still belong to it.

    It may be a list, say of names; or a lone page in another language; or about the site itself, which it then names.
    """
    prose = paragraphs(text)[:OPENING_LENGTH]
    words = _WORD.findall(prose)
    n_capitalised = sum(word[0].isupper() for word in words)
    is_list = len(prose) < SHORTEST_PROSE or n_capitalised > LIST_CAPITALS * len(words)
    is_translation = detect_language(text) not in (code, None)
    name = _WORD.search(site.lower().removeprefix("the "))  # "Django" of "Django 5.2 documentation"
    names_the_site = name is not None and name[0] in _WORD.findall(text.lower())
    return is_list or is_translation or names_the_site


def _sample(pages: Sequence[Document]) -> np.ndarray:
    """The positions of some pages, chosen as if at random but whatever their order."""
    keys = [crc32(f"{page.title}{page.text[-200:]}".encode(errors="replace")) for page in pages]
    return np.argsort(keys, kind="stable")[:SAMPLE_SIZE]


def _closeness(rows: sparse.csr_array, sample: sparse.csr_array) -> np.ndarray:
    """Each row's cosine with the nearest row of the sample, after those that are too few to make a subject."""
    rank = max(round(SMALLEST_SUBJECT * sample.shape[0]), 2)
    by_term = sample.T.tocsr()
    parts = []
    for start in range(0, rows.shape[0], _BATCH):
        cosines = (rows[start : start + _BATCH] @ by_term).toarray()
        parts.append(-np.partition(-cosines, rank, axis=1)[:, rank])
    return np.concatenate(parts)


def _familiarities(counts: sparse.csr_array, is_peer: np.ndarray) -> np.ndarray:
    """For each row of term counts, the share of the other peers that use one of its terms, on average.

    familiarity = sum(w[t] * share[t]) / sum(w[t]), where w[t] = log(1 + count of t in the row).
    """
    weights = counts.astype(float).log1p()
    users = (counts[is_peer] > 0).sum(axis=0)
    mean_users = (weights @ users) / weights.sum(axis=1)
    return (mean_users - is_peer) / (is_peer.sum() - is_peer)  # a peer uses each of its own terms
