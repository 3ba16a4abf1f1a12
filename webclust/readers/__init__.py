"""From files, or from data in memory, to records. `formats` has the table of what is read, and by which reader."""

from webclust.readers.files import Kind
from webclust.readers.formats import checksum
from webclust.readers.source import Source, existing, from_memory, read, read_documents, read_tags, read_trees

__all__ = ["Kind", "Source", "checksum", "existing", "from_memory", "read", "read_documents", "read_tags", "read_trees"]
