"""The dot products of sparse rows, as a dense table. SciPy would first count its entries, and then build it sparse."""

import numpy as np
from scipy import sparse

from webclust.compiled import compiled


def products(rows: sparse.csr_array, others: sparse.csr_array | None = None) -> np.ndarray:
    """`(rows @ others.T).toarray()` in single precision. With no others, the similarity of every two rows."""
    by_term = (rows if others is None else others).tocsc()
    table = np.zeros((rows.shape[0], by_term.shape[0]), np.float32)
    _add_products(*_parts(rows), *_parts(by_term), table)
    return table


def _parts(matrix: sparse.csr_array | sparse.csc_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Always of the same types, so that the loop is compiled once. An unsigned index needs no check for a minus."""
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data.astype(np.float32)


@compiled
def _add_products(
    row_starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    term_starts: np.ndarray,
    holders: np.ndarray,
    holders_weights: np.ndarray,
    table: np.ndarray,
) -> None:
    """For each term of each row, add its product with each of the others that hold the term."""
    for row in range(len(table)):
        for entry in range(row_starts[row], row_starts[row + 1]):
            term = terms[entry]
            weight = weights[entry]
            for holding in range(term_starts[term], term_starts[term + 1]):
                table[row, holders[holding]] += weight * holders_weights[holding]
