"""What may be amiss with an item: it is an error page, copies another, is off-topic, or is in the wrong section.

People delete pages by these flags, so each is raised only on plain evidence. No clustering has a say in them.
"""

from statistics import mode

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.records import Corpus, Document
from webclust.text import OwnPages
from webclust.topics.copies import find_copies
from webclust.topics.error_pages import find_error_pages, site_name
from webclust.topics.off_topic import find_off_topic
from webclust.topics.sections import find_misfiled, sections_of
from webclust.vectors import Vectorizer


def find_flags(
    corpus: Corpus[Document], own: OwnPages, vectors: sparse.csr_array, vectorizer: Vectorizer
) -> pd.DataFrame:
    """A row for each item: duplicate_of, misfiled, off_topic, error_page, certainty, section and belongs_in.

    `own` holds the items without their site's template, and `vectors` their rows as `vectorizer` made them.
    """
    positions = np.arange(len(corpus))
    sections = np.array(sections_of(corpus), dtype=object)
    as_error = find_error_pages(corpus, own)
    is_error = as_error > 0

    originals = np.full(len(corpus), -1)
    as_copy = np.zeros(len(corpus))
    if vectorizer.kind == "words":  # two resources with the same tags are not the same resource
        originals, as_copy = find_copies(corpus.items, own, vectors)
    is_copy = (originals >= 0) & ~is_error & ~is_error[originals]

    # Copies would vouch for each other, so only originals are judged. A copy is off-topic if its original is.
    distinct = np.flatnonzero(~is_error & ~is_copy)
    as_off_topic = np.zeros(len(corpus))
    site = mode(map(site_name, corpus, own.titles))
    as_off_topic[distinct] = find_off_topic(own.select(distinct), vectors[distinct], vectorizer.language_, site)
    as_off_topic = as_off_topic[np.where(is_copy, originals, positions)]

    sound = distinct[as_off_topic[distinct] == 0]
    belongs_in = np.full(len(corpus), None, dtype=object)
    as_misfiled = np.zeros(len(corpus))
    titles = own.select(sound).titles
    belongs_in[sound], as_misfiled[sound] = find_misfiled(sections[sound].tolist(), titles, vectors[sound])

    certainties = np.max([as_error, as_copy * is_copy, as_off_topic, as_misfiled], axis=0)
    return pd.DataFrame(
        {
            "duplicate_of": [corpus[originals[n]].id if is_copy[n] else None for n in positions],
            "misfiled": as_misfiled > 0,
            "off_topic": (as_off_topic > 0) | is_error,
            "error_page": is_error,
            "certainty": np.where(certainties > 0, certainties.round(2), np.nan),
            "section": sections.tolist(),
            "belongs_in": belongs_in.tolist(),
        }
    )
