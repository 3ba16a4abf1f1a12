import pytest

from webclust.readers.trees import parse_tree


@pytest.fixture
def zaki():
    """The three trees of the example that comes with Zaki's TreeMiner, with a to e for 1 to 5."""
    sources = [
        "<a><b/><c><d/></c></a>",
        "<b><a><b/><d/></a><b/><c/></b>",
        "<a><c><b/></c><e><a><b/><c><d/></c></a></e></a>",
    ]
    return [parse_tree(source) for source in sources]
