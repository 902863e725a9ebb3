"""Communicators of mpi4py, which only a user who passes one has to have."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, TypeVar

from . import _core

# An mpi4py.MPI.Intracomm.
Comm: TypeAlias = Any
Result = TypeVar("Result")


@cache
def _attribute_key() -> int:
    from mpi4py import MPI

    return int(MPI.Comm.Create_keyval())


def ranks_of(comm: Comm | None) -> _core.Ranks | None:
    """Collective. Twill's duplicate of a communicator, which lasts as long as that does."""
    if comm is None:
        return None
    if not hasattr(comm, "py2f") or not comm:
        raise TypeError(f"comm must be a communicator of mpi4py, and is {comm!r}")
    ranks: _core.Ranks | None = comm.Get_attr(_attribute_key())
    if ranks is None:
        ranks = _core.Ranks(comm.py2f())
        comm.Set_attr(_attribute_key(), ranks)
    return ranks


def on_every_rank(comm: Comm | None, work: Callable[[], Result]) -> Result:
    """Collective. Does local work. If that raises on any rank, all raise the lowest such rank's error."""
    if ranks_of(comm) is None:
        return work()
    try:
        result = work()
    except Exception as error:
        _raise_first(comm, error)
        raise
    _raise_first(comm, None)
    return result


def _raise_first(comm: Comm, own: Exception | None) -> None:
    for error in comm.allgather(own):
        if error is not None:
            raise error


def gathered(comm: Comm | None, value: Result) -> list[Result]:
    return [value] if comm is None or ranks_of(comm) is None else list(comm.allgather(value))


def require_same(comm: Comm | None, what: str, value: object) -> None:
    values = gathered(comm, value)
    if values.count(value) != len(values):
        raise ValueError(f"ranks disagree on {what}: {', '.join(map(str, dict.fromkeys(map(str, values))))}")
