"""The name of a site at either end of its titles, as in "Comets | Daily Gazette"."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from itertools import chain

FEWEST_TITLES = 3
MOST = 0.6  # the share of a site's titles that bear its name
LONGEST_TITLE = 300  # characters in which separators are looked for

_SEPARATOR = re.compile(
    r"""
      \s [-–—·•»«>/]+ \s         # a dash, dot or arrow between spaces
    | \s? (?:[|｜]|::) \s?       # a bar or a double colon
    | : \s                       # a colon
    | (?<=[^\0-\u2e7f]) [-_—]+   # a bare dash after Chinese or Japanese, which have no spaces
    """,
    re.VERBOSE,
)

Marks = Mapping[str, Collection[Hashable]]


def prefixes_of(title: str) -> list[str]:
    """The title up to and with each of its separators, shortest first."""
    return [title[: separator.end()] for separator in _SEPARATOR.finditer(title, 0, LONGEST_TITLE)]


def suffixes_of(title: str) -> list[str]:
    """The title from each of its separators on, shortest first."""
    return [title[separator.start() :] for separator in _SEPARATOR.finditer(title, 0, LONGEST_TITLE)][::-1]


def find_site_names(marks: Marks) -> tuple[frozenset[str], frozenset[str]]:
    """The prefixes and the suffixes of titles that name a site, and not a topic.

    `marks` gives, for each title, what shows its page's site: its host and its template's lines. An end names a site
    if it goes with some mark: most titles with the end have the mark, and most titles with the mark have the end.
    """
    n_titles_with_mark = Counter(chain.from_iterable(marks.values()))
    return _names_at(prefixes_of, marks, n_titles_with_mark), _names_at(suffixes_of, marks, n_titles_with_mark)


def _names_at(
    ends_of: Callable[[str], list[str]], marks: Marks, n_titles_with_mark: Counter[Hashable]
) -> frozenset[str]:
    """The sites' names at one end of the titles. `ends_of` is `prefixes_of` or `suffixes_of`."""
    titles_with = defaultdict(list)
    outermost_part = {}
    for title in marks:
        ends = ends_of(title)
        for end in ends:
            titles_with[end].append(title)
            outermost_part[end] = ends[0]

    def is_site_name(end: str) -> bool:
        n_titles = len(titles_with[end])
        if n_titles < FEWEST_TITLES:
            return False
        # "BBC - Religions - " is a section of "BBC - ", and so a topic, unless it is most of the site and the corpus.
        site_size = len(titles_with[outermost_part[end]])
        if end != outermost_part[end] and n_titles < MOST * max(site_size, len(marks) / 2):
            return False
        n_with_both = Counter(chain.from_iterable(marks[title] for title in titles_with[end]))
        if not n_with_both:  # bare titles have only their number and their punctuation to go by
            follows_a_bar = ends_of is suffixes_of and "|" in end
            return follows_a_bar or n_titles > MOST * len(marks)
        return any(n_both >= MOST * max(n_titles, n_titles_with_mark[mark]) for mark, n_both in n_with_both.items())

    return frozenset(filter(is_site_name, titles_with))
