"""The paper's cleaning and its choice of tokens, on top of the sentences that all texts are cut into."""

from collections.abc import Sequence
from itertools import filterfalse

from webclust.checks import check_value
from webclust.text import Language, sentences
from webclust.text.chinese import HAS_HAN
from webclust.text.filler import VAGUE_WORDS, WEB_WORDS

# The 250 commonest characters by the counts in jieba's dictionary. Each is in too many words to be a phrase by itself.
COMMON_CHARACTERS = frozenset(
    "一是人了不在有大中国和为这上他个地年来我会以到时要出的生学说道民家子也成行下们于后就发自之对得主长可"
    "过天作分方用多你着部能市等业全里工公经本都而高政法面门动日进区事代那去心小同北定开产前其军还然起种所"
    "如现理机体表力好外与文当两实重新三么只山水关明从化平建又制南内西没此将员名手最东头者月间无安看见各城"
    "十相但已些正口通想度加第她合院物性战由位常点海意场武使次二向治因立数样身情入原问把路被并利石老教万知"
    "级量任江及应省资委务元美特期世湖回系比气汉总展电科金先声提品设或义王社很统处四首共马形己儿司太目基领"
)


def prepare(
    texts: Sequence[str], language: Language, *, tokens: str = "words", chinese_only: bool = False
) -> sentences.Sentences:
    """Split texts at punctuation and line ends, and drop boilerplate and function words.

    With tokens="characters", each character of a Chinese word is a token. `chinese_only` drops every other script.
    """
    check_value("tokens", tokens, ("words", "characters"))

    def tokens_of(term: str) -> Sequence[str]:
        if term.isascii() or not HAS_HAN.match(term):
            return [] if chinese_only else [term]
        return term if tokens == "characters" else [term]

    non_ascii = "".join(filterfalse(str.isascii, texts))
    keeps_every_term = not chinese_only and not HAS_HAN.search(non_ascii)
    return sentences.prepare(texts, language, tokens_of=None if keeps_every_term else tokens_of)


def scoreless_terms(query: str | None, language: Language, tokens: str = "words") -> frozenset[str]:
    """The terms that may stand in a phrase but add nothing to its score: the query's, and vague ones such as "site"."""
    return WEB_WORDS.union(VAGUE_WORDS, prepare([query], language, tokens=tokens).terms if query else ())
