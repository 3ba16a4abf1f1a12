"""Pages that are about nothing: error pages, and shells that a script would have filled."""

import re
from collections.abc import Sequence

import numpy as np

from webclust.records import Document

_PAGE_LENGTH = 400  # where three texts in four are shorter, they are snippets, for which a few words are normal
EMPTY_LENGTH = 30
_NOTICE_LENGTH = 500  # a longer page may be about the error that it names
_NOTICE = re.compile(
    r"\b(?:(?:error|http) [45]\d\d|[45]\d\d\W+(?:error|not found|forbidden|bad |service|internal|unauthori|page|file))"
    r"|^\W*(?:[45]\d\d|not found|forbidden|loading|redirecting|just a moment)\W*\n"
    r"|\b(?:page|file|url|document)\b.{0,60}(?:not|n't|cannot|no longer)(?: be)? (?:found|exists?|available)"
    r"|(?:not|n't|cannot) find (?:the|that|this) page|access denied|internal server error|bad gateway"
    r"|service (?:temporarily )?unavailable|(?:enable|requires?|turn on) javascript|javascript is (?:disabled|required)"
    r"|checking your browser|moved permanently|seite nicht gefunden|página no encontrada"
    r"|page (?:introuvable|non trouvée)|страница не найдена|页面不存在|页面未找到|ページが見つかりません",
    re.IGNORECASE,
)


def find_shells(documents: Sequence[Document]) -> np.ndarray:
    """Which of these documents, stripped of their template, hold only an error's notice or next to nothing.

    An empty page counts only if its title does not tell it from others either.
    """
    lengths = np.array([len(document.text) for document in documents])
    shells = np.zeros(len(documents), bool)
    if not len(documents) or np.quantile(lengths, 0.75) < _PAGE_LENGTH:
        return shells
    short = np.flatnonzero(lengths < _NOTICE_LENGTH).tolist()
    titles = [documents[n].title for n in short]
    _, which, bearers = np.unique(titles, return_inverse=True, return_counts=True)
    for n, title, n_bearers in zip(short, titles, bearers[which], strict=True):
        is_blank = lengths[n] < EMPTY_LENGTH and (n_bearers > 2 or not title)
        shells[n] = is_blank or bool(_NOTICE.search(f"{title[:200]}\n{documents[n].text}"))
    return shells
