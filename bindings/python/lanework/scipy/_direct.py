"""Direct solvers."""

import operator
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, cast

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy.sparse import SparseEfficiencyWarning
from scipy.sparse.linalg import MatrixRankWarning

from .. import _native
from .._array import on_host, to_device
from .._errors import SingularError
from .._factors import Factors
from .._operands import Columns, MatrixLike, compressed, scalar_type
from .._running import watched

ORDERINGS = ("NATURAL", "MMD_ATA", "MMD_AT_PLUS_A", "COLAMD")

# The most elements of a sparse right-hand side that are made dense at once.
DENSE_AT_ONCE = 1 << 24


class SuperLU(Factors):
    """What `splu` returns. The factors stay on the device, so it has no `L`, `U`, `perm_r` or `perm_c`."""

    def __init__(self, A: MatrixLike, permc_spec: str | None = None, dtype: DTypeLike | None = None) -> None:
        if permc_spec is not None and permc_spec.upper() not in ORDERINGS:
            raise ValueError(f"permc_spec must be one of {', '.join(ORDERINGS)}, not {permc_spec!r}")
        try:
            super().__init__(A, dtype=dtype, reorder=(permc_spec or "").upper() != "NATURAL")
            # Tiny pivots were replaced, so only a solve shows whether the matrix has an inverse.
            if self._factors.sizes(_native.Watch())[1]:
                super().solve(np.random.default_rng(0).normal(size=self.shape[0]))
        except SingularError as error:
            raise _ExactlySingular(f"Factor is exactly singular: {error}") from None

    def solve(self, rhs: ArrayLike, trans: Literal["N", "T", "H"] = "N") -> Any:
        """Solves with the matrix, its transpose or its conjugate transpose."""
        b = on_host(rhs)
        if b.dtype.kind == "c" != self.dtype.kind:
            raise TypeError(f"Cannot cast array data from {b.dtype!r} to {self.dtype!r}")
        if b.ndim > 2:
            raise ValueError("object too deep for desired array")
        if b.shape[:1] != self.shape[:1]:
            raise ValueError("b is of incompatible size")
        return super().solve(b, cast(Any, trans.upper()))


class _ExactlySingular(RuntimeError):
    pass


def _format_of(A: MatrixLike) -> str | None:
    return A.format if scipy.sparse.issparse(A) else None


def splu(
    A: MatrixLike,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> SuperLU:
    """Factors a square matrix. A singular one is a `RuntimeError`.

    "NATURAL" keeps the order of the unknowns, and any other `permc_spec` leaves it to lanework. The other options tune
    SuperLU, and have no effect.
    """
    if _format_of(A) != "csc":
        warnings.warn("splu converted its input to CSC format", SparseEfficiencyWarning, stacklevel=2)
    return SuperLU(A, permc_spec)


def factorized(A: MatrixLike) -> Callable[[ArrayLike], NDArray[Any]]:
    """Factors a square matrix, and returns the function that solves with it."""
    return splu(A).solve


def spsolve(A: MatrixLike, b: MatrixLike, permc_spec: str | None = None, use_umfpack: bool = True) -> Any:
    """Solves by factoring. A singular matrix gives a `MatrixRankWarning` and NaNs. `lanework.solve` is often faster."""
    if _format_of(A) not in ("csc", "csr"):
        warnings.warn("spsolve requires A be CSC or CSR matrix format", SparseEfficiencyWarning, stacklevel=2)
    matrix = compressed(A)
    rhs: Any = b if _format_of(b) else on_host(b)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"matrix must be square (has shape {matrix.shape})")
    if rhs.shape[:1] != matrix.shape[:1]:
        raise ValueError(f"matrix - rhs dimension mismatch ({matrix.shape} - {rhs.shape})")
    if rhs.shape[1:] in ((), (1,)):
        rhs = (rhs.toarray() if _format_of(rhs) else rhs).ravel()
    dtype = scalar_type(scalar_type(matrix.dtype), rhs.dtype)
    try:
        solve = SuperLU(matrix, permc_spec, dtype).solve
        if not _format_of(rhs):
            return solve(rhs)
        if rhs.format != "csc":
            message = "spsolve is more efficient when sparse b is in the CSC matrix format"
            warnings.warn(message, SparseEfficiencyWarning, stacklevel=2)
        columns, step = rhs.tocsc(), max(DENSE_AT_ONCE // max(rhs.shape[0], 1), 1)
        blocks = (columns[:, start : start + step].toarray() for start in range(0, max(rhs.shape[1], 1), step))
        return type(matrix)(scipy.sparse.hstack([scipy.sparse.csc_array(solve(block)) for block in blocks]))
    except (_ExactlySingular, SingularError):
        warnings.warn("Matrix is exactly singular", MatrixRankWarning, stacklevel=2)
        unknown = np.full(rhs.shape, np.nan, dtype)
        return type(matrix)(unknown) if _format_of(rhs) else unknown


def solve_banded(
    l_and_u: tuple[int, int],
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> NDArray[Any]:
    """Solves with the band whose entry (i, j) is `ab[u + i - j, j]`. Axes before the last two make a batch.

    Nothing is overwritten, and an infinity or a NaN in the band or in b is always a `ValueError`.
    """
    (lower, upper), diagonals, rhs = map(operator.index, l_and_u), on_host(ab), on_host(b)
    if diagonals.ndim < 2 or rhs.ndim < 1 or diagonals.shape[-1] != rhs.shape[-min(rhs.ndim, 2)]:
        raise ValueError("shapes of ab and b are not compatible.")
    if min(lower, upper) < 0 or lower + upper + 1 != diagonals.shape[-2]:
        raise ValueError(
            "invalid values for the number of lower and upper diagonals: "
            f"l+u+1 ({lower + upper + 1}) does not equal ab.shape[0] ({diagonals.shape[-2]})"
        )
    dtype = scalar_type(scalar_type(diagonals.dtype), scalar_type(rhs.dtype))
    batch, rows = np.broadcast_shapes(diagonals.shape[:-2], rhs.shape[:-2]), diagonals.shape[-1]
    diagonals = np.broadcast_to(diagonals, batch + diagonals.shape[-2:])
    rhs = np.broadcast_to(rhs, batch + rhs.shape[-2:])

    def solve_one(index: tuple[int, ...]) -> Any:
        band, columns = to_device(diagonals[index].T, dtype)._buffer, Columns("b", rhs[index], rows, dtype)
        x = watched("solving", lambda watch: _native.solve_band(watch, (rows, lower, upper), band, columns.buffer))
        return columns.alike(x, rows)

    x = np.empty(rhs.shape, dtype)
    for index in np.ndindex(batch) if x.size else ():
        x[index] = solve_one(index)
    return x
