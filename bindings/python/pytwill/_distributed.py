"""Matrices that are dealt to ranks."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._arrays import Array, Scalar, as_array, dtype_of, require_axes, scalar_for
from ._ranks import Comm, gathered, on_every_rank, ranks_of, require_same


class DistributedMatrix:
    """A matrix of zeros, dealt block-cyclically over a grid of ranks as in ScaLAPACK. Making one is collective.

    Parameters
    ----------
    shape : the rows and columns of the whole matrix.
    comm : an mpi4py communicator.
    block : the rows and columns of a block. Twill chooses them by default.
    grid : the ranks' rows and columns. It is nearly square by default.

    Attributes
    ----------
    local : this rank's entries, which are those at `row_indices` and `column_indices`. Write into it, or replace it by
        an array of the same shape, which may lie on a device.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        comm: Comm,
        dtype: DTypeLike = np.float64,
        *,
        block: tuple[int, int] = (0, 0),
        grid: tuple[int, int] | None = None,
    ) -> None:
        ranks = ranks_of(comm)
        if ranks is None:
            raise TypeError("a DistributedMatrix needs a communicator")
        self.comm = comm
        self._dealt = _core.Shape(ranks, shape, block, grid)
        self.local: Array = on_every_rank(
            comm, lambda: np.zeros(self._local_shape(), scalar_for([np.dtype(dtype)]), "F")
        )

    @classmethod
    def from_array(
        cls, array: ArrayLike, comm: Comm, *, block: tuple[int, int] = (0, 0), grid: tuple[int, int] | None = None
    ) -> "DistributedMatrix":
        """Collective. Every rank passes the whole array, and keeps its own part."""

        def checked() -> Array:
            whole = as_array(array)
            require_axes("the array", whole, 2)
            return whole

        whole = on_every_rank(comm, checked)
        require_same(comm, "the array's type", dtype_of(whole))
        matrix = cls(tuple(whole.shape), comm, dtype_of(whole), block=block, grid=grid)
        part = whole[np.ix_(matrix.row_indices, matrix.column_indices)]
        if isinstance(part, np.ndarray):
            matrix.local[...] = part
        else:
            matrix.local = part
        return matrix

    def to_array(self) -> NDArray[Any]:
        """Collective. The whole matrix, on every rank's host."""
        own = on_every_rank(self.comm, self._on_host)
        parts = gathered(self.comm, (self.row_indices, self.column_indices, own))
        whole = np.empty(self.shape, np.result_type(*(entries for _, _, entries in parts)))
        for rows, columns, entries in parts:
            whole[np.ix_(rows, columns)] = entries
        return whole

    def copy(self) -> "DistributedMatrix":
        """Local. Another matrix with the same entries and layout."""
        return self._of(deepcopy(self.local), self._dealt, self.comm)

    def __deepcopy__(self, memo: object) -> "DistributedMatrix":
        return self.copy()

    @property
    def shape(self) -> tuple[int, int]:
        return self._dealt.size

    @property
    def dtype(self) -> Scalar:
        return dtype_of(self.local)

    @property
    def block(self) -> tuple[int, int]:
        return self._dealt.block

    @property
    def grid(self) -> tuple[int, int]:
        return self._dealt.grid

    @property
    def row_indices(self) -> NDArray[np.int64]:
        """Of this rank's rows in the whole matrix."""
        return self._dealt.rows()

    @property
    def column_indices(self) -> NDArray[np.int64]:
        return self._dealt.columns()

    def __repr__(self) -> str:
        return f"<{self.shape[0]}x{self.shape[1]} DistributedMatrix of {self.dtype} on a {self.grid} grid>"

    @classmethod
    def _of(cls, local: Array, dealt: _core.Shape, comm: Comm) -> "DistributedMatrix":
        matrix = cls.__new__(cls)
        matrix.comm, matrix._dealt, matrix.local = comm, dealt, local
        return matrix

    def _local_shape(self) -> tuple[int, int]:
        return len(self.row_indices), len(self.column_indices)

    def _checked_local(self) -> Array:
        local = as_array(self.local)
        if tuple(local.shape) != self._local_shape():
            raise ValueError(
                f"`local` on rank {self.comm.rank} has the shape {local.shape}, and needs {self._local_shape()}"
            )
        return local

    def _on_host(self) -> NDArray[Any]:
        local = self._checked_local()
        return local if isinstance(local, np.ndarray) else np.from_dlpack(local, device="cpu")
