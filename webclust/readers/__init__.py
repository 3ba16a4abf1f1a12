"""From files, or from data in memory, to records.

source, memory          the entry points: paths, and data that is already in memory
archives, streams       a folder or an archive as a stream of files; warc and envelopes take a crawl apart
formats                 the table of what is read, and by which reader
pages, feeds, bookmarks, trees, tags, rows      the readers: each turns one file into records
markup, xml, tables, decoding                   the parsers that they call
choosing                which columns of a table are its title and its text
joining, companions     from the records of many files to one corpus
"""

from webclust.readers.files import Kind
from webclust.readers.memory import from_memory
from webclust.readers.source import Location, NotApplicable, existing, read, read_documents, read_tags, read_trees
from webclust.readers.streams import checksum

__all__ = [
    "Kind",
    "Location",
    "NotApplicable",
    "checksum",
    "existing",
    "from_memory",
    "read",
    "read_documents",
    "read_tags",
    "read_trees",
]
