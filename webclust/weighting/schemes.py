"""The weightings: each turns term counts into a sparse page-by-term matrix."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
from scipy import sparse

from webclust.checks import check_value
from webclust.text import TermCounts
from webclust.weighting.fuzzy import FuzzySystem, fuzzy_system

ACC_COEFFICIENTS = {"frequency": 0.30, "title": 0.15, "emphasis": 0.25, "position": 0.30}
CRITERIA = tuple(ACC_COEFFICIENTS)
_BATCH = 1 << 15  # words to a call of the fuzzy system, so that its arrays stay in the processor's cache


def binary(counts: TermCounts, collection: TermCounts) -> sparse.csr_array:
    """1 for a term that the page has."""
    return counts.total.sign().astype(float)


def tf(counts: TermCounts, collection: TermCounts) -> sparse.csr_array:
    """The term's count in the page."""
    return counts.total.astype(float)


def binary_idf(counts: TermCounts, collection: TermCounts) -> sparse.csr_array:
    """log(n / df) for a term that the page has."""
    return _scale_columns(counts.total.sign(), _idf(collection))


def tf_idf(counts: TermCounts, collection: TermCounts) -> sparse.csr_array:
    """tf * log(n / df). Unlike scikit-learn's, it adds no 1, so a term that is on every page weighs nothing."""
    return _scale_columns(counts.total, _idf(collection))


def widf(counts: TermCounts, collection: TermCounts) -> sparse.csr_array:
    """tf / cf: the page's share of all the term's occurrences (Tokunaga and Iwayama, 1994)."""
    return _scale_columns(counts.total, 1 / np.maximum(collection.total.sum(axis=0), 1))


def acc(counts: TermCounts, coefficients: Mapping[str, float] = ACC_COEFFICIENTS) -> sparse.csr_array:
    """The analytic combination of criteria: a weighted sum of the term's shares of four totals of its page.

    For position, an occurrence in the first or last quarter of the body counts three times one in the middle.
    """
    lengths = np.repeat(np.diff(counts.starts), np.diff(counts.starts))
    quarters = 4 * (counts.positions * lengths).astype(np.int64) // lengths
    outer = counts.count_where((quarters == 0) | (quarters == 3))
    fields = dict(zip(CRITERIA, (counts.body, counts.title, counts.emphasis, 2 * outer + counts.body), strict=True))
    weights = sparse.csr_array(counts.body.shape)
    for criterion, coefficient in coefficients.items():
        check_value("criterion", criterion, CRITERIA)
        weights += _scale_rows(fields[criterion], coefficient / np.maximum(fields[criterion].sum(axis=1), 1))
    return weights


def fuzzy_inputs(counts: TermCounts, system: FuzzySystem) -> dict[str, sparse.csr_array]:
    """FCC's four inputs, in [0, 1]. Three are counts over the page's largest count in that field.

    Position comes from an auxiliary system: P / (P + S), where P is how true it is that some occurrence lies at the
    start or end of the page, and S that some occurrence lies in the middle.
    """
    fields = {"frequency": counts.body, "title": counts.title, "emphasis": counts.emphasis}
    inputs = {name: _scale_rows(field, 1 / np.maximum(_row_maxima(field), 1)) for name, field in fields.items()}
    places = counts.positions
    start, middle, end = (system.membership("place", label, places) for label in ("Start", "Middle", "End"))
    position, standard = counts.largest(np.maximum(start, end)), counts.largest(middle)
    position.data /= np.maximum(position.data + standard.data, 1e-12)
    return inputs | {"position": position}


def fcc(
    counts: TermCounts, system: FuzzySystem | None = None, *, without: Collection[str] = (), by_length: bool = False
) -> sparse.csr_array:
    """The fuzzy combination of criteria, a reconstruction. `without` names criteria to hold at 0.

    The paper wants position to count for more in long pages, but has no input for length. With `by_length`, position
    is drawn towards an undecided 0.5 as far as its page is not Long.
    """
    system, weights = system or fuzzy_system("fcc"), counts.total.astype(float)
    for criterion in without:
        check_value("criterion", criterion, CRITERIA)
    if not weights.nnz:
        return weights
    cells = weights.tocoo().coords
    inputs = {name: matrix[cells] for name, matrix in fuzzy_inputs(counts, system).items()}
    if by_length:
        is_long = system.membership("length", "Long", np.diff(counts.starts))[cells[0]]
        inputs["position"] = 0.5 + is_long * (inputs["position"] - 0.5)
    for start in range(0, weights.nnz, _BATCH):
        batch = slice(start, start + _BATCH)
        weights.data[batch] = system.infer({name: inputs[name][batch] for name in inputs if name not in without})
    return weights


WEIGHTINGS: dict[str, Callable[[TermCounts, TermCounts], sparse.csr_array]] = {
    "B": binary,
    "TF": tf,
    "BinIDF": binary_idf,
    "TF-IDF": tf_idf,
    "WIDF": widf,
    "ACC": lambda counts, _: acc(counts),
    "FCC": lambda counts, _: fcc(counts),
    "EFCC": lambda counts, _: fcc(counts, fuzzy_system("efcc")),
    "AddFCC": lambda counts, _: fcc(counts, fuzzy_system("addfcc")),
}


def weigh(counts: TermCounts, weighting: str, collection: TermCounts | None = None) -> sparse.csr_array:
    """Apply a weighting by name; case and hyphens do not matter.

    Document and collection frequencies come from `collection`, which has the same terms, or else from `counts` itself.
    """
    known = {short_name(name): function for name, function in WEIGHTINGS.items()}
    check_value("weighting", short_name(weighting), known)
    weights = known[short_name(weighting)](counts, collection or counts)
    weights.eliminate_zeros()
    return weights


def short_name(weighting: str) -> str:
    """ "TF-IDF" as it is typed: "tfidf"."""
    return weighting.lower().replace("-", "")


def _idf(collection: TermCounts) -> np.ndarray:
    n_pages, n_terms = collection.total.shape
    return np.log(n_pages / np.maximum(np.bincount(collection.total.indices, minlength=n_terms), 1))


def _row_maxima(matrix: sparse.csr_array) -> np.ndarray:
    return matrix.max(axis=1).toarray() if matrix.nnz else np.zeros(matrix.shape[0])


def _scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    scaled = matrix.astype(float)
    scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
    return scaled


def _scale_columns(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    scaled = matrix.astype(float)
    scaled.data *= factors[scaled.indices]
    return scaled
