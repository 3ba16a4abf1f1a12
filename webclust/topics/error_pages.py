"""Pages that are about nothing: error pages, redirects, and pages that a script would have filled."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from webclust.records import Corpus, Document
from webclust.text import OwnPages

FIRST_ERROR_STATUS = 400
PAGE_LENGTH = 400  # characters. Where three texts in four are shorter, they are snippets, and a few words are normal
BLANK_LENGTH = 30  # a shorter text says nothing
NOTICE_LENGTH = 300  # a longer text may be about the error that it names
PARAGRAPH_LENGTH = 80  # a shorter line may be a menu's
ARTICLE_LENGTH = 1_000  # with this much in paragraphs, a page is an article, whatever its title
FEWEST_NAMESAKES = 3  # a title that this many blank pages bear is not any one page's

_STATUS_COLUMN = re.compile(
    r"(?:.*\.)?(?:http|response)?[ _]?(?:status|status[ _]?code)|(?:http|response)[ _]?code", re.IGNORECASE
)
# What servers, firewalls and script-built sites say in place of a page.
_NOTICES = "|".join(
    [
        r"(?:error|http|status)(?: code)?:? [45][0-2]\d|[45][0-2]\d error",
        r"(?:page|file|url|document|object|resource)\b.{0,80}(?:n[o'’]t|no longer)(?: be)? (?:found|exists?|available)",
        r"(?:we )?(?:cannot|can['’]t|could ?n[o'’]t|unable to) find (?:the|that|this) page(?: you.{0,25})?",
        r"url (?:can|could) ?not be retrieved",
        r"(?:page|document|object|site) has (?:been )?moved(?: here| to.*)?|(?:object|document|page) moved",
        r"moved (?:permanently|temporarily)|redirecting(?: to.*)?",
        r"access (?:is )?(?:denied|forbidden)|(?:site|page|request) (?:is |has been )?blocked(?: by.*)?",
        r"internal server error|bad (?:gateway|request)|gateway time-?out|too many requests",
        r"service (?:temporarily )?unavailable|authorization required",
        r"(?:enable|requires?|turn on) javascript(?: to.*)?|javascript is (?:disabled|required)",
        r"checking your browser.*|just a moment",
        r"seite (?:wurde )?nicht gefunden|p[áa]gina no encontrada|página não encontrada|pagina non trovata",
        r"page (?:introuvable|non trouvée)|pagina niet gevonden|страница не найдена",
        r"页面不存在|页面未找到|找不到(?:该)?(?:页面|网页)|ページが見つかりません(?:でした)?",
    ]
)
# These mean an error too, but only where they are all that a title says.
_ERROR_TITLES = r"(?<!\d)(?:30[12]|40[0134]|410|429|50[0234])(?!\d)|(?:not|nothing) found|forbidden|server error"
_ERROR = re.compile(f"{_NOTICES}|{_ERROR_TITLES}", re.IGNORECASE)
_FILLER = re.compile(
    r"\b(?:oops|whoops|sorry|the|this|that|requested|web|page|http|gone|unauthori[sz]ed)\b"
    r"|errore?|erreur|fehler|ошибка|错误|\W|\d$",
    re.IGNORECASE,
)
_OPENS_WITH_ERROR = re.compile(f"(?:{_FILLER.pattern})*(?:{_ERROR.pattern})", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•»«>/]+\s|[|｜_]|:\s")
# A notice ends its clause. "Access denied when I log in" goes on, and is somebody's report of one.
_NOTICE = re.compile(rf"\b(?:{_NOTICES})(?: on this (?:server|site))?\s*(?:[.!:,…。！(|-]|$)", re.I | re.MULTILINE)
_FIRST_PERSON = re.compile(r"\bI\b|\b[Mm]y\b")


def find_error_pages(corpus: Corpus[Document], own: OwnPages) -> np.ndarray:
    """How certain it is that each item is an error page or an empty one: 0 if it is not, and 1 at most.

    `own` holds the items without their site's template. The evidence, from the surest down, is an HTTP status of 400
    or more, an error's title on a page with no article, a short text that is a notice, and no text or title at all.
    """
    if not len(corpus):
        return np.zeros(0)
    are_long = np.quantile([len(item.text) for item in corpus], 0.75) >= PAGE_LENGTH
    has_error_status = _statuses(corpus) >= FIRST_ERROR_STATUS
    anonymous_titles = _anonymous_titles(corpus, own)
    certainties = np.zeros(len(corpus))
    for position, (whole, page) in enumerate(zip(corpus, own, strict=True)):
        if has_error_status[position]:
            certainties[position] = 1.0
        elif (are_long or has_address(whole)) and _is_titled_as_error(whole, page):
            certainties[position] = 0.9
        elif are_long and (_is_notice(page.text) or _is_notice(whole.text)):
            certainties[position] = 0.7
        elif are_long and len(page.text) < BLANK_LENGTH and whole.title in anonymous_titles:
            certainties[position] = 0.5
    return certainties


def has_address(item: Document) -> bool:
    """Whether an item is a page on the web or saved from it, rather than a review or a ticket."""
    return bool(item.url) or item.id.lower().endswith((".html", ".htm"))


def site_name(whole: Document, own_title: str) -> str:
    """What a site puts beside a page's own title, such as "Shop" in "Teapots | Shop". It may be nothing."""
    return whole.title.replace(own_title, "", 1).strip(" -–—·•»«>/|｜:_")


def paragraphs(text: str) -> str:
    """The long lines of a text, which leaves out menus and lists of links."""
    return "\n".join(line for line in text.split("\n") if len(line) >= PARAGRAPH_LENGTH)


def _statuses(corpus: Corpus[Document]) -> np.ndarray:
    """Each item's HTTP status, or NaN. A status column of tickets or orders is no such thing: those have no address."""
    for name, values in corpus.columns.items():
        if _STATUS_COLUMN.fullmatch(name.strip()):
            codes = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce").to_numpy(float, na_value=np.nan)
            if np.isfinite(codes).any():
                return np.where([has_address(item) for item in corpus], codes, np.nan)
    return np.full(len(corpus), np.nan)


def _is_titled_as_error(whole: Document, page: Document) -> bool:
    """Whether a part of the title, such as "404 Not Found" in "404 Not Found | Shop", says nothing but an error."""
    parts = _TITLE_SEPARATOR.split(whole.title[:200])
    if not any(map(_is_only_an_error, parts)):
        return False
    is_article = len(paragraphs(page.text)) >= ARTICLE_LENGTH
    is_ticket = not has_address(whole) and _FIRST_PERSON.search(page.text)
    return not is_article and not is_ticket


def _is_only_an_error(words: str) -> bool:
    if not _OPENS_WITH_ERROR.match(words):
        return False
    rest = _ERROR.sub(" ", words)
    return not _FILLER.sub("", rest)


def _is_notice(text: str) -> bool:
    return len(text) < NOTICE_LENGTH and bool(_NOTICE.search(text)) and not _FIRST_PERSON.search(text)


def _anonymous_titles(corpus: Corpus[Document], own: OwnPages) -> set[str]:
    """The titles that say nothing of a page: none, a site's name alone, and those that several empty pages bear."""
    site_names = set(map(site_name, corpus, own.titles))
    bearers = Counter(whole.title for whole in corpus if len(whole.text) < BLANK_LENGTH)
    return {"", *site_names, *(title for title, n in bearers.items() if n >= FEWEST_NAMESAKES)}
