"""Sparse factors and preconditioners. SciPy takes either as `M`, and so does `lanework.scipy`."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._array import Array, bytes_of
from ._operands import Columns, MatrixLike, check_counts, checked, compressed, node_coordinates, scalar_type, upload
from ._running import watched


class DeviceOperator:
    """An approximate inverse on the device, with what SciPy asks of a `LinearOperator`."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    _operator: _native.Operator

    def _take_square(self, A: MatrixLike, dtype: DTypeLike | None) -> _native.Matrix:
        matrix = compressed(A)
        if matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"can only factor square matrices, but this one has shape {matrix.shape}")
        self.shape, self.dtype = matrix.shape, scalar_type(matrix.dtype if dtype is None else dtype)
        return upload(matrix, self.dtype)

    def matvec(self, x: ArrayLike) -> Any:
        """Applies it once to a vector, or to each column, with no check and no refinement."""
        columns = Columns("x", x, self.shape[1], self.dtype)
        return columns.alike(self._operator.apply(columns.buffer, columns.count), self.shape[0])

    __matmul__ = matvec

    def __repr__(self) -> str:
        return f"lanework.{type(self).__name__}(shape={self.shape}, dtype={self.dtype})"


class Preconditioner(DeviceOperator):
    """An approximate inverse of a square sparse matrix.

    `kind` is a name such as "amg", "jacobi", "ilu0", "ilut" or "ic0". The other options are those of `Solver`.
    """

    def __init__(
        self,
        A: MatrixLike,
        kind: str = "amg",
        *,
        dtype: DTypeLike | None = None,
        block: int | None = None,
        coordinates: ArrayLike | None = None,
    ) -> None:
        check_counts(block=block)
        matrix, nodes = self._take_square(A, dtype), None
        if coordinates is not None:
            points = node_coordinates(coordinates)
            block = self.shape[0] // max(len(points), 1) if block is None else block
            if block * len(points) != self.shape[0]:
                raise ValueError(
                    f"the matrix's {self.shape[0]} unknowns are not {block} for each of {len(points)} nodes"
                )
            nodes = bytes_of(points), points.shape[1]
        self._operator = watched(f"building {kind}", lambda watch: matrix.preconditioner(watch, kind, block, nodes))


class Factors(DeviceOperator):
    """The factors of a square sparse matrix: Cholesky, LDLᵀ or LU, whichever suits it. They stay on the device.

    With `reorder=False` the unknowns keep their order, which usually makes the factors far larger.
    """

    def __init__(self, A: MatrixLike, *, dtype: DTypeLike | None = None, reorder: bool = True) -> None:
        self._reorder = reorder
        self._start(self._take_square(A, dtype))

    def _start(self, matrix: _native.Matrix) -> None:
        self._factors = watched("factoring", lambda watch: _native.Factors(watch, matrix, not self._reorder))
        self._operator = self._factors.operator()

    def update(self, A: MatrixLike) -> None:
        """Factors another matrix of this shape. If its entries are stored in the same places, the ordering is kept.

        If that fails, the old factors stay. So they do after an interrupt, unless it came as the update ended.
        """
        matrix = compressed(A)
        if matrix.shape != self.shape:
            raise ValueError(f"the new matrix has shape {matrix.shape}, but the factors have {self.shape}")
        uploaded = upload(matrix, self.dtype)
        if not watched("factoring", lambda watch: self._factors.update(watch, uploaded)):
            self._start(uploaded)

    @overload
    def solve(self, rhs: Array, trans: Literal["N", "T", "H"] = "N") -> Array: ...
    @overload
    def solve(self, rhs: ArrayLike, trans: Literal["N", "T", "H"] = "N") -> NDArray[Any]: ...
    def solve(self, rhs: ArrayLike, trans: Literal["N", "T", "H"] = "N") -> Any:
        """Solves with the matrix, its transpose or its conjugate transpose, and refines and checks the result."""
        if trans not in ("N", "T", "H"):
            raise ValueError(f"trans must be N, T, or H, not {trans!r}")
        columns = Columns("the right-hand side", rhs, self.shape[0], self.dtype)
        if columns.buffer.size == 0:
            return columns.alike(columns.buffer, self.shape[0])
        x, report = watched("solving", lambda watch: self._factors.solve(watch, columns.buffer, trans))
        return checked(columns.alike(x, self.shape[0]), report)

    def rmatvec(self, x: ArrayLike) -> Any:
        """Solves with the conjugate transpose."""
        return self.solve(x, "H")

    @property
    def nnz(self) -> int:
        """The entries of the factors."""
        return self._factors.sizes(_native.Watch())[0]

    def inertia(self) -> tuple[int, int, int]:
        """How many eigenvalues of a Hermitian matrix are positive, negative and zero."""
        return watched("counting", self._factors.inertia)

    def slogdet(self) -> tuple[Any, float]:
        """The determinant's sign or phase and the logarithm of its magnitude, as from `numpy.linalg.slogdet`."""
        real, imaginary, logarithm = watched("finding the determinant", self._factors.log_determinant)
        return (complex(real, imaginary) if self.dtype.kind == "c" else real), logarithm

    def cond(self) -> float:
        """An estimate of the condition number in the 2-norm. It is from below, and usually within a factor of two."""
        return watched("estimating the condition", self._factors.condition)
