"""Learn, check and use web page clustering."""

from typing import TYPE_CHECKING

from webclust.errors import InputError
from webclust.lazy import lazy_exports

if TYPE_CHECKING:
    from webclust.corpora import load_corpus
    from webclust.organize import cluster
    from webclust.readers import read_documents, read_tags, read_trees

__version__ = "0.1.0"
__all__ = ["InputError", "cluster", "load_corpus", "read_documents", "read_tags", "read_trees"]
__getattr__ = lazy_exports(
    __name__,
    {"cluster": "organize", "load_corpus": "corpora"}
    | dict.fromkeys(["read_documents", "read_tags", "read_trees"], "readers"),
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
