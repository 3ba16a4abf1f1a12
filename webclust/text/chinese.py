"""Chinese: folding traditional and full-width characters, and finding words."""

import logging
import re
import unicodedata
import warnings
from functools import cache
from typing import Any

from webclust.cache import cache_folder

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
HAS_HAN = re.compile(f"[{HAN}]")
_FOLDABLE = re.compile(f"[{HAN}\u3000\uff01-\uff5e]")


def fold(text: str) -> str:
    """Simplified, half-width text. One character gives one, so offsets still point into the original."""
    return text.translate(_folding()) if not text.isascii() and _FOLDABLE.search(text) else text


def segment(run: str) -> list[str]:
    """The words of a run of folded Chinese characters."""
    return _segmenter().lcut(run)


@cache
def _folding() -> dict[int, str]:
    import opencc

    characters = _FOLDABLE.findall("".join(map(chr, range(0x3000, 0xFF5F))))
    folded = opencc.OpenCC("t2s").convert(unicodedata.normalize("NFKC", "\n".join(characters))).split("\n")
    return {ord(old): new for old, new in zip(characters, folded, strict=True) if new != old and _is_common(new)}


def _is_common(character: str) -> bool:
    return len(character) == 1 and ord(character) <= 0xFFFF


@cache
def _segmenter() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba's own source trips newer Pythons' warnings
        import jieba

    jieba.setLogLevel(logging.ERROR)
    segmenter = jieba.Tokenizer()
    segmenter.tmp_dir = str(cache_folder("jieba"))  # its default is a file that all users share
    return segmenter
