"""Whatever SciPy takes as a linear operator."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from .. import _native
from .._array import bytes_of, to_device
from .._factors import DeviceOperator
from .._operands import compressed, scalar_type, upload
from .._running import watched

T = TypeVar("T")

# A matrix, or an object with `shape` and `matvec`.
OperatorLike = Any


def working_type(*dtypes: DTypeLike) -> np.dtype[Any]:
    """SciPy's iterations take extended precision, and here that is rounded to double."""
    dtype = np.result_type(*dtypes)
    return scalar_type({"g": np.float64, "G": np.complex128}.get(dtype.char, dtype))


def as_operator(A: OperatorLike) -> Any:
    """A compressed matrix, one of our operators, or a `LinearOperator`."""
    if isinstance(A, DeviceOperator):
        return A
    return aslinearoperator(A) if hasattr(A, "matvec") else compressed(A)


def is_stored(A: Any) -> bool:
    return bool(scipy.sparse.issparse(A))


def from_function(function: Callable[[NDArray[Any]], Any], rows: int, dtype: DTypeLike) -> LinearOperator:
    return LinearOperator((rows, rows), matvec=function, dtype=dtype)


class Session:
    """The operators of one solve, in one type."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype
        self._calls_python = False

    def operator(self, A: Any, adjoint: bool = False) -> _native.Operator:
        if is_stored(A):
            return upload(A, self.dtype).operator(adjoint)
        if isinstance(A, DeviceOperator) and A.dtype == self.dtype and not adjoint:
            return A._operator
        host = aslinearoperator(A).H if adjoint else aslinearoperator(A)

        def product(x: NDArray[Any]) -> memoryview:
            image = np.asarray(host.matvec(x)).astype(self.dtype, casting="same_kind", copy=False)
            return bytes_of(np.require(image, requirements=["C", "A"]))

        return _native.Operator(host.shape, self.dtype.name, self.callback(product))

    def callback(self, function: Callable[[NDArray[Any]], T]) -> Callable[[bytearray], T]:
        self._calls_python = True
        return lambda data: function(np.frombuffer(data, self.dtype))

    def buffer(self, vectors: NDArray[Any]) -> _native.Buffer:
        return to_device(vectors.T, self.dtype)._buffer

    def run(self, job: str, work: Callable[[_native.Watch], T]) -> T:
        """The user's functions run on the user's thread, and an interrupt is raised in them."""
        return work(_native.Watch()) if self._calls_python else watched(job, work)
