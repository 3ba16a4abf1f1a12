"""Where downloads and derived files are kept.

WEBCLUST_CACHE names the cache. If that folder is read-only, as one that a whole class shares is, its files are still
read, and new ones go to the user's own cache.
"""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(part: str) -> Path:
    """A sub-folder of the cache to write in."""
    root = _named_root()
    if root.is_dir() and not os.access(root, os.W_OK):
        root = user_cache_path("webclust")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / part).mkdir(exist_ok=True)
    return root / part


def cached_file(part: str, name: str) -> Path:
    """Where a file of the cache is or, if it is not there yet, where to write it."""
    file = _named_root() / part / name
    return file if file.is_file() else cache_folder(part) / name


def _named_root() -> Path:
    return Path(os.environ.get("WEBCLUST_CACHE") or user_cache_path("webclust")).expanduser()
