"""Twill's distributed dense and structured solvers, with the conventions of NumPy, SciPy and scikit-learn.

Without `comm=`, everything runs in this process, on its threads or its GPU, and MPI is never started.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _core
from ._distributed import DistributedMatrix
from ._helmholtz import helmholtz
from ._linalg import cholesky, eigh, eigvalsh, matmul, solve
from ._reports import ConvergenceWarning

if TYPE_CHECKING:
    from ._estimators import GaussianProcessRegressor, KernelRidge
    from ._operators import KernelMatrix, Kronecker

__version__: str = _core.version
__all__ = [
    "ConvergenceWarning",
    "DistributedMatrix",
    "GaussianProcessRegressor",
    "KernelMatrix",
    "KernelRidge",
    "Kronecker",
    "cholesky",
    "eigh",
    "eigvalsh",
    "helmholtz",
    "matmul",
    "solve",
    "thread_count",
]

# SciPy and scikit-learn take a second to import, so these wait for their first use.
_LATE = {
    "GaussianProcessRegressor": "._estimators",
    "KernelRidge": "._estimators",
    "KernelMatrix": "._operators",
    "Kronecker": "._operators",
}


def thread_count() -> int:
    """The threads that a call uses on the host. The first call of any function fixes them."""
    return _core.threads()


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'pytwill' has no attribute {name!r}")
    return getattr(import_module(_LATE[name], __name__), name)


def __dir__() -> list[str]:
    return __all__


os.register_at_fork(
    before=_core.before_fork, after_in_parent=_core.after_fork_in_parent, after_in_child=_core.after_fork_in_child
)
