"""Checks that test_guest.py runs under mpiexec, where a failure on any rank ends all."""

import pickle

import numpy as np
import pytest
import scipy.linalg
from mpi4py import MPI
from numpy.testing import assert_allclose

import pytwill

world = MPI.COMM_WORLD
rng = np.random.default_rng(1)
is_last = world.rank == world.size - 1


def own_rows(count):
    """Rank 1 has none."""
    owners = np.arange(count) * world.size // count
    return np.flatnonzero(np.where(owners == 1, 0, owners) == world.rank)


def check_matrices(comm):
    a, b = rng.random((11, 11)) + 1j * rng.random((11, 11)), rng.random((11, 3))
    s = a @ a.conj().T + np.eye(11)
    dealt = pytwill.DistributedMatrix((11, 11), comm, complex, block=(2, 3), grid=(comm.size, 1))
    dealt.local[...] = s[np.ix_(dealt.row_indices, dealt.column_indices)]
    assert_allclose(pytwill.matmul(dealt, pytwill.DistributedMatrix.from_array(b, comm)).to_array(), s @ b)
    assert_allclose(pytwill.matmul(a, b[:, 0], comm=comm), a @ b[:, 0])
    assert_allclose(pytwill.cholesky(dealt).to_array(), np.linalg.cholesky(s), atol=1e-13)
    assert_allclose(pytwill.solve(dealt, b).to_array(), np.linalg.solve(s, b))
    assert_allclose(
        pytwill.eigvalsh(a, s, comm=comm), scipy.linalg.eigvalsh(np.tril(a, -1) + np.diag(a.real.diagonal()), s)
    )
    values, vectors = pytwill.eigh(dealt, subset_by_index=[1, 2])
    assert_allclose(s @ vectors.to_array(), vectors.to_array() * values, atol=1e-12)
    f = rng.random((9, 12))
    assert_allclose(pytwill.helmholtz(f, 2, boundary=f, comm=comm), pytwill.helmholtz(f, 2, boundary=f))


def check_operators():
    factors, x = [rng.random((6, 4)), rng.random((3, 6))], rng.random(24)
    product = pytwill.Kronecker(factors, comm=world)
    y = np.kron(*factors) @ x
    assert_allclose(product @ x[product.column_indices], y[product.row_indices])
    assert_allclose(product.H @ y[product.row_indices], (np.kron(*factors).T @ y)[product.column_indices])
    points, own = rng.random((24, 2)), own_rows(24)
    matrix = pytwill.KernelMatrix(points[own], ridge=0.1, comm=world)
    assert_allclose(matrix.solve(x[own]), pytwill.KernelMatrix(points, ridge=0.1).solve(x)[own])


def check_estimators():
    points, own = rng.random((50, 2)), own_rows(50)
    values = np.sin(5 * points[:, 0]) + 0.1 * rng.standard_normal(50)
    alone = pytwill.GaussianProcessRegressor("matern32").fit(points, values)
    spread = pytwill.GaussianProcessRegressor("matern32", comm=world).fit(points[own], values[own])
    spread.save("model")
    wanted = np.array(alone.predict(points, return_std=True))[:, own]
    for model in (spread, pytwill.GaussianProcessRegressor.load("model", comm=world)):
        assert_allclose(model.predict(points[own], return_std=True), wanted, atol=1e-7)
    if world.size > 1:
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(spread)


def check_that_one_ranks_error_reaches_all():
    with pytest.raises(ValueError, match="NaN"):
        pytwill.KernelRidge(comm=world).fit([[np.nan if is_last else 0]], [1])
    with pytest.raises(ValueError, match="must have 2 axes"):
        pytwill.eigh([1] if is_last else [[1]], comm=world)
    with pytest.raises(ValueError, match="has 2 rows, and the operator takes 1"):
        pytwill.KernelMatrix([0], comm=world) @ ([1, 1] if is_last else [1])
    with pytest.raises(np.linalg.LinAlgError):
        pytwill.cholesky(-np.eye(5), comm=world)
    if world.size > 1:
        with pytest.raises(ValueError, match="ranks disagree on the options"):
            pytwill.eigh([[1]], eigvals_only=is_last, comm=world)
        with pytest.raises(ValueError, match="ranks disagree on the options"):
            pytwill.KernelMatrix([0], method="bad" if is_last else "dense", comm=world)
    dealt = pytwill.DistributedMatrix((4, 4), world).copy()
    if is_last:
        dealt.local = np.ones((5, 5))
    with pytest.raises(ValueError, match=r"has the shape \(5, 5\)"):
        pytwill.eigh(dealt)


# One rank starts Twill before the others.
if is_last:
    pytwill.cholesky([[1]])
check_matrices(world)
half = world.Split(world.rank % 2)
check_matrices(half)
half.Free()
check_operators()
check_estimators()
check_that_one_ranks_error_reaches_all()
if world.rank == 0:
    print("passed")
