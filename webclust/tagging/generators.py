"""Generated graphs and tag triples whose true groups are known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse


def planted_graph(
    sizes: Sequence[int], inner: float = 24, outer: float = 4, random_state: int = 0
) -> tuple[sparse.csr_array, np.ndarray]:
    """A 0/1 graph of two or more communities of these sizes, and each node's community.

    Links are random. On average a node has `inner` neighbours in its own community and `outer` in the others.
    """
    random, counts = np.random.default_rng(random_state), np.asarray(sizes)
    classes, n = np.repeat(np.arange(len(counts)), counts), counts.sum()
    links = []
    for start, size in zip(np.cumsum(counts) - counts, counts, strict=True):
        ends = np.array(np.triu_indices(size, 1)) + start
        links.append(ends[:, random.random(ends.shape[1]) < inner / (size - 1)])
    ends = random.integers(n, size=(2, round(n * outer / 2 / (1 - counts @ counts / n**2))))
    links.append(ends[:, classes[ends[0]] != classes[ends[1]]])
    order = random.permutation(n)  # so that no method can gain from the order of the nodes
    ends = order[np.hstack(links)].astype(np.int32)
    graph = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n, n))
    return (graph + graph.T).sign(), classes[order.argsort()]


def generate_folksonomy(
    n_pages: int, n_topics: int | dict[str, str] = 16, *, mixing: float = 0.2, skew: float = 0.0, random_state: int = 0
) -> pd.DataFrame:
    """Triples (user, resource, tag, class) in which each topic has its own users and tags, a few of them popular.

    A page is saved by about three users, each with about three tags. With probability `mixing` a user or a tag comes
    from any topic instead of the page's. The size of the i-th topic is proportional to 1 / i ** skew. In place of the
    number of topics, a dict may name them and give each as many tags, parted by spaces.
    """
    if isinstance(named := n_topics, int):
        size = max(n_pages // (10 * named), 50)
        named = {f"class{i}": " ".join(f"tag{j * named + i}" for j in range(size)) for i in range(named)}
    words, n_topics = np.array([tags.split() for tags in named.values()]), len(named)
    random = np.random.default_rng(random_state)
    shares = 1 / np.arange(1, n_topics + 1) ** skew
    topics = random.choice(n_topics, n_pages, p=shares / shares.sum())

    def draw(pages: np.ndarray, per_topic: int) -> np.ndarray:
        topic = np.where(random.random(len(pages)) < mixing, random.integers(n_topics, size=len(pages)), topics[pages])
        rank = ((per_topic + 1) ** random.random(len(pages))).astype(int) - 1  # Zipf's law
        return rank * n_topics + topic

    saved = np.repeat(np.arange(n_pages), random.geometric(1 / 3, n_pages))
    users = draw(saved, max(n_pages // (10 * n_topics), 20))
    n_tags = 1 + random.poisson(2, len(saved))
    pages, users = np.repeat(saved, n_tags), np.repeat(users, n_tags)
    tags = draw(pages, words.shape[1])
    columns = {"user": users, "resource": pages, "tag": tags, "class": topics[pages]}
    names = {name: [f"{name}{number}" for number in range(columns[name].max() + 1)] for name in ("user", "resource")}
    names |= {"tag": words.T.ravel().tolist(), "class": list(named)}
    return pd.DataFrame({name: pd.Categorical.from_codes(codes, names[name]) for name, codes in columns.items()})
