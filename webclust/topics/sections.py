"""A site's sections, and the pages that are filed in the wrong one."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.clustering.labels import closest, fit_to_own
from webclust.records import Corpus, Document

TRUNK_SHARE = 0.9  # a folder that holds this share of the addresses is the whole site, and no section

FEWEST_PAGES = 20  # a smaller section does not show what belongs in it
AT_HOME_SHARE = 0.65  # a section is a subject if this share of its pages are nearer to it than to any other
MOST_OWN_FIT = 1 / 3  # as a share of the page's fit in the other section
LEAST_RANK = 0.1  # the page must fit the other section better than this share of that section's own pages
VOTERS = 10
LEAST_VOTES = 0.5  # for the other section
MOST_OWN_VOTES = 0.1
_CELLS_AT_A_TIME = 10_000_000


def sections_of(corpus: Corpus[Document]) -> list[str | None]:
    """Each item's class, or its value in a column "section", or the first folder in which the addresses differ."""
    columns = {name.lower(): values for name, values in corpus.columns.items()}
    given = corpus.labels or columns.get("section")
    if given:
        return [None if value is None else str(value) for value in given]
    paths = [_folders(item.url) for item in corpus]
    trunk = _trunk(paths)
    return [_first_turning(path, trunk) for path in paths]


def find_misfiled(
    sections: Sequence[str | None], titles: Sequence[str], rows: sparse.csr_array
) -> tuple[list[str | None], np.ndarray]:
    """For each unit row, the section that it plainly belongs in instead of its own or else None, and how plainly.

    A page's fit in a section is its cosine with the sum of that section's other pages. It is misfiled if all of this
    holds, and then its certainty is 1 - (own fit) / (other fit):

    1. Its section is a subject. One that is a kind of page, such as "how-to" or "2024", may hold any subject.
    2. It fits another section far better than its own, and as well as an ordinary page of that section does.
    3. Its nearest pages are in that other section, and not in its own.
    4. Its title does not name its own section.
    """
    codes, names = pd.factorize(np.array(sections, dtype=object))
    is_large = np.bincount(codes[codes >= 0]) >= FEWEST_PAGES
    belongs_in: list[str | None] = [None] * len(codes)
    certainties = np.zeros(len(codes))
    if is_large.sum() < 2:
        return belongs_in, certainties
    own_fits = fit_to_own(rows, codes)
    others, other_fits = closest(rows, rows, codes, besides=codes)

    pages = pd.DataFrame({"section": codes, "fit": own_fits, "is_at_home": own_fits > other_fits})
    by_section = pages[codes >= 0].groupby("section")
    is_subject = (by_section["is_at_home"].mean() >= AT_HOME_SHARE) & is_large
    ordinary_fits = by_section["fit"].quantile(LEAST_RANK).where(is_large)

    is_suspect = is_subject.reindex(codes, fill_value=False).to_numpy() & (own_fits < MOST_OWN_FIT * other_fits)
    is_suspect &= other_fits >= ordinary_fits.reindex(others).to_numpy()
    suspects = np.flatnonzero(is_suspect)
    for page, (voters, weights) in zip(suspects.tolist(), _voters(suspects, rows, codes), strict=True):
        votes_for_other = weights[voters == others[page]].sum()
        votes_for_own = weights[voters == codes[page]].sum()
        is_outvoted = votes_for_other >= LEAST_VOTES and votes_for_own <= MOST_OWN_VOTES
        if is_outvoted and not _is_named_in(names[codes[page]], titles[page]):
            belongs_in[page] = names[others[page]]
            certainties[page] = 1 - max(own_fits[page], 0) / other_fits[page]
    return belongs_in, certainties


def _voters(pages: np.ndarray, rows: sparse.csr_array, sections: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each of these pages, the sections of its nearest pages, and their cosines as weights that sum to 1."""
    by_term = rows.T.tocsr()
    n_voters = min(VOTERS, len(sections) - 1)
    n_batches = 1 + len(pages) * len(sections) // _CELLS_AT_A_TIME
    found = []
    for batch in np.array_split(pages, n_batches):
        table = (rows[batch] @ by_term).toarray()
        for page, cosines in zip(batch, table, strict=True):
            cosines[page] = 0
            nearest = np.argpartition(-cosines, n_voters)[:n_voters]
            found.append((sections[nearest], cosines[nearest] / cosines[nearest].sum()))
    return found


def _is_named_in(section: str, title: str) -> bool:
    """Whether a title has every word of a section's name, as "North Korea mines bitcoin" has those of north-korea."""
    return _words(section) <= _words(title)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _folders(url: str) -> list[str]:
    """The host and the folders of an address. In example.org/blog/a-post/, the last is the page, not a folder."""
    address = url.split("://")[-1].partition("?")[0].removeprefix("www.")
    *folders, page = address.split("/")
    if not page and len(folders) > 2:
        return folders[:-1]
    return folders


def _trunk(paths: Sequence[list[str]]) -> list[str]:
    """The folders that nearly all the addresses begin with."""
    n_addresses = sum(1 for path in paths if path)
    trunk: list[str] = []
    while True:
        depth = len(trunk)
        next_folders = Counter(path[depth] for path in paths if len(path) > depth and path[:depth] == trunk)
        commonest = max(next_folders, key=next_folders.__getitem__, default=None)
        if commonest is None or next_folders[commonest] < TRUNK_SHARE * n_addresses:
            return trunk
        trunk.append(commonest)


def _first_turning(path: list[str], trunk: list[str]) -> str | None:
    """The first folder of a path that is not the trunk's."""
    for depth, folder in enumerate(path):
        if depth == len(trunk) or folder != trunk[depth]:
            return folder
    return None
