"""Learn, check and use web page clustering."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webclust import limits
from webclust.errors import InputError

if TYPE_CHECKING:
    from webclust.corpora import load_corpus
    from webclust.readers import read_documents, read_tags, read_trees
    from webclust.topics import cluster, load

__version__ = "0.3.1"
__all__ = ["InputError", "cluster", "load", "load_corpus", "read_documents", "read_tags", "read_trees"]

# Each is imported on first use, so `webclust --help` and the processes that parse pages load only what they need.
_MODULE_OF = {
    "cluster": "topics",
    "load": "topics",
    "load_corpus": "corpora",
    "read_documents": "readers",
    "read_tags": "readers",
    "read_trees": "readers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'webclust' has no attribute {name!r}")
    return getattr(import_module(f"webclust.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
