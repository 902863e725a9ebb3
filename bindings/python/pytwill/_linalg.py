"""Dense linear algebra.

Every function takes arrays, or DistributedMatrix objects, for which it is collective and returns such objects. With
arrays and `comm=`, every rank passes the whole arrays, does its share of the work, and gets the whole result.
"""

from typing import Any, TypeAlias

from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, as_array, converted, dtype_of, namespace_of, promoted, require_axes, returned, scalar_for
from ._distributed import DistributedMatrix
from ._ranks import Comm, gathered, on_every_rank, require_same

Operand: TypeAlias = ArrayLike | DistributedMatrix


class _Call:
    """The operands of a call as the extension takes them, with their layouts, and the way back for results."""

    __slots__ = ("arrays", "comm", "is_distributed", "shapes")

    def __init__(self, comm: Comm | None, *operands: Any, options: object = None) -> None:
        dealt = [operand for operand in operands if isinstance(operand, DistributedMatrix)]
        self.is_distributed = bool(dealt)
        self.comm = comm = dealt[0].comm if dealt else comm
        self.shapes: list[_core.Shape | None] = [None] * len(operands)
        if comm is None:
            self.arrays = promoted(*operands)
            return
        require_same(comm, "the options", (len(operands), options))
        matrices = [x if isinstance(x, DistributedMatrix) else DistributedMatrix.from_array(x, comm) for x in operands]
        parts = on_every_rank(comm, lambda: promoted(*(matrix._checked_local() for matrix in matrices)))
        scalar = scalar_for(gathered(comm, dtype_of(parts[0])))
        self.arrays = [converted(part, scalar) for part in parts]
        self.shapes = [matrix._dealt for matrix in matrices]

    def pair(self) -> tuple[Array, _core.Shape | None, Array | None, _core.Shape | None]:
        second = (self.arrays[1], self.shapes[1]) if len(self.arrays) > 1 else (None, None)
        return self.arrays[0], self.shapes[0], *second

    def result(self, output: Any) -> Any:
        if self.comm is None:
            return returned(output, self.arrays[0])
        matrix = DistributedMatrix._of(returned(output[0], self.arrays[0]), output[1], self.comm)
        return matrix if self.is_distributed else matrix.to_array()


def _operand(name: str, value: Operand, comm: Comm | None, *allowed_axes: int) -> Any:
    if isinstance(value, DistributedMatrix):
        return value

    def checked() -> Array:
        array = as_array(value)
        require_axes(name, array, *allowed_axes)
        return array

    return checked() if comm is None else on_every_rank(comm, checked)


def _comm_of(comm: Comm | None, a: object, b: object) -> Comm | None:
    return a.comm if isinstance(a, DistributedMatrix) else b.comm if isinstance(b, DistributedMatrix) else comm


def _is_vector(operand: Any) -> bool:
    return len(operand.shape) == 1


def _whole(result: Any) -> Array:
    return result.to_array() if isinstance(result, DistributedMatrix) else result


def matmul(a: Operand, b: Operand, *, comm: Comm | None = None) -> Any:
    """The product of two matrices, as `numpy.matmul`. Either may be a vector, and the result is then an array."""
    comm = _comm_of(comm, a, b)
    left, right = _operand("a", a, comm, 1, 2), _operand("b", b, comm, 1, 2)
    is_row, is_column = _is_vector(left), _is_vector(right)
    call = _Call(comm, left[None, :] if is_row else left, right[:, None] if is_column else right)
    product = call.result(_core.matmul(*call.pair()))
    if is_row or is_column:
        return _whole(product)[0 if is_row else slice(None), 0 if is_column else slice(None)]
    return product


