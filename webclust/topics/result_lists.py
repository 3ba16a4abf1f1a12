"""An input that holds the results of several queries: finding each query's list, and joining the lists' trees."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from webclust.nodes import Node, grow

SHORTEST_LIST = 8  # a search engine's first page; rows that share a keyword in smaller groups are no result list


def find_lists(queries: Sequence[str | None]) -> dict[str, list[int]]:
    """Each query's positions, by query; or nothing, if the queries are only keywords of their rows."""
    positions_of = defaultdict(list)
    for position, query in enumerate(queries):
        plain_query = " ".join((query or "").casefold().split())
        positions_of[plain_query].append(position)
    sizes = [len(positions) for query, positions in positions_of.items() if query]
    n_in_lists = sum(size for size in sizes if size >= SHORTEST_LIST)
    if len(positions_of) > 1 and n_in_lists <= len(queries) / 2:
        return {}
    lists = {}
    for _, positions in sorted(positions_of.items()):
        spelling = min((queries[position] or "").strip() for position in positions)
        lists[spelling] = positions
    return lists


def share_out(n_clusters: int, sizes: list[int]) -> list[int]:
    """A number of clusters, dealt out among lists in proportion to their sizes, and at least one to each.

    This is Adams's method of apportionment: the next one goes to the list that has the fewest for its size.
    """
    claims = []
    for number, size in enumerate(sizes):
        claims += [(n_held / size, number) for n_held in range(min(size, n_clusters))]
    winners = [number for _, number in sorted(claims)[:n_clusters]]
    return np.bincount(winners).tolist()


def join_trees(lists: dict[str, list[int]], trees: list[tuple[Node, int]]) -> tuple[Node, int]:
    """One named tree whose first level is the queries, and its suggested level, from each list's own."""
    n_above = max(suggested for _, suggested in trees)
    n_from_suggested = max(len(root.levels()) - suggested for root, suggested in trees)
    n_items = sum(map(len, lists.values()))

    # A row for each level and a column for each item. An entry is a position in `names`, or -1.
    table = np.full((1 + n_above + n_from_suggested, n_items), -1)
    names: list[str] = []
    for (query, members), (root, suggested) in zip(lists.items(), trees, strict=True):
        table[0, members] = len(names)
        names.append(query or "(no query)")
        # A list's coarsest and finest levels are repeated, so that all the suggested ones line up.
        wanted_levels = np.arange(suggested - n_above, suggested + n_from_suggested)
        ids = root.levels().take(wanted_levels, axis=0, mode="clip")
        table[1:, members] = np.where(ids < 0, -1, len(names) + ids)
        names += [node.name for node in sorted(root.walk(), key=lambda node: node.id)]

    joined = grow(list(table), 1 + n_above)
    joined = joined.named({node.id: names[table[node.level, node.members[0]]] for node in joined.walk()})
    return joined, min(1 + n_above, len(joined.levels()) - 1)
