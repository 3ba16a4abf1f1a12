"""What makes an item of a new input the same item as one that a result holds.

A key is something that two readings of one item share, such as its file or its id. Keys are tried from the surest
to the loosest, and each pairs off items that are still single. No item is paired twice, so three rows that say
"Love it!" match two old ones and leave one that is new.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from webclust.records import Corpus, Document
from webclust.topics.dates import are_dates
from webclust.topics.source import Source

REPEATED_SHARE = 0.5  # an input that repeats more than this share of the old one is that input, exported again
DISTINCT_SHARE = 0.9  # a key identifies items if at least this share of them have one that no other has
_SAMPLE = 200  # rows
_NUMBERING = re.compile(r" \(\d+\)$")  # of an id that was taken, as in "a (2)"

Keys = Sequence[Hashable | None]  # one for each item. None matches nothing


@dataclass(frozen=True)
class _Side:
    """The old items or the new, where each one's own file is, and what to put before its ids to compare them."""

    corpus: Corpus[Document]
    addresses: Sequence[str | None]
    prefix: str

    @cached_property
    def words(self) -> list[tuple[str, str]]:
        """Each item's title and text."""
        return [(item.title, item.text) for item in self.corpus]

    @cached_property
    def own_ids(self) -> list[str | None]:
        """Each id that is the user's own. A row's number says nothing, since it changes with every export."""
        positional = self.corpus.positional or [False] * len(self.corpus)
        pairs = zip(self.corpus, positional, strict=True)
        return [None if is_position else self.prefix + item.id for item, is_position in pairs]

    @cached_property
    def links(self) -> list[tuple[str, str | None]]:
        """Each item's address, and its query, since one page may answer several."""
        queries = self.corpus.groups or [None] * len(self.corpus)
        return [(item.url, query) for item, query in zip(self.corpus, queries, strict=True)]

    def cells(self, columns: Sequence[str]) -> list[tuple[Hashable, ...]]:
        """Each item's values in these columns, as text: one export may give as 7 what the next gives as "7"."""
        texts = [map(_as_text, self.corpus.columns[name]) for name in columns]
        return list(zip(*texts, strict=True)) if columns else [()] * len(self.corpus)

    def filled(self, column: str) -> Keys:
        """Each item's value in one column, as text, where it has one."""
        return [None if value is None else _as_text(value) for value in self.corpus.columns[column]]

    def if_no_id(self, keys: Keys) -> Keys:
        """These keys, for the items without an id of their own."""
        return [None if id else key for id, key in zip(self.own_ids, keys, strict=True)]


def match(old: Corpus[Document], source: Source, new: Corpus[Document], *, is_same_source: bool) -> np.ndarray:
    """For each new item, the position of the old item that it is, or -1. `source` is how the old were read.

    `is_same_source` says that the new input is a later state of the old one. Otherwise it is a batch from anywhere,
    where an id that is taken, or a text that was seen before, proves less.
    """
    old_prefix, new_prefix = missing_folders(old, new)
    old_side = _Side(old, source.addresses(old), old_prefix)
    new_side = _Side(new, Source.of(new).addresses(new), new_prefix)
    pairs = np.full(len(new), -1)
    for old_keys, new_keys in _keys(old_side, new_side, pairs, is_same_source, are_rows=source.reading is not None):
        _pair_off(old_keys, new_keys, pairs)
        if (pairs >= 0).sum() == min(len(old), len(new)):
            break
    return pairs


def missing_folders(old: Corpus[Document], new: Corpus[Document]) -> tuple[str, str]:
    """The leading folders that the old ids lack and the new have, and the reverse.

    An archive's ids leave out a folder that holds everything, so "a.html" becomes "docs/a.html" once a second folder
    appears. Items with the same file name and title each vote for what their two ids differ by.
    """

    def likeness(item: Document) -> tuple[str, str]:
        return item.id.rpartition("/")[2], item.title or item.text

    old_ids = {likeness(item): item.id for item in old}
    votes = Counter({("", ""): 0})
    for item in new:
        old_id = old_ids.get(likeness(item))
        if old_id is None:
            continue
        if f"/{item.id}".endswith(f"/{old_id}"):
            votes[item.id.removesuffix(old_id), ""] += 1
        elif old_id.endswith(f"/{item.id}"):
            votes["", old_id.removesuffix(item.id)] += 1
    prefixes, n_votes = votes.most_common(1)[0]
    return prefixes if n_votes > REPEATED_SHARE * min(len(old), len(new)) else ("", "")


