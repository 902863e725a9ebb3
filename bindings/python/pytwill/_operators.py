"""Matrices that are never formed, as SciPy's linear operators.

With `comm=`, every call is collective, and vectors and `shape` cover only this rank's rows. SciPy's solvers do not sum
over ranks, so they suit only an operator without `comm`.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, issparse
from scipy.sparse.linalg import LinearOperator

from . import _core
from ._arrays import (
    Array,
    Scalar,
    as_array,
    by_parts,
    converted,
    dtype_of,
    iteration_limit,
    length_scales,
    optional_real,
    promoted,
    real,
    require_axes,
    returned,
    scalar_for,
)
from ._ranks import Comm, gathered, on_every_rank, ranks_of, require_same
from ._reports import warn_unless_converged


class _Operator(LinearOperator):
    def __init__(self, core: _core.Operator, scalar: Scalar, comm: Comm | None, make: Callable[[], Any]) -> None:
        """`make` gives the same operator again."""
        super().__init__(scalar, core.shape)
        self._core = core
        self._make = make
        self.comm = comm

    def __reduce__(self) -> tuple[Any, ...]:
        if self.comm is not None:
            raise TypeError("an operator that lies on the ranks of a communicator cannot be pickled or copied")
        return self._make, ()

    @property
    def row_indices(self) -> NDArray[np.int64]:
        """Of this rank's entries of a product, in the whole vector."""
        return self._core.rows()

    @property
    def column_indices(self) -> NDArray[np.int64]:
        """The same for a vector that it multiplies."""
        return self._core.columns()

    def apply(self, x: ArrayLike) -> Array:
        """The product with a vector or matrix, in the operator's precision."""
        return self._mapped(self._core.apply, x, self.shape[1])

    def _mapped(self, work: Callable[[Array], Any], x: ArrayLike, rows: int) -> Array:
        def checked() -> Array:
            (array,) = promoted(as_array(x))
            require_axes("the vector", array, 1, 2)
            if array.shape[0] != rows:
                raise ValueError(f"the vector has {array.shape[0]} rows, and the operator takes {rows}")
            return array

        array = on_every_rank(self.comm, checked)
        require_same(self.comm, "the vector's kind and columns", (dtype_of(array).kind, tuple(array.shape[1:])))
        result = by_parts(lambda part: returned(work(part), part), array, self.dtype)
        return result[:, 0] if array.ndim == 1 else result

    def dot(self, x: Any) -> Any:
        # SciPy would check the shape on each rank alone, and copy x from a device.
        return super().dot(x) if isinstance(x, LinearOperator) or np.isscalar(x) or issparse(x) else self.apply(x)

    def _matvec(self, x: ArrayLike) -> Array:
        return self.apply(x)

    def _matmat(self, x: Any) -> Array:
        return self.apply(x.toarray() if issparse(x) else x)

    def _adjoint(self) -> LinearOperator:
        return self._kept_adjoint

    @cached_property
    def _kept_adjoint(self) -> LinearOperator:
        adjoint = _Operator(self._adjoint_core(), self.dtype, self.comm, partial(attrgetter("H"), self))
        adjoint._kept_adjoint = self
        return adjoint

    def _adjoint_core(self) -> _core.Operator:
        return self._core.adjoint()


class Kronecker(_Operator):
    """The Kronecker product of dense or sparse factors, in the order of `numpy.kron`. It keeps a copy of them.

    With `comm`, every rank passes the same factors, and has the entries of a vector at `column_indices`.
    """

    def __init__(self, factors: Sequence[Any], *, comm: Comm | None = None) -> None:
        def checked() -> tuple[list[Any], Scalar]:
            matrices = [csr_array(factor) if issparse(factor) else as_array(factor) for factor in factors]
            if not matrices:
                raise ValueError("a Kronecker product needs at least one factor")
            for matrix in matrices:
                require_axes("a factor", matrix, 2)
            return matrices, scalar_for([dtype_of(matrix) for matrix in matrices])

        matrices, own_scalar = on_every_rank(comm, checked)
        scalar = scalar_for(gathered(comm, own_scalar))
        parts = [
            (converted(matrix.data, scalar), matrix.shape[1], matrix.indptr.tolist(), matrix.indices.tolist())
            if issparse(matrix)
            else (converted(matrix, scalar), 0, [], [])
            for matrix in matrices
        ]
        super().__init__(_core.kronecker(parts, ranks_of(comm)), scalar, comm, partial(Kronecker, deepcopy(matrices)))


class KernelMatrix(_Operator):
    """The matrix ``k(points, points) + ridge * I``, or ``k(points, sources)``. It keeps a copy of the points.

    Parameters
    ----------
    points, sources : a row for each point. With `comm`, each rank passes its own, and has their entries of a vector.
    kernel : "gaussian", "matern12", "matern32", "matern52" or "laplacian".
    length_scale : one, or one for each axis.
    method : "auto", "stored", "fused", "low-rank", "hierarchical", "nested" or "dense".
    compression_tol : the relative error of a product by the hierarchical or nested method.
    """

    def __init__(
        self,
        points: ArrayLike,
        sources: ArrayLike | None = None,
        *,
        kernel: str = "gaussian",
        length_scale: ArrayLike = 1.0,
        ridge: float = 0.0,
        method: str = "auto",
        compression_tol: float | None = None,
        comm: Comm | None = None,
    ) -> None:
        require_same(comm, "the options", repr((sources is None, kernel, length_scale, ridge, method, compression_tol)))

        def checked() -> list[Array]:
            arrays = promoted(*(as_array(given) for given in (points, sources) if given is not None))
            for array in arrays:
                require_axes("the points", array, 1, 2)
            if dtype_of(arrays[0]).kind == "c":
                raise ValueError("the points must be real")
            if sources is not None and ridge != 0:
                raise ValueError("only the matrix of one set of points takes a ridge")
            return arrays

        arrays = on_every_rank(comm, checked)
        scalar = scalar_for(gathered(comm, dtype_of(arrays[0])))
        self._points, self._sources = [*(deepcopy(converted(array, scalar)) for array in arrays), None][:2]
        self._options = (
            str(kernel),
            length_scales(length_scale),
            real("ridge", ridge),
            str(method),
            optional_real("compression_tol", compression_tol),
        )
        core = _core.kernel_matrix(self._points, self._sources, *self._options, ranks_of(comm))
        named = zip(("kernel", "length_scale", "ridge", "method", "compression_tol"), self._options, strict=True)
        super().__init__(
            core, scalar, comm, partial(KernelMatrix, self._points, self._sources, **dict[str, Any](named))
        )

    def solve(self, b: ArrayLike, *, rtol: float | None = None, maxiter: int | None = None) -> Array:
        """Solves for a vector or for each column of a matrix, with a method and a preconditioner that suit the kernel.

        `rtol` is the relative residual, by default the root of the precision's epsilon. Missing it gives a
        `ConvergenceWarning`.
        """
        require_same(self.comm, "the options", (rtol, maxiter))
        limits = optional_real("rtol", rtol), iteration_limit("maxiter", maxiter)
        reports = []

        def solved(part: Array) -> Any:
            w, report = self._core.solve(part, *limits)
            reports.append(report)
            return w

        result = self._mapped(solved, b, self.shape[0])
        for report in reports:
            warn_unless_converged(report)
        return result

    def _adjoint(self) -> LinearOperator:
        return self if self._sources is None else self._kept_adjoint

    def _adjoint_core(self) -> _core.Operator:
        return _core.kernel_matrix(self._sources, self._points, *self._options, ranks_of(self.comm))
