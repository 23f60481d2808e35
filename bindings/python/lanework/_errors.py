"""The exceptions that Python and NumPy have none for."""

from typing import Any

from numpy.linalg import LinAlgError

from ._native import Report


class NoAdapterError(RuntimeError):
    """There is no GPU and no software adapter. The message says how to get one."""


class SingularError(LinAlgError):
    """The matrix has no inverse."""


class ConvergenceError(LinAlgError):
    """A solve stopped short of its tolerance. `report` says why, and for a linear system `x` is the best iterate."""

    def __init__(self, message: str, report: Report | None = None, x: Any = None) -> None:
        super().__init__(message)
        self.report = report
        self.x = x

    def __reduce__(self) -> tuple[type["ConvergenceError"], tuple[Any, ...]]:
        # A report cannot be pickled, and a worker process must still be able to send the error.
        return type(self), self.args


class DamagedError(OSError):
    """Compressed data is damaged. `offset` is the byte at which that showed."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset
