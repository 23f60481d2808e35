"""Iterative solvers, which return `(x, info)` and don't raise when they fall short."""

import math
import numbers
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from .. import _native
from .._array import Array, on_host
from .._operands import check_counts
from ._operators import OperatorLike, Session, as_operator, from_function, is_stored, working_type

Callback = Callable[[Any], object]
Guess = ArrayLike | Literal["Mb"] | None
Solution = tuple[NDArray[Any], int]

BREAKDOWN = -10
LONGEST_CYCLE = 1024


def _vector(what: str, given: ArrayLike, A: Any, axis: int) -> NDArray[Any]:
    vector = np.atleast_1d(on_host(given))
    if vector.shape not in ((A.shape[axis],), (A.shape[axis], 1)):
        raise ValueError(f"shapes of A {A.shape} and {what} {vector.shape} are incompatible")
    return vector.ravel()


class _Iteration:
    """A system on the device, with its latest x."""

    def __init__(self, method: str, A: Any, second: Any, b: NDArray[Any], x0: NDArray[Any] | None) -> None:
        parts = [part for part in (A, second, b, x0) if part is not None]
        # As in SciPy, only A and b set the precision.
        is_complex = any(part.dtype.kind == "c" for part in parts)
        dtype = working_type(A.dtype, b.dtype)
        self._method, self._session = method, Session(working_type(dtype, np.complex64) if is_complex else dtype)
        self._matrix = self._session.operator(A)
        self._second = None if second is None else self._session.operator(second, adjoint=method == "lsqr")
        self._b, self._x = self._session.buffer(b), None if x0 is None else self._session.buffer(x0)
        self.rows, self.rtol = len(b), 0.0

    @classmethod
    def square(
        cls, method: str, A: OperatorLike, b: ArrayLike, x0: Guess, M: OperatorLike, rtol: float, atol: float
    ) -> "_Iteration":
        if not isinstance(atol, numbers.Real) or not atol >= 0:
            raise ValueError(f"{method} was called with the invalid `atol`={atol}; it must be real and not negative")
        inverse, A = getattr(A, "psolve", None), as_operator(A)
        if A.shape[0] != A.shape[1]:
            raise ValueError(f"expected square matrix, but got shape={A.shape}")
        rhs = _vector("b", b, A, 0)
        M = as_operator(M) if M is not None else inverse and from_function(inverse, len(rhs), A.dtype)
        if M is not None and M.shape != A.shape:
            raise ValueError("matrix and preconditioner have different shapes")
        if isinstance(x0, str):
            if x0 != "Mb":
                raise ValueError(f"x0 must be a vector or 'Mb', not {x0!r}")
            x0 = rhs if M is None else M @ rhs
        iteration = cls(method, A, M, rhs, None if x0 is None else _vector("x0", x0, A, 1))
        size = float(np.linalg.norm(rhs)) if atol else 0.0
        iteration.rtol = min(max(rtol, atol / size if size > 0 else 0), np.finfo(float).max)
        return iteration

    def run(self, maxiter: int, callback: Callback | None = None, restart: int = 1) -> _native.Report:
        check_counts(maxiter=maxiter)
        shown = callback and self._session.callback(callback)
        options = dict(method=self._method, rtol=self.rtol, maxiter=maxiter, restart=restart, callback=shown)
        self._x, report = self._session.run(
            self._method, lambda watch: _native.iterate(watch, self._matrix, self._second, self._b, self._x, options)
        )
        return report

    def x(self) -> NDArray[Any]:
        assert self._x is not None
        return Array(self._x).numpy()

    def solution(self, report: _native.Report, limit: int | None = None) -> Solution:
        if report.status == "converged":
            return self.x(), 0
        return self.x(), BREAKDOWN if report.status == "breakdown" else max(limit or report.iterations, 1)


def cg(
    A: OperatorLike,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike = None,
    callback: Callback | None = None,
) -> Solution:
    """Conjugate gradients, for a Hermitian definite matrix.

    `info` is 0 if the true residual meets the tolerance, which for a stored matrix must also hold with its rows
    scaled alike. It is negative after a breakdown, and otherwise the count of iterations.
    """
    iteration = _Iteration.square("cg", A, b, x0, M, rtol, atol)
    return iteration.solution(iteration.run(10 * iteration.rows if maxiter is None else maxiter, callback))


def bicgstab(
    A: OperatorLike,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike = None,
    callback: Callback | None = None,
) -> Solution:
    """BiCGStab, for any square matrix. `info` is as for `cg`."""
    iteration = _Iteration.square("bicgstab", A, b, x0, M, rtol, atol)
    return iteration.solution(iteration.run(10 * iteration.rows if maxiter is None else maxiter, callback))


