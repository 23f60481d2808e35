"""Eigenvalues of sparse symmetric or Hermitian matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import Array
from ._operands import MatrixLike, check_counts, compressed, scalar_type, upload
from ._running import watched


@dataclass(frozen=True, eq=False)
class Modes:
    """What `eigen` found. It unpacks as `values, vectors`.

    Attributes
    ----------
    values : (k,) array
        In ascending order, or descending if the largest were asked for.
    vectors : (n, k) array
        A column for each value. They are orthonormal in M, or for buckling in A.
    residuals : (k,) array
        Each ‖A x − λ M x‖ / ‖M x‖, with the rows in like units.
    is_zero : (k,) array of bool
        Whether a value is zero but for rounding, as for a rigid motion.
    proof : str or None
        The count of eigenvalues that shows that none was missed. Only shift and invert gives one.
    report : Report
    """

    values: NDArray[np.float64]
    vectors: NDArray[Any]
    residuals: NDArray[np.float64]
    is_zero: NDArray[np.bool_]
    proof: str | None
    report: _native.Report

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.values, self.vectors))


class Problem:
    """One or two matrices on the device, for several searches."""

    def __init__(self, A: MatrixLike, M: MatrixLike | None, buckling: bool = False, dtype: Any = None) -> None:
        matrices = [compressed(matrix) for matrix in (A, M) if matrix is not None]
        self.rows = matrices[0].shape[0]
        dtype = dtype or scalar_type(*(matrix.dtype for matrix in matrices))
        first, second, *_ = *(upload(matrix, dtype) for matrix in matrices), None
        assert first is not None
        self._problem = watched("surveying", lambda _: _native.EigenProblem(first, second, buckling))

    def solve(self, count: int, **given: Any) -> Modes:
        options = eigen_options(count, **given)
        found = watched("finding eigenvalues", lambda watch: self._problem.solve(watch, options))
        values, residuals, is_zero = np.array(found.values), np.array(found.residuals), np.array(found.is_zero)
        vectors = Array(found.vectors, (len(values), self.rows)).numpy().T
        return Modes(values, vectors, residuals, is_zero, found.proof, found.report)


def eigen_options(count: int, **given: Any) -> dict[str, Any]:
    defaults = dict(largest=False, near=None, method="auto", preconditioner=None, tol=None, maxiter=None)
    return {**defaults, **given, "count": count}


def eigen(
    A: MatrixLike,
    k: int = 6,
    M: MatrixLike | None = None,
    *,
    which: Literal["smallest", "largest"] = "smallest",
    near: float | None = None,
    buckling: bool = False,
    method: Literal["auto", "lobpcg", "shift-invert"] = "auto",
    preconditioner: str | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
) -> Modes:
    """Finds up to 500 eigenvalues of A x = λ M x, with their vectors, for symmetric or Hermitian matrices.

    Parameters
    ----------
    A : sparse or dense matrix
        With both its triangles. For vibration modes, the stiffness.
    k : int
        How many. A repeated value counts each time.
    M : sparse or dense matrix, optional
        A positive definite or semi-definite mass.
    which : {"smallest", "largest"}
        The end of the spectrum, by value and not by magnitude.
    near : float, optional
        Asks for the values nearest this one instead.
    buckling : bool
        Takes M as a geometric stiffness, which compression makes positive, and finds the lowest positive load factors.
    method, preconditioner : str
        By default both are chosen from the matrix. Naming a preconditioner picks LOBPCG.
    tol : float, optional
        The ‖A x − λ M x‖ / ‖λ M x‖ to reach. The default is 1e-8, or 1e-5 in single precision.
    maxiter : int, optional

    Raises
    ------
    ConvergenceError
        The tolerance was not met.
    """
    if which not in ("smallest", "largest"):
        raise ValueError(f"which must be 'smallest' or 'largest', not {which!r}")
    if buckling and M is None:
        raise ValueError("buckling needs the geometric stiffness as M")
    check_counts(k=k, maxiter=maxiter)
    settings = dict(near=near, method=method, preconditioner=preconditioner, tol=tol, maxiter=maxiter)
    return Problem(A, M, buckling).solve(k, largest=which == "largest", **settings)
