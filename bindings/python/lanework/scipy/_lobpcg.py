"""LOBPCG, on any operators."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import aslinearoperator

from .. import _native
from .._array import Array, on_host
from .._eigen import eigen_options
from .._operands import check_counts
from ._operators import OperatorLike, Session, as_operator, from_function, is_stored, working_type

# At this relative residual, the values are known well enough to turn an absolute tolerance into a relative one.
ROUGH = 1e-3


class Search:
    """A x = λ B x on the device, among the x that are B-orthogonal to the columns of Y."""

    def __init__(self, dtype: np.dtype[Any], A: Any, B: Any, M: Any, Y: NDArray[Any] | None = None) -> None:
        self._A, self._B, self._session = A, B, Session(dtype)
        # The library wants a mass of about 1.
        probe = np.random.default_rng(0).normal(size=A.shape[0]).astype(dtype)
        self._unit = 1.0 if B is None else float((np.vdot(probe, B @ probe) / np.vdot(probe, probe)).real)
        if not self._unit > 0:
            raise ValueError("the mass matrix is not positive definite")
        mass = None if B is None else (B if is_stored(B) else aslinearoperator(B)) * (1 / self._unit)
        self._matrix = self._session.operator(A)
        self._mass, self._inverse = (None if it is None else self._session.operator(it) for it in (mass, M))
        self._excluded = None if Y is None else self._session.buffer(Y if B is None else B @ Y)

    def run(self, X: NDArray[Any], **given: Any) -> tuple[NDArray[Any], _native.Report]:
        guesses, options = self._session.buffer(X), eigen_options(X.shape[1], **given)
        operators = self._mass, self._inverse
        vectors, report = self._session.run(
            "lobpcg", lambda watch: _native.lobpcg(watch, self._matrix, operators, guesses, self._excluded, options)
        )
        found = Array(vectors, X.T.shape).numpy().T / self._unit**0.5
        # With its largest element made positive, a vector that can be real is.
        largest = np.take_along_axis(found, abs(found).argmax(axis=0, keepdims=True), axis=0)
        return found * np.sign(largest).conj(), report

    def measure(self, X: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], float]:
        """The Rayleigh quotients, the norms of the residuals, and the largest norm of an A x."""
        images, weighed = (X if it is None else np.asarray(it @ X, X.dtype) for it in (self._A, self._B))
        squares = np.vecdot(X.T, weighed.T).real
        values = np.vecdot(X.T, images.T).real / squares
        residuals, sizes = (np.linalg.norm(it, axis=0) / squares**0.5 for it in (images - weighed * values, images))
        return values, residuals, float(sizes.max())


def lobpcg(
    A: OperatorLike,
    X: ArrayLike,
    B: OperatorLike = None,
    M: OperatorLike = None,
    Y: ArrayLike | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """Up to 64 of the largest or smallest eigenvalues of A x = λ B x, from the guesses in the columns of X.

    It warns if a residual is still above `tol` after `maxiter` iterations. The histories have the start, the end and at
    most a few points between, and `restartControl` has no effect.
    """
    guesses, excluded = on_host(X), None if Y is None else on_host(Y)
    if guesses.ndim != 2 or not guesses.any(axis=0).all():
        raise ValueError("expected rank-2 array for argument X, with no column of zeros")
    rows, count = guesses.shape
    if excluded is not None and (excluded.ndim != 2 or len(excluded) != rows):
        raise ValueError(f"Y has shape {excluded.shape}, but needs {rows} rows")
    A, B, M = (_block_operator(it, rows, guesses.dtype) for it in (A, B, M))
    dtype = working_type(*(it.dtype for it in (A, B, guesses) if it is not None))
    if rows - (0 if excluded is None else excluded.shape[1]) < 5 * count:
        message = (
            f"The problem size {rows} is too small relative to the block size {count} for LOBPCG to be worthwhile."
        )
        warnings.warn(message, UserWarning, stacklevel=2)
    if verbosityLevel:
        kind = "standard" if B is None else "generalized"
        print(f"Solving {kind} eigenvalue problem with{'out' * (M is None)} preconditioning")
    check_counts(maxiter=maxiter)
    tol = float(np.finfo(dtype).eps ** 0.5 * rows) if tol is None or tol <= 0 else tol
    limit = 20 if maxiter is None else maxiter

    if excluded is not None and excluded.size:
        A = _constrained(A, B, excluded.astype(dtype), tol)
    search, vectors, done = Search(dtype, A, B, M, excluded), guesses.astype(dtype), 0
    history = [search.measure(vectors)]
    for least in (ROUGH, 0.0, 0.0):
        relative = max(0.1 * tol / max(history[-1][2], tol), least)
        vectors, report = search.run(vectors, largest=largest, tol=relative, maxiter=limit + 1 - done)
        done += report.iterations
        history.append(search.measure(vectors))
        if verbosityLevel:
            print(report)
        if history[-1][1].max() <= tol or report.status != "converged":
            break
    values, residuals, _ = history[-1]
    if not residuals.max() <= tol or report.status == "breakdown":
        message = (
            f"Exited at iteration {done} with accuracies \n{residuals}\nnot reaching the requested tolerance {tol}."
        )
        warnings.warn(message, UserWarning, stacklevel=2)
    wanted = [part for part, is_wanted in enumerate((retLambdaHistory, retResidualNormsHistory)) if is_wanted]
    return values, vectors, *([point[part] for point in history] for part in wanted)


def _constrained(A: Any, B: Any, Y: NDArray[Any], tol: float) -> Any:
    """An operator with the same Rayleigh quotients outside Y, for which Y spans eigenvectors, as the library needs."""
    weighed = Y if B is None else np.asarray(B @ Y)
    dual = np.linalg.pinv(weighed.conj().T @ Y) @ weighed.conj().T

    def restricted(images: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(images - dual.conj().T @ (Y.conj().T @ images))

    if (np.linalg.norm(restricted(np.asarray(A @ Y)), axis=0) <= 0.1 * tol * np.linalg.norm(Y, axis=0)).all():
        return A
    return from_function(lambda x: restricted(A @ (x - Y @ (dual @ x))), len(Y), Y.dtype)


def _block_operator(A: OperatorLike, rows: int, dtype: np.dtype[Any]) -> Any:
    """A plain function takes a block of columns."""
    if A is None:
        return None
    if callable(A) and not hasattr(A, "matvec"):
        return from_function(lambda x: A(x.reshape(rows, 1)), rows, np.asarray(A(np.ones((rows, 1), dtype))).dtype)
    operator = as_operator(A)
    if operator.shape != (rows, rows):
        raise ValueError(f"an operator has shape {operator.shape}, but X has {rows} rows")
    return operator