def minres(
    A: OperatorLike,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
) -> Solution:
    """MINRES, for (A − shift I) x = b with a Hermitian matrix. `rtol` applies to ‖b − Ax‖ / ‖b‖, as for `cg`."""
    if check:
        _check_hermitian("matrix", A)
        _check_hermitian("preconditioner", M)
    if shift:
        A = as_operator(A)
        identity = scipy.sparse.eye_array(*A.shape, dtype=working_type(A.dtype), format="csr") * shift
        A = A - identity if is_stored(A) else aslinearoperator(A) - aslinearoperator(identity)
    iteration = _Iteration.square("minres", A, b, x0, M, rtol, 0.0)
    report = iteration.run(5 * iteration.rows if maxiter is None else maxiter, callback)
    if show:
        print(report)
    return iteration.solution(report)


def _check_hermitian(what: str, A: OperatorLike) -> None:
    if A is not None:
        A = as_operator(A)
        x = np.random.default_rng(0).normal(size=A.shape[1])
        image = A @ x
        square = np.vdot(image, image)
        if abs(square - np.vdot(x, A @ image)) > abs(square) * np.finfo(working_type(A.dtype)).eps ** (1 / 3):
            raise ValueError(f"non-symmetric {what}")


def gmres(
    A: OperatorLike,
    b: ArrayLike,
    x0: Guess = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: OperatorLike = None,
    callback: Callback | None = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
) -> Solution:
    """Restarted GMRES, for any square matrix. A cycle has at most 1,024 iterations, and `maxiter` counts cycles.

    `M` is applied on the right, so a callback gets the norms of the plain residual. They come after their cycle.
    """
    if callback is not None and callback_type is None:
        message = "gmres called without specifying `callback_type`. It is taken as 'legacy', as in SciPy."
        warnings.warn(message, DeprecationWarning, stacklevel=2)
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"Unknown callback_type: {callback_type!r}")
    check_counts(restart=restart, maxiter=maxiter)
    iteration = _Iteration.square("gmres", A, b, x0, M, rtol, atol)
    cycle = max(min(20 if restart is None else restart, iteration.rows, LONGEST_CYCLE), 1)
    maxiter = 10 * iteration.rows if maxiter is None else maxiter
    if callback is None:
        return iteration.solution(iteration.run(maxiter * cycle, restart=cycle), maxiter)
    left = maxiter * cycle if callback_type in ("x", "pr_norm") else maxiter
    while True:
        report = iteration.run(min(cycle, left), restart=cycle)
        left -= cycle
        for shown in (
            np.array(report.history[1:]) if callback_type != "x" else [iteration.x()] * bool(report.iterations)
        ):
            callback(shown)
        if left <= 0 or report.status != "iteration_limit":
            return iteration.solution(report, maxiter)


def _damped(A: Any, damp: float) -> Any:
    """A with damp times the identity below it."""
    rows, width = A.shape
    if is_stored(A):
        return scipy.sparse.vstack([A, damp * scipy.sparse.eye_array(width, dtype=working_type(A.dtype))], "csr")
    A = aslinearoperator(A)
    return LinearOperator(
        (rows + width, width),
        matvec=lambda x: np.concatenate([A.matvec(x), damp * x]),
        rmatvec=lambda y: A.rmatvec(y[:rows]) + damp * y[rows:],
        dtype=A.dtype,
    )


def lsqr(
    A: OperatorLike,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: ArrayLike | None = None,
) -> tuple[NDArray[Any], int, int, float, float, float, float, float, float, NDArray[np.float64]]:
    """Least squares. It returns x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm and var.

    The lesser of `atol` and `btol` is the tolerance. The condition is not estimated, so `conlim` has no effect and
    acond is NaN, as anorm is for a `LinearOperator`. `calc_var` is refused.
    """
    if calc_var:
        raise NotImplementedError("lanework's lsqr does not estimate variances; use SciPy's for calc_var")
    A = as_operator(A)
    (rows, width), rhs = A.shape, _vector("b", b, A, 0)
    guess = None if x0 is None else _vector("x0", x0, A, 1)
    if damp:
        below = np.zeros(width, rhs.dtype) if guess is None else damp * guess
        A, rhs = _damped(A, damp), np.concatenate([rhs, below])
    iteration = _Iteration("lsqr", A, A, rhs, guess)
    iteration.rtol = min(atol, btol)
    report = iteration.run(2 * width if iter_lim is None else iter_lim)
    if show:
        print(report)

    x = iteration.x()
    residual = rhs - A @ x
    gradient = A.T.conj() @ residual if is_stored(A) else aslinearoperator(A).rmatvec(residual)
    r1norm, r2norm, arnorm, xnorm, bnorm = (
        float(np.linalg.norm(v)) for v in (residual[:rows], residual, gradient, x, rhs)
    )
    anorm = float(np.linalg.norm(A.data)) if is_stored(A) else math.nan
    if report.status == "converged" and report.iterations == 0 and not arnorm:
        istop = 0
    elif r2norm <= btol * bnorm + atol * (anorm if is_stored(A) else 0) * xnorm and report.status != "heavy_rows":
        istop = 1
    else:
        istop = {"converged": 2, "stagnated": 5, "iteration_limit": 7}.get(report.status, 6)
    return x, istop, report.iterations, r1norm, r2norm, anorm, math.nan, arnorm, xnorm, np.zeros(width)
