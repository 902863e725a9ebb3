"""The Helmholtz equation on a rectangle or box."""

import warnings
from collections.abc import Sequence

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
    returned,
)
from ._ranks import Comm, on_every_rank, ranks_of, require_same
from ._reports import warn_unless_converged


def _axes(
    shape: tuple[int, ...], extent: Sequence[float] | None, sides: str | Sequence[str]
) -> list[tuple[int, float, float, str, str]]:
    """Each axis's points, ends and kinds of side."""
    count = 2 * len(shape)
    ends = [-1.0, 1.0] * len(shape) if extent is None else [real("extent", end) for end in extent]
    if len(ends) != count:
        raise ValueError(f"extent must have the least and the largest value along each axis, and is {extent}")
    kinds = [sides] if isinstance(sides, str) else [str(kind) for kind in sides]
    if len(kinds) not in (1, len(shape), count):
        raise ValueError(f"sides must have 1, {len(shape)} or {count} kinds, and has {len(kinds)}")
    kinds = [kinds[side * len(kinds) // count] for side in range(count)]
    return [(n, ends[2 * a], ends[2 * a + 1], kinds[2 * a], kinds[2 * a + 1]) for a, n in enumerate(shape)]


def helmholtz(
    f: ArrayLike,
    alpha: float = 0.0,
    *,
    coefficient: ArrayLike | None = None,
    boundary: ArrayLike | None = None,
    sides: str | Sequence[str] = "dirichlet",
    extent: Sequence[float] | None = None,
    method: str | None = None,
    rtol: float | None = None,
    maxiter: int | None = None,
    comm: Comm | None = None,
) -> Array:
    """Solves ``div(k grad u) - alpha * u = f`` to second order, and returns u in the shape of `f`.

    Parameters
    ----------
    f : the values at evenly spaced points in 2 or 3 dimensions, those on the boundary included.
    coefficient : k, as a number or an array like `f`. By default 1.
    boundary : a number, or an array like `f` with u on the Dirichlet sides. An iteration starts from the rest of it.
    sides : "dirichlet", "neumann" or "periodic": for all sides, for each axis, or for each end of each axis.
    extent : the least and the largest x, then y and z. By default -1 and 1. A periodic axis has no point at its end.
    method : "direct", "cg", "jacobi" or "multigrid". Only the last takes 3 dimensions, a coefficient or other sides,
        and it is then the default. Otherwise "direct" is.
    rtol, maxiter : the tolerance for the method's residual, and the most iterations or sweeps.
    comm : every rank passes the whole arrays, does its share of the work, and gets the whole result.

    It gives a `ConvergenceWarning` if it misses the tolerance, and a `RuntimeWarning` if the problem is singular and
    f's mean had to be taken off.
    """

    given = {name: value for name, value in (("boundary", boundary), ("coefficient", coefficient)) if value is not None}
    require_same(comm, "the options", repr((alpha, list(given), sides, extent, method, rtol, maxiter)))
    alpha, limits = real("alpha", alpha), (optional_real("rtol", rtol), iteration_limit("maxiter", maxiter))

    def checked() -> list[Array]:
        values = as_array(f)
        if values.ndim not in (2, 3):
            raise ValueError(f"f must have 2 or 3 dimensions, and has {values.ndim}")
        arrays = [values]
        for name, value in given.items():
            array = value if np.isscalar(value) else as_array(value)
            if name == "coefficient" and np.iscomplexobj(array):
                raise ValueError("coefficient must be real")
            arrays.append(namespace_of(values).zeros_like(values) + array)
            if arrays[-1].shape != values.shape:
                raise ValueError(f"f has the shape {tuple(values.shape)}, but {name} has {tuple(arrays[-1].shape)}")
        return promoted(*arrays)

    arrays = on_every_rank(comm, checked)
    require_same(comm, "the types and shapes", [(dtype_of(array), tuple(array.shape)) for array in arrays])
    shape = tuple(arrays[0].shape)
    axes = _axes(shape, extent, sides)
    is_plain = len(shape) == 2 and coefficient is None and all(axis[3:] == ("dirichlet",) * 2 for axis in axes)
    if not is_plain and method not in (None, "multigrid"):
        raise ValueError(f"only 'multigrid' takes 3 dimensions, a coefficient or other sides, and not {method!r}")
    k = arrays.pop().real.reshape(-1) if coefficient is not None else None

    def solved(parts: list[Array]) -> Array:
        flat = [part.reshape(-1) for part in parts]
        start = flat[1] if boundary is not None else None
        if is_plain:
            box = (shape[0], shape[1], *axes[0][1:3], *axes[1][1:3])
            u, report = _core.helmholtz(flat[0], start, box, alpha, str(method or "direct"), *limits, ranks_of(comm))
        else:
            u, report, mean = _core.elliptic(flat[0], start, k, axes, alpha, *limits, ranks_of(comm))
            if mean != 0:
                warnings.warn(f"the problem is singular, so {mean:g} was taken off f", RuntimeWarning, stacklevel=3)
        # Jacobi without a tolerance is asked only for its sweeps.
        if method != "jacobi" or rtol is not None:
            warn_unless_converged(report, depth=4)
        return returned(u, parts[0]).reshape(shape)

    if dtype_of(arrays[0]).kind != "c":
        return solved(arrays)
    return solved([array.real for array in arrays]) + 1j * solved([array.imag for array in arrays])
