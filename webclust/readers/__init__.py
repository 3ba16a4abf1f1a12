"""From files to records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["read_documents", "read_tags", "read_trees"]

if TYPE_CHECKING:
    from webclust.readers.documents import read_documents
    from webclust.readers.tags import read_tags
    from webclust.readers.trees import read_trees


def __getattr__(name: str) -> Any:
    # Imported on first use, so that reading pages loads neither pandas nor an XML parser.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.removeprefix('read_')}"), name)
