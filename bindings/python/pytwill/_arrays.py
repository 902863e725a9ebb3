"""Whatever a user passes, as arrays that the extension can read."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core

# A NumPy array, or one on a device that speaks DLPack.
Array: TypeAlias = Any
Scalar: TypeAlias = np.dtype[Any]

_SCALARS = tuple(np.dtype(letter) for letter in "dfDF")
_DLPACK_HOST = 1


def namespace_of(array: Array) -> Any:
    """The library that an array belongs to, such as cupy."""
    if isinstance(array, np.ndarray):
        return np
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    return sys.modules[type(array).__module__.partition(".")[0]]


def as_array(value: Any) -> Array:
    """It shares the value's entries, if that has any."""
    if type(value) is np.ndarray:
        return value
    if np.ma.is_masked(value):
        raise ValueError("an array has masked entries; fill them, or leave them out")
    if hasattr(value, "toarray"):
        raise TypeError("a sparse matrix cannot be used here; call its toarray()")
    if hasattr(value, "__dlpack_device__") and not isinstance(value, np.ndarray):
        if value.__dlpack_device__()[0] == _DLPACK_HOST:
            return np.from_dlpack(value)
        if not _core.has_device:
            raise ValueError("an array lies on a device, and this build of pytwill has none; copy it to the host")
        return value
    return np.asarray(value)


def dtype_of(array: Array) -> Scalar:
    given = array.dtype
    return given if isinstance(given, np.dtype) else np.dtype(str(given).rpartition(".")[2])


def scalar_for(types: Sequence[Scalar]) -> Scalar:
    """The one of Twill's four types in which to work on numbers of these."""
    if types[0] in _SCALARS and types.count(types[0]) == len(types):
        return types[0]
    # A data frame of mixed numbers holds objects.
    common = np.result_type(*(np.float64 if given.kind == "O" else given for given in types))
    if common.kind not in "biufc":
        raise TypeError(f"an array must hold numbers, and has the type {common}")
    if common.kind == "c":
        return np.dtype(np.complex64 if common.itemsize == 8 else np.complex128)
    return np.dtype(np.float32 if common.kind == "f" and common.itemsize <= 4 else np.float64)


def converted(array: Array, scalar: Scalar) -> Array:
    """A copy only if the type differs, or if DLPack cannot state the layout."""
    if not isinstance(array, np.ndarray):
        space = namespace_of(array)
        return space.asarray(array, dtype=getattr(space, scalar.name))
    flags = array.flags
    is_whole = flags.forc or all(stride % array.itemsize == 0 for stride in array.strides)
    return array if array.dtype == scalar and flags.aligned and is_whole else array.astype(scalar)


def promoted(*arrays: Array) -> list[Array]:
    scalar = scalar_for([dtype_of(array) for array in arrays])
    return [converted(array, scalar) for array in arrays]


def returned(result: Any, like: Array) -> Array:
    """One of the extension's results, in the library of an input."""
    if isinstance(result, np.ndarray):
        return result
    return namespace_of(like).from_dlpack(result)


def require_axes(name: str, array: Array, *allowed: int) -> None:
    if array.ndim not in allowed:
        counts = " or ".join(map(str, allowed))
        raise ValueError(f"{name} must have {counts} axes, and has the shape {tuple(array.shape)}")


def by_parts(real_map: Callable[[Array], Array], x: Array, scalar: Scalar) -> Array:
    """Applies a linear map on numbers of one type to x, which may be complex although those are real."""
    if scalar.kind == "c" or dtype_of(x).kind != "c":
        return real_map(converted(x, scalar))
    return real_map(converted(x.real, scalar)) + 1j * real_map(converted(x.imag, scalar))


def real(name: str, value: Any) -> float:
    """A number that an argument must be."""
    if np.ndim(value) != 0 or np.asarray(value).dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a real number, and is {value!r}")
    return float(value)


def optional_real(name: str, value: Any) -> float | None:
    return None if value is None else real(name, value)


def iteration_limit(name: str, value: Any) -> int | None:
    return None if value is None else int(min(real(name, value), 2**60))


def length_scales(length_scale: Any) -> list[float]:
    return [] if length_scale is None else [real("length_scale", length) for length in np.ravel(length_scale)]
