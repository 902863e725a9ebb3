import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from scipy.sparse.linalg import cg, eigsh
from sklearn.gaussian_process.kernels import Matern

import pytwill


def test_a_kronecker_product_is_numpys(rng):
    a, b = rng.random((2, 3)) + 1j * rng.random((2, 3)), scipy.sparse.random(4, 5, 0.5, random_state=1)
    product, wanted = pytwill.Kronecker([a, b, [[1, 2]]]), np.kron(np.kron(a, b.toarray()), [[1, 2]])
    x, y = rng.random((30, 2)), rng.random(8)
    assert product.shape == wanted.shape
    assert_allclose(product @ x, wanted @ x)
    assert_allclose((2 * product).matvec(x[:, :1]), 2 * wanted @ x[:, :1])
    assert_allclose(product.rmatvec(y), wanted.conj().T @ y)
    assert_allclose(product.T @ y, wanted.T @ y)
    assert_allclose(pickle.loads(pickle.dumps(product.H)) @ y, wanted.conj().T @ y)
    assert_allclose(y @ product, y @ wanted)
    with pytest.raises(ValueError, match="has 8 rows, and the operator takes 30"):
        product @ y


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_kernel_matrix_is_scikit_learns(rng, dtype):
    points, sources = rng.random((30, 2)).astype(dtype), rng.random((7, 2)).astype(dtype)
    wanted = Matern([0.5, 2], nu=1.5)(points, sources)
    matrix = pytwill.KernelMatrix(points, sources, kernel="matern32", length_scale=[0.5, 2])
    points[:] = 0
    x, y = rng.random(7) + 1j, rng.random((30, 3))
    assert matrix.dtype == dtype
    assert_allclose(matrix @ x, wanted @ x, rtol=1e-5)
    assert_allclose(matrix.T @ y, wanted.T @ y, rtol=1e-5)
    assert_allclose(pickle.loads(pickle.dumps(matrix)).H.rmatvec(x), wanted @ x, rtol=1e-5)


def test_scipys_solvers_take_a_kernel_matrix(rng):
    points, b = rng.random((200, 3)), rng.random(200)
    dense = Matern(0.3, nu=0.5)(points) + 0.1 * np.eye(200)
    matrix = pytwill.KernelMatrix(points, kernel="matern12", length_scale=0.3, ridge=0.1)
    assert_allclose(cg(matrix, b)[0], np.linalg.solve(dense, b), atol=1e-3)
    assert_allclose(eigsh(matrix, 1)[0], np.linalg.eigvalsh(dense)[-1])
    assert_allclose(matrix.solve(b), np.linalg.solve(dense, b), atol=1e-9)
    with pytest.warns(pytwill.ConvergenceWarning):
        matrix.solve(b, rtol=1e-30, maxiter=2)
