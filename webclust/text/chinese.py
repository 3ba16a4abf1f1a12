"""Chinese: folding traditional and full-width characters, and finding words."""

import re
import unicodedata
import warnings
from functools import cache
from typing import Any

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"  # Chinese characters, as ranges for a regular expression
HAS_HAN = re.compile(f"[{HAN}]")
_FULL_WIDTH = "\u3000\uff01-\uff5e"  # the wide forms of the space and of ASCII
_FOLDABLE = re.compile(f"[{HAN}{_FULL_WIDTH}]")


def fold(text: str) -> str:
    """Simplified, half-width text. One character gives one, so offsets still point into the original."""
    if text.isascii() or not _FOLDABLE.search(text):
        return text
    return text.translate(_folding_table())


def segment(run: str) -> list[str]:
    """The words of a run of folded Chinese characters."""
    return _segmenter().lcut(run)


@cache
def _folding_table() -> dict[int, str]:
    """For `str.translate`: each traditional or full-width character's plain form, by OpenCC and Unicode's NFKC."""
    import opencc

    basic_plane = "".join(map(chr, range(0x10000)))
    originals = _FOLDABLE.findall(basic_plane)
    one_a_line = "\n".join(originals)  # or OpenCC would read neighbours as words
    half_width = unicodedata.normalize("NFKC", one_a_line)
    simplified = opencc.OpenCC("t2s").convert(half_width).split("\n")
    table = {}
    for original, plain in zip(originals, simplified, strict=True):
        is_common = len(plain) == 1 and ord(plain) < len(basic_plane)  # few fonts have the characters beyond it
        if plain != original and is_common:
            table[ord(original)] = plain
    return table


@cache
def _segmenter() -> Any:
    """jieba, with its dictionary read straight from its package. Its own cache file is no faster, and needs a disk."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba's own source trips newer Pythons' warnings
        import jieba

    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
