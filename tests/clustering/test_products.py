import numpy as np
import pytest
from scipy import sparse

from webclust.clustering.products import products


@pytest.mark.parametrize(("n_rows", "n_others"), [(0, 3), (3, 0), (1, 1), (40, 7)])
def test_it_agrees_with_dense_multiplication(n_rows, n_others):
    random = np.random.default_rng(0)
    rows, others = (random.normal(size=(n, 30)) * (random.random((n, 30)) < 0.2) for n in (n_rows, n_others))
    np.testing.assert_allclose(products(sparse.csr_array(rows), sparse.csr_array(others)), rows @ others.T, atol=1e-5)
    np.testing.assert_allclose(products(sparse.csr_array(rows)), rows @ rows.T, atol=1e-5)
