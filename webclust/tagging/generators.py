"""Generated graphs and tag triples whose true groups are known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.vectors.triples import tally


def planted_graph(
    sizes: Sequence[int], inner: float = 24, outer: float = 4, random_state: int = 0
) -> tuple[sparse.csr_array, np.ndarray]:
    """A 0/1 graph of two or more communities of these sizes, and each node's community.

    Links are random. On average a node has `inner` neighbours in its own community and `outer` in the others.
    """
    random = np.random.default_rng(random_state)
    counts = np.asarray(sizes)
    n_nodes = counts.sum()
    communities = np.repeat(np.arange(len(counts)), counts)
    links = []  # arrays of two rows, with a column for the two ends of each link
    for first_node, size in zip(np.cumsum(counts) - counts, counts, strict=True):
        pairs = np.array(np.triu_indices(size, 1)) + first_node
        is_linked = random.random(pairs.shape[1]) < inner / (size - 1)
        links.append(pairs[:, is_linked])

    # Draw so many pairs that, once those within a community are dropped, the wanted number is left.
    share_across = 1 - counts @ counts / n_nodes**2
    pairs = random.integers(n_nodes, size=(2, round(n_nodes * outer / 2 / share_across)))
    links.append(pairs[:, communities[pairs[0]] != communities[pairs[1]]])

    new_number = random.permutation(n_nodes)  # so that no method can gain from the order of the nodes
    sources, targets = new_number[np.hstack(links)]
    graph = tally(sources, targets, (n_nodes, n_nodes))
    return (graph + graph.T).sign(), communities[new_number.argsort()]


def generate_folksonomy(
    n_pages: int, n_topics: int | dict[str, str] = 16, *, mixing: float = 0.2, skew: float = 0.0, random_state: int = 0
) -> pd.DataFrame:
    """Triples (user, resource, tag, class) in which each topic has its own users and tags, a few of them popular.

    A page is saved by about three users, each with about three tags. With probability `mixing` a user or a tag comes
    from any topic instead of the page's. The size of the i-th topic is proportional to 1 / i ** skew. In place of the
    number of topics, a dict may name them and give each as many tags, parted by spaces.
    """
    topics = _numbered_topics(n_topics, n_pages) if isinstance(n_topics, int) else n_topics
    tag_names = np.array([tags.split() for tags in topics.values()])  # a row for each topic
    topic_count, tags_per_topic = tag_names.shape
    users_per_topic = max(n_pages // (10 * topic_count), 20)
    random = np.random.default_rng(random_state)
    topic_sizes = 1 / np.arange(1, topic_count + 1) ** skew
    topic_of_page = random.choice(topic_count, n_pages, p=topic_sizes / topic_sizes.sum())

    def draw(pages: np.ndarray, per_topic: int) -> np.ndarray:
        """The number of a user, or a tag, for each of these pages. The topics take the numbers in turn."""
        is_stray = random.random(len(pages)) < mixing
        topic = np.where(is_stray, random.integers(topic_count, size=len(pages)), topic_of_page[pages])
        rank = ((per_topic + 1) ** random.random(len(pages))).astype(int) - 1  # Zipf's law
        return rank * topic_count + topic

    page_of_bookmark = np.repeat(np.arange(n_pages), random.geometric(1 / 3, n_pages))
    user_of_bookmark = draw(page_of_bookmark, users_per_topic)
    tags_per_bookmark = 1 + random.poisson(2, len(page_of_bookmark))
    pages = np.repeat(page_of_bookmark, tags_per_bookmark)
    users = np.repeat(user_of_bookmark, tags_per_bookmark)
    tags = draw(pages, tags_per_topic)
    columns = {
        "user": (users, [f"user{number}" for number in range(users.max() + 1)]),
        "resource": (pages, [f"resource{number}" for number in range(n_pages)]),
        "tag": (tags, tag_names.T.ravel().tolist()),
        "class": (topic_of_page[pages], list(topics)),
    }
    return pd.DataFrame({name: pd.Categorical.from_codes(codes, names) for name, (codes, names) in columns.items()})


def _numbered_topics(n_topics: int, n_pages: int) -> dict[str, str]:
    """Topics "class0", "class1", ..., each with its tags as one text: a tag for ten pages, and 50 at least."""
    n_tags = n_topics * max(n_pages // (10 * n_topics), 50)
    return {
        f"class{topic}": " ".join(f"tag{number}" for number in range(topic, n_tags, n_topics))
        for topic in range(n_topics)
    }