def cholesky(a: Operand, *, upper: bool = False, lower: bool | None = None, comm: Comm | None = None) -> Any:
    """The Cholesky factor of a Hermitian positive definite matrix, of which it reads only the factor's triangle.

    As in `numpy.linalg.cholesky`, it is by default the lower one, with ``a = L @ L.conj().T``. `lower` is SciPy's way
    to choose. Raises `numpy.linalg.LinAlgError` if there is no factor.
    """
    is_lower = not upper if lower is None else bool(lower)
    call = _Call(comm, _operand("a", a, comm, 2), options=is_lower)
    return call.result(_core.cholesky(call.arrays[0], call.shapes[0], is_lower))


def solve(a: Operand, b: Operand, *, lower: bool = False, assume_a: str | None = None, comm: Comm | None = None) -> Any:
    """Solves ``a @ x = b`` for a Hermitian positive definite `a`, and a vector or matrix `b`.

    Any other matrix raises `numpy.linalg.LinAlgError`. With ``assume_a="pos"``, as in `scipy.linalg.solve`, it reads
    only the upper triangle, or the `lower` one, and does not compare them.
    """
    if assume_a not in (None, "pos", "positive definite"):
        raise ValueError(f"solve takes only positive definite matrices, and assume_a is {assume_a!r}")
    comm = _comm_of(comm, a, b)
    matrix, given = _operand("a", a, comm, 2), _operand("b", b, comm, 1, 2)
    options = (bool(lower) or assume_a is None, assume_a is None)
    call = _Call(comm, matrix, given[:, None] if _is_vector(given) else given, options=options)
    x = call.result(_core.solve(*call.pair(), *options))
    return _whole(x)[:, 0] if _is_vector(given) else x


def eigh(
    a: Operand,
    b: Operand | None = None,
    *,
    lower: bool = True,
    UPLO: str | None = None,
    eigvals_only: bool = False,
    subset_by_index: tuple[int, int] | list[int] | None = None,
    subset_by_value: tuple[float, float] | list[float] | None = None,
    comm: Comm | None = None,
) -> Any:
    """Eigenvalues and eigenvectors of a Hermitian matrix, as `scipy.linalg.eigh`.

    Parameters
    ----------
    b : a positive definite matrix, for ``a @ v = w * b @ v``.
    lower, UPLO : the triangle that is read, in SciPy's way or in NumPy's.
    subset_by_index : the first and the last of the eigenvalues that are wanted, counted from 0 at the lowest.
    subset_by_value : the ends of an interval, which includes only the upper one.

    Returns
    -------
    The eigenvalues in rising order, on every rank, and unless `eigvals_only` a matrix with a column for each.
    """
    if UPLO is not None and UPLO.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', and is {UPLO!r}")
    if subset_by_index is not None and subset_by_value is not None:
        raise ValueError("give subset_by_index or subset_by_value, and not both")
    if subset_by_index is not None and not 0 <= subset_by_index[0] <= subset_by_index[1]:
        raise ValueError(f"subset_by_index must be a first and a last index from 0, and is {subset_by_index}")
    comm = _comm_of(comm, a, b)
    matrices = [_operand(name, given, comm, 2) for name, given in (("a", a), ("b", b)) if given is not None]
    options = (
        bool(lower) if UPLO is None else UPLO.upper() == "L",
        None if subset_by_index is None else (int(subset_by_index[0]), int(subset_by_index[1])),
        None if subset_by_value is None else (float(subset_by_value[0]), float(subset_by_value[1])),
        not eigvals_only,
    )
    call = _Call(comm, *matrices, options=options)
    try:
        outputs = _core.eigh(*call.pair(), *options)
    except ValueError as error:
        # As in SciPy, where b has no factor. It is a ValueError too.
        is_about_b = b is not None and tuple(matrices[0].shape) == tuple(matrices[1].shape)
        raise LinAlgError(str(error)) if is_about_b else error from None
    values = namespace_of(call.arrays[0]).asarray(outputs[0])
    return values if eigvals_only else (values, call.result(outputs[1]))


def eigvalsh(a: Operand, b: Operand | None = None, **options: Any) -> Array:
    """The eigenvalues alone. The options are those of `eigh`."""
    return eigh(a, b, eigvals_only=True, **options)
