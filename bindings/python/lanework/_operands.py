"""Matrices and blocks of vectors, from Python to the device and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._array import Array, as_array, axis_moved, beside, on_host, to_device
from ._errors import ConvergenceError, SingularError

# A SciPy sparse array or matrix in any format, or a dense one.
MatrixLike = Any


def scalar_type(*dtypes: DTypeLike) -> np.dtype[Any]:
    """The type in which to compute with all of these."""
    dtype = np.result_type(*dtypes).newbyteorder("=")
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    if dtype.char not in "efdFD":
        raise TypeError(f"the solvers have no {dtype}; convert it to float32, float64, complex64 or complex128")
    return np.promote_types(dtype, np.float32)


def compressed(A: MatrixLike) -> Any:
    """The matrix in compressed rows or columns. One that is so already is not copied."""
    if isinstance(A, scipy.sparse.linalg.LinearOperator):
        raise TypeError("this needs a stored matrix; lanework.scipy's iterative solvers take a LinearOperator")
    if not scipy.sparse.issparse(A):
        A = on_host(A)
    if A.ndim != 2:
        raise ValueError(f"a matrix has two axes, but this has shape {A.shape}")
    if scipy.sparse.issparse(A):
        return A if A.format in ("csr", "csc") else A.tocsr()
    return scipy.sparse.csr_array(np.asarray(A, np.float32 if A.dtype.char == "e" else A.dtype.newbyteorder("=")))


def _indices(what: str, numbers: NDArray[Any]) -> _native.Buffer:
    if numbers.dtype == np.int32:
        # The device refuses a negative one as too large, which saves the host a pass.
        return to_device(numbers.view(np.uint32))._buffer
    if numbers.size and not 0 <= np.bitwise_or.reduce(numbers) < 2**32:
        raise ValueError(f"the matrix's {what} must be from 0 to 2**32 - 1")
    return to_device(numbers, np.uint32)._buffer


def _check_range(what: str, sizes: Callable[[], NDArray[Any]], given: np.dtype[Any], dtype: np.dtype[Any]) -> None:
    """Fails if numbers of these sizes would overflow or lose digits when they are rounded to a narrower type."""
    if given.kind not in "fc" or np.finfo(given).bits <= np.finfo(dtype).bits:
        return
    found, limits = sizes(), np.finfo(dtype)
    lost = found[np.isfinite(found) & (found != 0) & ((found < limits.tiny) | (found > limits.max))]
    if lost.size:
        raise ValueError(f"{what} of size {lost[0]:.3g} is out of the range of {dtype}; scale it, or use {given}")


def upload(matrix: Any, dtype: np.dtype[Any]) -> _native.Matrix:
    """Of a `compressed` matrix. Its arrays go up as they are, and the device checks, sorts and transposes them."""
    if not np.can_cast(matrix.dtype, dtype, "same_kind"):
        raise TypeError(f"a matrix of {matrix.dtype} cannot be used as one of {dtype}")
    by_columns, entries = matrix.format == "csc", matrix.indptr[-1]
    offsets, indices = _indices("offsets", matrix.indptr), _indices("indices", matrix.indices[:entries])
    _check_range("an entry of the matrix", lambda: abs(matrix.data[:entries]), matrix.dtype, dtype)
    values = to_device(matrix.data[:entries], dtype)._buffer
    return _native.Matrix(matrix.shape[0 if by_columns else 1], offsets, indices, values, by_columns)


class Columns:
    """A vector or a block of them, as the device takes it: one after another.

    For a real matrix, the real and the imaginary part of a complex vector are two vectors.
    """

    def __init__(self, what: str, given: ArrayLike, rows: int, dtype: np.dtype[Any], split: bool | None = None) -> None:
        self.given = vectors = as_array(given.toarray() if scipy.sparse.issparse(given) else given)  # type: ignore[union-attr]
        if vectors.ndim not in (1, 2) or vectors.shape[0] != rows:
            raise ValueError(f"{what} has shape {vectors.shape}, but ({rows},) or ({rows}, k) is needed")
        _check_range(what, lambda: np.ravel(abs(on_host(vectors)).max(axis=0, initial=0)), vectors.dtype, dtype)
        is_lossy = vectors.dtype.kind == "c" != dtype.kind
        self.is_split = is_lossy if split is None else split
        if is_lossy and not self.is_split:
            raise TypeError(f"{what} is complex, but the problem is real")
        if self.is_split:
            vectors = np.column_stack([on_host(vectors).real, on_host(vectors).imag])
        elif vectors.dtype.kind != dtype.kind:
            vectors = on_host(vectors)
        self.count = vectors.shape[1] if vectors.ndim == 2 else 1
        self.buffer = to_device(axis_moved(vectors, 0, -1), dtype)._buffer

    def alike(self, buffer: _native.Buffer, rows: int) -> Any:
        """A result with a vector for each of these, in their shape and on their side."""
        if not self.is_split:
            result = Array(buffer, (*self.given.shape[1:], rows))
            return axis_moved(beside(result, self.given), -1, 0)
        real, imaginary = Array(buffer, (2, *self.given.shape[1:], rows)).numpy()
        joined = (real + 1j * imaginary).T
        return to_device(joined) if isinstance(self.given, Array) else joined


def checked(x: Any, report: _native.Report) -> Any:
    """x, if the solve has converged."""
    if report.status == "singular":
        raise SingularError(str(report))
    if report.status != "converged":
        raise ConvergenceError(str(report), report, x)
    return x


def node_coordinates(coordinates: ArrayLike) -> NDArray[np.float64]:
    points = on_host(coordinates)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or points.dtype.kind == "c":
        raise ValueError(f"the coordinates have shape {points.shape}, but need a row of 2 or 3 reals for each node")
    return np.require(points, np.float64, ["C", "A"])


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 0:
            raise ValueError(f"{name} is {count}, but it cannot be negative")
