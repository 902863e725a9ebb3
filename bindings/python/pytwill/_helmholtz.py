"""The Helmholtz equation on a rectangle."""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import (
    Array,
    as_array,
    dtype_of,
    iteration_limit,
    namespace_of,
    optional_real,
    promoted,
    real,
    require_axes,
    returned,
)
from ._ranks import Comm, on_every_rank, ranks_of, require_same
from ._reports import warn_unless_converged


def helmholtz(
    f: ArrayLike,
    alpha: float = 0.0,
    *,
    boundary: ArrayLike | None = None,
    extent: tuple[float, float, float, float] = (-1.0, 1.0, -1.0, 1.0),
    method: str = "direct",
    rtol: float | None = None,
    maxiter: int | None = None,
    comm: Comm | None = None,
) -> Array:
    """Solves ``u_xx + u_yy - alpha * u = f`` by five-point differences, and returns u in the shape of `f`.

    Parameters
    ----------
    f : the values at evenly spaced points, those on the boundary included, with a row for each x.
    boundary : a number, or an array like `f` whose edges are u's. An iteration starts from its inside. By default 0.
    extent : the least and the largest x, and the same for y.
    method : "direct", "cg" or "jacobi".
    rtol, maxiter : the tolerance for the method's residual, and the most iterations or sweeps.
    comm : every rank passes the whole arrays, does its share of the work, and gets the whole result.

    It gives a `ConvergenceWarning` if it misses the tolerance.
    """

    require_same(comm, "the options", repr((alpha, boundary is None, tuple(extent), method, rtol, maxiter)))
    if len(extent) != 4:
        raise ValueError(f"extent must have the least and the largest x, and then y, and is {extent}")
    options = (real("alpha", alpha), str(method), optional_real("rtol", rtol), iteration_limit("maxiter", maxiter))

    def checked() -> list[Array]:
        values = as_array(f)
        require_axes("f", values, 2)
        if boundary is None:
            return promoted(values)
        space = namespace_of(values)
        return promoted(values, space.zeros_like(values) + (boundary if np.isscalar(boundary) else as_array(boundary)))

    arrays = on_every_rank(comm, checked)
    nx, ny = arrays[0].shape
    require_same(comm, "the types and shapes", [(dtype_of(array), tuple(array.shape)) for array in arrays])
    if tuple(arrays[-1].shape) != (nx, ny):
        raise ValueError(f"f has the shape {(nx, ny)}, but boundary has {tuple(arrays[-1].shape)}")

    def solved(parts: list[Array]) -> Array:
        flat = [part.reshape(-1) for part in parts]
        start = flat[1] if boundary is not None else None
        u, report = _core.helmholtz(flat[0], start, (nx, ny, *extent), *options, ranks_of(comm))
        # Jacobi without a tolerance is asked only for its sweeps.
        if method != "jacobi" or rtol is not None:
            warn_unless_converged(report, depth=4)
        return returned(u, parts[0]).reshape((nx, ny))

    if dtype_of(arrays[0]).kind != "c":
        return solved(arrays)
    return solved([array.real for array in arrays]) + 1j * solved([array.imag for array in arrays])
