"""The plain scripts that webclust is measured against."""

import warnings
from pathlib import Path

from bs4 import BeautifulSoup


def soup_texts(folder):
    """The text of every file under a folder, the way most people first write it."""
    warnings.filterwarnings("ignore", module="bs4|benchmarks")
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return [BeautifulSoup(path.read_bytes(), "lxml").get_text(" ") for path in files]
