import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import pytwill

TYPES = [np.float32, np.float64, np.complex64, np.complex128]


def spread(array):
    wide = np.zeros((2 * array.shape[0], 3 * array.shape[1]), array.dtype)
    wide[::2, ::3] = array
    return wide[::2, ::3]


def in_records(array):
    records = np.zeros(array.shape, [("flag", np.uint8), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    spread,
    in_records,
    OnlyDLPack,
    lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    lambda array: np.pad(array, 2)[2:-2, 2:-2],
    lambda array: array.astype(array.dtype.newbyteorder()),
]


def random(rng, shape, dtype):
    entries = rng.standard_normal(shape)
    return (entries + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else entries).astype(dtype)


def definite(rng, order, dtype):
    a = random(rng, (order, order), dtype)
    return a @ a.conj().T + order * np.eye(order, dtype=dtype)


def assert_same(found, wanted):
    assert found.dtype == wanted.dtype and found.shape == wanted.shape
    assert_allclose(found, wanted, atol=300 * np.finfo(wanted.dtype).eps * np.abs(wanted).max(initial=0), rtol=0)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", TYPES)
def test_every_function_takes_every_layout_and_type(rng, layout, dtype):
    a, s, b = definite(rng, 9, dtype), definite(rng, 9, dtype), random(rng, (9, 4), dtype)
    before = a.copy()
    assert_same(pytwill.matmul(layout(a), layout(b)), a @ b)
    assert_same(pytwill.solve(layout(a), layout(b)), np.linalg.solve(a, b))
    assert_same(pytwill.solve(layout(np.triu(a)), b, assume_a="pos"), np.linalg.solve(a, b))
    assert_same(pytwill.cholesky(layout(np.tril(a))), np.linalg.cholesky(a))
    assert_same(pytwill.cholesky(layout(np.triu(a)), upper=True), scipy.linalg.cholesky(a))
    assert_same(pytwill.eigvalsh(layout(np.triu(a)), UPLO="U"), np.linalg.eigvalsh(a))
    for other in (s, layout(np.tril(s))):
        values, vectors = pytwill.eigh(layout(np.tril(a)), other)
        assert_same(values, scipy.linalg.eigvalsh(a, s))
        assert_same(a @ vectors, s @ vectors * values)
        assert_same(vectors.conj().T @ s @ vectors, np.eye(9, dtype=dtype))
    assert np.array_equal(a, before)


def test_vectors_lists_and_empty_arrays_go_as_in_numpy():
    a, x = np.array([[2, 1], [1, 3]]), [1, -1]
    for left, right in [(a, x), (x, a), (x, x), (np.ones((2, 0)), np.ones((0, 3))), (np.ones((0, 2)), a)]:
        assert_same(pytwill.matmul(left, right), np.matmul(left, right).astype(float))
    assert_same(pytwill.matmul(np.broadcast_to(2.0, (3, 2)), np.float32(x) * 1j), np.zeros(3, complex))
    assert_same(pytwill.solve(a, x), np.array([0.8, -0.6]))
    assert pytwill.matmul(a, a).flags.c_contiguous and pytwill.cholesky(a).flags.writeable
    assert pytwill.eigh(np.ones((0, 0)))[1].shape == (0, 0)


@pytest.mark.parametrize(
    "subset", [{"subset_by_index": [2, 4]}, {"subset_by_value": (-1, np.inf)}, {"subset_by_value": (99, 100)}]
)
def test_subsets_are_scipys(rng, subset):
    a = rng.standard_normal((12, 12))
    for found, wanted in zip(pytwill.eigh(a, **subset), scipy.linalg.eigh(a, **subset), strict=True):
        assert_same(np.abs(found), np.abs(wanted))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pytwill.matmul(np.ones((2, 3)), np.ones((4, 5))), ValueError, "a is 2x3, but b is 4x5"),
        (lambda: pytwill.matmul(np.ones((2, 2, 2)), np.eye(2)), ValueError, r"shape \(2, 2, 2\)"),
        (lambda: pytwill.cholesky([[1, 2], [2, 1]]), np.linalg.LinAlgError, "minor of order 2"),
        (lambda: pytwill.solve([[1e30, 0, 0], [0, 2, 1], [0, 0, 2]], [1] * 3), np.linalg.LinAlgError, "symmetric"),
        (lambda: pytwill.eigh(np.ones((2, 3)), lower=0), ValueError, "2x3"),
        (lambda: pytwill.helmholtz(np.ones((4, 4)), np.complex128(1j)), ValueError, "alpha must be a real number"),
        (lambda: pytwill.KernelRidge.load("absent"), FileNotFoundError, "absent"),
        (lambda: pytwill.solve([[2, np.nan], [0, 2]], [1, 1]), ValueError, "NaN"),
        (lambda: pytwill.eigh(np.eye(2), -np.eye(2)), np.linalg.LinAlgError, "not positive definite"),
        (lambda: pytwill.eigh([[np.nan]]), ValueError, "NaN"),
        (lambda: pytwill.eigh(np.eye(2), subset_by_index=[0, 2]), ValueError, "eigh"),
        (lambda: pytwill.eigh([["a"]]), TypeError, "must hold numbers"),
        (lambda: pytwill.eigh(np.ma.masked_equal(np.eye(2), 0)), ValueError, "masked"),
        (lambda: pytwill.eigh(np.eye(2), comm=2), TypeError, "mpi4py"),
        (lambda: pytwill.helmholtz(np.ones((4, 4)), method="sor"), ValueError, "'direct', 'cg', 'jacobi'"),
    ],
)
def test_bad_input_gets_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("method", ["direct", "cg", "jacobi", "multigrid"])
def test_helmholtz_is_exact_for_a_quadratic(method):
    x, y = np.meshgrid(np.linspace(0, 1, 7), np.linspace(-1, 2, 9), indexing="ij")
    u = (x**2 + 3 * y**2) * (1 + 2j)
    edges = u.copy()
    edges[1:-1, 1:-1] = 0
    f = np.asfortranarray(8 * (1 + 2j) - 0.5 * u)
    assert_allclose(pytwill.helmholtz(f, 0.5, boundary=edges, extent=(0, 1, -1, 2), method=method), u, atol=1e-6)


def test_helmholtz_takes_a_box_with_a_coefficient(rng):
    u, k = rng.random((6, 5, 8)), 1 + rng.random((6, 5, 8))
    f = -0.5 * u
    for axis, n in enumerate(u.shape):
        for step in (-1, 1):
            f += 2 / (1 / k + 1 / np.roll(k, step, axis)) * (np.roll(u, step, axis) - u) * (n / 2) ** 2
    assert_allclose(pytwill.helmholtz(f * (1 + 1j), 0.5, coefficient=k, sides="periodic"), u * (1 + 1j), atol=1e-5)
    with pytest.warns(RuntimeWarning, match="3 was taken off f"):
        assert_allclose(pytwill.helmholtz(np.full((4, 5), 3.0), sides=["neumann", "periodic"]), 0)
    with pytest.raises(ValueError, match=r"at point \(0, 0, 0\)"):
        pytwill.helmholtz(f, coefficient=0)


def test_helmholtz_warns_if_it_does_not_converge(rng):
    assert_allclose(pytwill.helmholtz(np.zeros((4, 5), np.float32), boundary=3), 3, rtol=1e-6)
    with pytest.warns(pytwill.ConvergenceWarning, match="max-iterations") as caught:
        pytwill.helmholtz(rng.random((20, 20)), method="cg", maxiter=2)
    assert caught[0].filename == __file__
