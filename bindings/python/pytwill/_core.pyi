"""The extension. A matrix is an array, followed by its Shape if it is a rank's part of a distributed one."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = Any
_Table: TypeAlias = NDArray[np.float64]
_Fields: TypeAlias = dict[str, Any]

version: str
has_device: bool

def threads() -> int: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...

class Ranks:
    def __init__(self, fortran_handle: int, /) -> None: ...

class Shape:
    def __init__(
        self, ranks: Ranks, size: Sequence[int], block: Sequence[int], grid: Sequence[int] | None, /
    ) -> None: ...
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def block(self) -> tuple[int, int]: ...
    @property
    def grid(self) -> tuple[int, int]: ...
    def rows(self) -> NDArray[np.int64]: ...
    def columns(self) -> NDArray[np.int64]: ...

def matmul(a: _Array, a_shape: Shape | None, b: _Array, b_shape: Shape | None, /) -> Any: ...
def cholesky(a: _Array, shape: Shape | None, is_lower: bool, /) -> Any: ...
def solve(
    a: _Array, a_shape: Shape | None, b: _Array, b_shape: Shape | None, is_lower: bool, checks: bool, /
) -> Any: ...
def eigh(
    a: _Array,
    a_shape: Shape | None,
    b: _Array | None,
    b_shape: Shape | None,
    is_lower: bool,
    indices: Sequence[int] | None,
    between: Sequence[float] | None,
    wants_vectors: bool,
    /,
) -> list[Any]: ...
def helmholtz(
    f: _Array,
    start: _Array | None,
    box: tuple[int, int, float, float, float, float],
    alpha: float,
    method: str,
    tolerance: float | None,
    max_iterations: int | None,
    ranks: Ranks | None,
    /,
) -> tuple[_Array, _Fields]: ...
def elliptic(
    f: _Array,
    start: _Array | None,
    k: _Array | None,
    axes: list[tuple[int, float, float, str, str]],
    alpha: float,
    tolerance: float | None,
    max_iterations: int | None,
    ranks: Ranks | None,
    /,
) -> tuple[_Array, _Fields, float]: ...

class Operator:
    @property
    def shape(self) -> tuple[int, int]: ...
    def rows(self) -> NDArray[np.int64]: ...
    def columns(self) -> NDArray[np.int64]: ...
    def apply(self, x: _Array, /) -> _Array: ...
    def adjoint(self) -> Operator: ...
    def solve(self, b: _Array, tolerance: float | None, max_iterations: int | None, /) -> tuple[_Array, _Fields]: ...

def kronecker(factors: Sequence[tuple[_Array, int, list[int], list[int]]], ranks: Ranks | None, /) -> Operator: ...
def kernel_matrix(
    points: _Array,
    sources: _Array | None,
    kernel: str,
    lengths: list[float],
    ridge: float,
    method: str,
    tolerance: float | None,
    ranks: Ranks | None,
    /,
) -> Operator: ...

class Model:
    @staticmethod
    def load(path: str, ranks: Ranks | None, /) -> Model: ...
    def save(self, path: str, /) -> None: ...
    def predict(self, points: _Table, gives_deviations: bool, /) -> _Table: ...
    def parameters(self) -> _Fields: ...
    def weights(self) -> _Table: ...
    @property
    def features(self) -> int: ...
    def names(self) -> list[bytes]: ...
    def set_names(self, names: list[str], /) -> None: ...

def fit_ridge(
    points: _Table,
    values: _Table,
    kernel: str,
    lengths: list[float],
    ridge: float,
    standardize: bool,
    subtract_mean: bool,
    method: str,
    tolerance: float | None,
    max_iterations: int | None,
    ranks: Ranks | None,
    /,
) -> tuple[Model, _Fields]: ...
def fit_process(
    points: _Table,
    values: _Table,
    kernel: str | None,
    lengths: list[float],
    ridge: float | None,
    anisotropy: str,
    trend: str,
    sphere: Sequence[int] | None,
    standardize: bool,
    neighbours: int,
    method: str,
    tolerance: float | None,
    max_iterations: int | None,
    ranks: Ranks | None,
    /,
) -> tuple[Model, _Fields]: ...