def _keys(
    old: _Side, new: _Side, pairs: np.ndarray, is_same_source: bool, are_rows: bool
) -> Iterator[tuple[Keys, Keys]]:
    """The old and the new items' keys of each kind, surest first. `pairs` fills up as they are tried."""
    yield old.addresses, new.addresses
    yield _both(old.own_ids, old.words), _both(new.own_ids, new.words)
    yield _both(_unnumbered(old.own_ids), old.words), _both(_unnumbered(new.own_ids), new.words)
    yield _both(old.own_ids, _identifying_links(old)), _both(new.own_ids, _identifying_links(new))
    if is_same_source:
        yield old.own_ids, new.own_ids
    if is_same_source and not are_rows:
        yield _identifying(old.words), _identifying(new.words)  # a page was renamed
        yield _identifying([item.title for item in old.corpus]), _identifying([item.title for item in new.corpus])

    # From here on, a row is known by what it holds. One with an id of its own is new, whatever it says.
    columns = [name for name in new.corpus.columns if name in old.corpus.columns]
    yield _rows(old, columns), new.if_no_id(_rows(new, columns))
    yield _identifying_links(old), new.if_no_id(_identifying_links(new))
    n_repeated = (Counter(old.words) & Counter(new.words)).total()
    if not is_same_source and n_repeated <= REPEATED_SHARE * len(old.corpus):
        return
    # The table was exported again. A count of votes or a status may have changed, but seldom a row's date.
    dates = [name for name in columns if are_dates(pd.Series(new.corpus.columns[name], dtype=object))]
    yield _rows(old, dates), new.if_no_id(_rows(new, dates))
    if is_same_source:
        yield _identifying(old.words), new.if_no_id(_identifying(new.words))
        yield old.if_no_id(old.words), _identifying(new.words)  # the table has gained a column of ids
    for name in columns:  # one such as "Issue key" may be an id in all but name
        if _is_steady(old.corpus.columns[name], new.corpus.columns[name], pairs):
            yield _identifying(old.filled(name)), new.if_no_id(_identifying(new.filled(name)))


def _is_steady(old_values: Sequence[object], new_values: Sequence[object], pairs: np.ndarray) -> bool:
    """Whether the rows that are paired already have kept their values in a column."""
    paired = np.flatnonzero(pairs >= 0)
    sample = paired[:: 1 + len(paired) // _SAMPLE].tolist()
    kept = [_as_text(new_values[row]) == _as_text(old_values[pairs[row]]) for row in sample]
    return bool(kept) and sum(kept) >= DISTINCT_SHARE * len(kept)


def _pair_off(old_keys: Keys, new_keys: Keys, pairs: np.ndarray) -> None:
    """Give each new item that is still single the first single old item with its key."""
    taken = set(pairs.tolist())
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, key in enumerate(old_keys):
        if key is not None and position not in taken:
            waiting[key].append(position)
    for position in np.flatnonzero(pairs < 0).tolist():
        candidates = waiting.get(new_keys[position])
        if candidates:
            pairs[position] = candidates.popleft()


def _rows(side: _Side, columns: Sequence[str]) -> Keys:
    """Each item's words, address and values in these columns."""
    return list(zip(side.words, side.links, side.cells(columns), strict=True))


def _both(first: Keys, second: Keys) -> Keys:
    """Two kinds of key as one, for the items that have both."""
    return [None if one is None or other is None else (one, other) for one, other in zip(first, second, strict=True)]


def _unnumbered(ids: Sequence[str | None]) -> Keys:
    """The ids as they came, before any was numbered for being taken."""
    return [id and _NUMBERING.sub("", id) for id in ids]


def _identifying_links(side: _Side) -> Keys:
    """The addresses, if they tell the items apart."""
    return _identifying([link if link[0] else None for link in side.links])


def _identifying(keys: Keys) -> Keys:
    """The keys that only one item has, if that is the rule. An address does not identify reviews of a few products."""
    counts = Counter(key for key in keys if key)
    unique = [key if counts[key] == 1 else None for key in keys]
    n_unique = len(unique) - unique.count(None)
    return unique if n_unique >= DISTINCT_SHARE * counts.total() else [None] * len(keys)


def _as_text(value: object) -> str:
    """A cell as text. A column of whole numbers turns to floats once a cell is empty, so 7.0 is 7."""
    is_whole_number = isinstance(value, float) and value.is_integer()
    return str(value).removesuffix(".0") if is_whole_number else str(value)
