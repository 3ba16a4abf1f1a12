"""Where downloads and derived files are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(part: str) -> Path:
    """A sub-folder of the user's own cache, or of WEBCLUST_CACHE where that is set."""
    root = Path(os.environ.get("WEBCLUST_CACHE") or user_cache_path("webclust")).expanduser()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    (root / part).mkdir(exist_ok=True)
    return root / part
