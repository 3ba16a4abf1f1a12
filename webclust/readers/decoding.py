"""Bytes to text."""

import sys
from collections.abc import Iterable
from typing import Any

import chardet

_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
_RARE = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16")  # these are mistaken for Western text


def decode(data: bytes, content_type: str = "", among: Iterable[str] | None = None) -> str:
    """UTF-8 if the bytes are that; else what the server or the file declares, if it fits; else the likeliest."""
    declared = f"<meta http-equiv=content-type content='{content_type}'>" if "charset" in content_type.lower() else ""
    choice: Any = {"include_encodings": among} if among else {"encoding_era": _IN_USE, "exclude_encodings": _RARE}
    found = chardet.detect(declared.encode() + data, max_bytes=sys.maxsize, prefer_superset=True, **choice)
    return data.decode(found["encoding"] or "utf-8", "replace").removeprefix("\ufeff")
