"""Learn, check and use web page clustering."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["InputError", "cluster", "load_corpus", "read_documents", "read_tags", "read_trees"]

if TYPE_CHECKING:
    from webclust.corpora import load_corpus
    from webclust.errors import InputError
    from webclust.organize import cluster
    from webclust.readers import read_documents, read_tags, read_trees

# Imported on first use, so that the command line starts without the scientific stack.
_HOMES = {"InputError": "errors", "cluster": "organize", "load_corpus": "corpora"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'webclust' has no attribute {name!r}")
    return getattr(import_module(f"webclust.{_HOMES.get(name, 'readers')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
