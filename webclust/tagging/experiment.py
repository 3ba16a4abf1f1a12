"""The samples on which notebook 02 compares its methods."""

import numpy as np
import pandas as pd

from webclust.evaluation import disjoint_halves
from webclust.tagging.graph import Folksonomy


def halves(data: Folksonomy, n_pairs: int, max_pages: int, seed: int) -> dict[tuple[int, int, int], Folksonomy]:
    """Cut the pages in two, `n_pairs` times, with each class shared evenly. A half keeps at most `max_pages`.

    Each half is filed under its pair's number, its own (0 or 1), and a seed of its own.
    """
    samples = {}
    cuts = disjoint_halves(len(data.resources), n_pairs, seed, strata=data.classes)
    for pair, sides in enumerate(cuts):
        for half, pages in enumerate(sides):
            own_seed = seed + 2 * pair + half
            kept = np.random.default_rng(own_seed).permutation(pages)[:max_pages]
            samples[pair, half, own_seed] = data.select(kept) if len(kept) else data  # one page has no halves
    return samples


def class_ladder(data: Folksonomy, n_rungs: int, seed: int) -> dict[int, Folksonomy]:
    """Collections of one size, with ever more classes: the two largest, and so on up to all. Keyed by that number.

    The numbers grow by equal factors. Every collection has as many pages as the two largest classes, shared among
    its own classes as evenly as their sizes allow, so that only the number of classes changes.
    """
    if data.n_classes < 2:
        return {}
    shuffled = pd.Series(data.classes).sample(frac=1, random_state=seed)
    sizes = shuffled.value_counts()
    n_pages = sizes.iloc[:2].sum()
    # Take the first page of every class, then the second of every class, and so on.
    turn = shuffled.groupby(shuffled).cumcount()
    in_turn = shuffled[turn.sort_values(kind="stable").index]
    ladder = {}
    for n_classes in np.unique(np.geomspace(2, data.n_classes, n_rungs).round().astype(int)):
        is_wanted = in_turn.isin(sizes.index[:n_classes])
        ladder[int(n_classes)] = data.select(in_turn.index[is_wanted][:n_pages])
    return ladder
