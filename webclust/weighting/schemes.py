"""The weightings: each turns term counts into a sparse page-by-term matrix.

tf is a term's count in a page. In the `collection`, df of the n pages have the term, and cf is its total count.
"""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from webclust.checks import check_value
from webclust.records import Document
from webclust.text import TermCounts, count_terms
from webclust.weighting.fuzzy import FuzzySystem, fuzzy_system

ACC_COEFFICIENTS = {"frequency": 0.30, "title": 0.15, "emphasis": 0.25, "position": 0.30}
CRITERIA = tuple(ACC_COEFFICIENTS)
_TINY = 1e-12  # stands in for a divisor of 0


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
    cf = collection.total.sum(axis=0)
    return _scale_columns(counts.total, 1 / np.maximum(cf, 1))


def acc(counts: TermCounts, coefficients: Mapping[str, float] = ACC_COEFFICIENTS) -> sparse.csr_array:
    """The analytic combination of criteria (Fresno and Ribeiro, 2004): the sum of coefficient * share.

    A term has four shares of its page: of the body's words, of the title's, of the emphasised ones, and of the points
    for position. A word in the first or last quarter of the body gets three such points, and any other gets one.
    """
    lengths = np.diff(counts.starts)
    quarter = 4 * counts.offsets // np.repeat(lengths, lengths)
    in_outer_quarters = counts.count_where((quarter == 0) | (quarter == 3))
    criteria = {
        "frequency": counts.body,
        "title": counts.title,
        "emphasis": counts.emphasis,
        "position": counts.body + 2 * in_outer_quarters,
    }
    weights = sparse.csr_array(counts.body.shape)
    for criterion, coefficient in coefficients.items():
        check_value("criterion", criterion, CRITERIA)
        page_totals = np.maximum(criteria[criterion].sum(axis=1), 1)
        weights += _scale_rows(criteria[criterion], coefficient / page_totals)
    return weights


def fuzzy_inputs(counts: TermCounts, system: FuzzySystem) -> dict[str, sparse.csr_array]:
    """FCC's four inputs, from 0 to 1. Three are a term's count in a field over the page's largest count there.

    Position comes from an auxiliary system: P / (P + S), where P is how true it is that some occurrence lies at the
    start or end of the page, and S that some occurrence lies in the middle.
    """
    places = counts.positions
    at_start = system.membership("place", "Start", places)
    at_end = system.membership("place", "End", places)
    preferential = counts.largest(np.maximum(at_start, at_end))
    standard = counts.largest(system.membership("place", "Middle", places))
    position = preferential.copy()  # both have an entry for every term of the body, in the same order
    position.data /= np.maximum(preferential.data + standard.data, _TINY)
    return {
        "frequency": _over_row_maxima(counts.body),
        "title": _over_row_maxima(counts.title),
        "emphasis": _over_row_maxima(counts.emphasis),
        "position": position,
    }


def fcc(
    counts: TermCounts, system: FuzzySystem | None = None, *, without: Collection[str] = (), by_length: bool = False
) -> sparse.csr_array:
    """The fuzzy combination of criteria: what the system's rules infer from each term's `fuzzy_inputs`.

    The default rules are a reconstruction of Ribeiro and others' (2002). `without` names criteria to hold at 0.
    The paper wants position to count for more in long pages, but has no input for length. With `by_length`, position
    is drawn towards an undecided 0.5 as far as its page is not Long.
    """
    system = system or fuzzy_system("fcc")
    for criterion in without:
        check_value("criterion", criterion, CRITERIA)
    weights = counts.total.astype(float)
    if not weights.nnz:
        return weights
    pages, terms = weights.tocoo().coords
    inputs = {name: matrix[pages, terms] for name, matrix in fuzzy_inputs(counts, system).items()}
    if by_length:
        is_long = system.membership("length", "Long", np.diff(counts.starts))
        inputs["position"] = 0.5 + is_long[pages] * (inputs["position"] - 0.5)
    for criterion in without:
        inputs[criterion] = np.zeros(weights.nnz)
    # Few different combinations of inputs occur, so the rules are applied to each only once.
    combinations = pd.DataFrame(inputs).groupby(list(inputs), sort=False)
    distinct = combinations.head(1)
    relevance = system.infer({name: distinct[name].to_numpy() for name in inputs})
    weights.data = relevance[combinations.ngroup()]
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


def uses_other_pages(weighting: Callable[[TermCounts], sparse.csr_array]) -> bool:
    """Whether a page's weights depend on the rest of the collection, as they do under any kind of IDF.

    One page is weighed in two collections that differ only in which of its two terms the other pages have.
    """
    first_rows = []
    for other in ("coffee", "island"):
        pages = [_in_every_field(text) for text in ("coffee island", other, other)]
        weights = sparse.csr_array(weighting(count_terms(pages, "en")))
        first_rows.append(weights.toarray()[0])
    return not np.allclose(*first_rows)


def short_name(weighting: str) -> str:
    """A weighting's name as it is typed, in lower case and without hyphens."""
    return weighting.lower().replace("-", "")


def _in_every_field(text: str) -> Document:
    """A page with this title, whose body is a heading that repeats it."""
    whole = ((0, len(text)),)
    return Document(text, title=text, text=text, emphasis=whole, headings=whole)


def _idf(collection: TermCounts) -> np.ndarray:
    """log(n / df) for each term, where df of the n pages have it."""
    n_pages, n_terms = collection.total.shape
    df = np.bincount(collection.total.indices, minlength=n_terms)
    return np.log(n_pages / np.maximum(df, 1))


def _over_row_maxima(counts: sparse.csr_array) -> sparse.csr_array:
    """Each count divided by the largest in its row."""
    if not counts.nnz:
        return counts.astype(float)
    largest = counts.max(axis=1).toarray()
    return _scale_rows(counts, 1 / np.maximum(largest, 1))


def _scale_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """A copy with each row multiplied by its factor."""
    scaled = matrix.astype(float)
    scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
    return scaled


def _scale_columns(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """A copy with each column multiplied by its factor."""
    scaled = matrix.astype(float)
    scaled.data *= factors[scaled.indices]
    return scaled
