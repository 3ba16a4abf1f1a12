"""From files to records."""

from typing import TYPE_CHECKING

from webclust.lazy import lazy_exports

if TYPE_CHECKING:
    from webclust.readers.documents import read_documents
    from webclust.readers.tags import read_tags
    from webclust.readers.trees import read_trees

__all__ = ["read_documents", "read_tags", "read_trees"]
__getattr__ = lazy_exports(__name__, {"read_documents": "documents", "read_tags": "tags", "read_trees": "trees"})
