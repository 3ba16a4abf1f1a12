"""Learn, check and use web page clustering."""

from typing import TYPE_CHECKING, Any

from webclust.corpora import load_corpus
from webclust.errors import InputError
from webclust.readers import read_documents, read_tags, read_trees

if TYPE_CHECKING:
    from webclust.topics import cluster, load

__version__ = "0.2.0"
__all__ = ["InputError", "cluster", "load", "load_corpus", "read_documents", "read_tags", "read_trees"]


def __getattr__(name: str) -> Any:
    """`cluster` and `load` bring in numba and pandas, which `webclust --help` and the readers' workers do without."""
    if name not in __all__:
        raise AttributeError(f"module 'webclust' has no attribute {name!r}")
    from webclust import topics

    return getattr(topics, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
