"""How much input the readers take. Each limit is well above what people bring; assign to one to raise it."""

MEGABYTE = 1_000_000

MAX_PAGE_BYTES = 64 * MEGABYTE  # one page, text file or bookmark export
MAX_PAGE_TAGS = 2_000_000  # opening and closing tags, which decide the memory that a page takes to parse
MAX_FILE_BYTES = 512 * MEGABYTE  # one table or XML file, which may hold many documents
MAX_ITEMS = 2_000_000  # files in a folder or archive, records in a WARC file, documents in a table
MAX_ROWS = 20_000_000  # lines of a table or values in a JSON file, which only tag triples come near
MAX_CELLS = 150_000_000  # rows times columns
MAX_EXPANSION = 300  # bytes that one compressed byte may grow to; real pages reach about 20
FREE_EXPANSION_BYTES = 128 * MEGABYTE  # anything may grow to this size, whatever its ratio

MAX_SUBTREES = 200_000  # frequent subtrees that one search may hold
FREE_SUBTREE_MATCHES = 20_000_000  # matches that any search for them may try
SUBTREE_MATCHES_PER_NODE = 200  # and this many more for each node of its trees


def in_force() -> dict[str, int]:
    """Each limit's present value."""
    return {name: value for name, value in globals().items() if name.isupper()}


def allowed_expansion(compressed_bytes: int) -> int:
    """The size to which compressed data may grow."""
    return max(FREE_EXPANSION_BYTES, MAX_EXPANSION * compressed_bytes)
