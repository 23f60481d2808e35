"""ARPACK's ways of asking for eigenvalues, in terms of the ends of the spectrum and the values near a point.

ARPACK picks by ν, which is λ itself or a ratio with a pole at sigma. A ν that is extreme in any way is next to its
pole, or for "SM" its zero. Each of those is either a point or infinity, which lies next to both ends.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import ArpackNoConvergence

from .._eigen import Problem
from .._errors import ConvergenceError
from .._operands import checked
from ._lobpcg import Search
from ._operators import OperatorLike, as_operator, is_stored, working_type

Pairs = tuple[NDArray[Any], NDArray[Any]]
Values = NDArray[np.float64]

MOST_VALUES, MOST_BY_LOBPCG = 500, 64

# A `LinearOperator` of up to this many rows is stored if LOBPCG cannot serve.
LARGEST_STORED = 2048

MERITS: dict[str, Callable[[Values], Values]] = {
    "LM": np.abs,
    "SM": lambda ratios: -np.abs(ratios),
    "LA": np.positive,
    "SA": np.negative,
}


class _Spectrum:
    def __init__(self, A: Any, M: Any, Minv: Any, by_lobpcg: bool, dtype: np.dtype[Any], **limits: Any) -> None:
        self.rows, self._dtype, self._limits = A.shape[0], dtype, limits
        self._solver: Search | Problem
        # No value is below this.
        self.floor = -math.inf
        if by_lobpcg:
            self._solver = Search(dtype, A, M, Minv)
            return
        A, M = (
            it if it is None or is_stored(it) else as_operator(it @ np.eye(self.rows, dtype=dtype)) for it in (A, M)
        )
        self._solver = Problem(A, M, dtype=dtype)
        diagonal = A.diagonal().real.astype(float)
        by_discs = (diagonal + abs(diagonal) - np.ravel(abs(A.astype(dtype)).sum(axis=1))).min()
        self.floor = by_discs if M is None else 0 if by_discs >= 0 else -math.inf

    def end(self, count: int, largest: bool) -> Pairs:
        """From that end inwards."""
        if count == 0:
            return np.empty(0), np.empty((self.rows, 0), self._dtype)
        if isinstance(self._solver, Problem):
            values, vectors = self._solver.solve(count, largest=largest, **self._limits)
            return values, vectors
        vectors = checked(*self._solver.run(np.zeros((self.rows, count)), largest=largest, **self._limits))
        return self._solver.measure(vectors)[0], vectors

    def farthest(self, count: int, centre: float) -> Pairs:
        high = self.end(count, True)
        if high[0][-1] - centre >= centre - self.floor:
            return high
        low = self.end(count, False)
        # Each low value competes with the high one that it would displace.
        lows = np.count_nonzero(centre - low[0] > abs(high[0][::-1] - centre))
        return _joined((low[0][:lows], low[1][:, :lows]), (high[0][: count - lows], high[1][:, : count - lows]))

    def best_near(self, count: int, point: float, merit: Callable[[Values], Values]) -> Pairs:
        """The merit of the values outside a range around the point is greatest at an end of that range."""
        assert isinstance(self._solver, Problem)
        asked, most = count, min(self.rows, MOST_VALUES)
        while count:
            values, vectors = self._solver.solve(asked, near=point, **self._limits)
            best, reach = np.argsort(-merit(values))[:count], abs(values - point).max()
            outside = merit(point + reach * np.array([-1.0, 1.0]) * (1 + 1e-12)).max()
            if asked == self.rows or reach == 0 or merit(values[best]).min() >= outside:
                return values[best], vectors[:, best]
            if asked == most:
                raise NotImplementedError(f"these values are not among the {most} nearest to {point}; move sigma")
            asked = min(2 * asked + 2, most)
        return self.end(0, False)


def _joined(one: Pairs, other: Pairs) -> Pairs:
    return np.concatenate([one[0], other[0]]), np.hstack([one[1], other[1]])


def _select(spectrum: _Spectrum, count: int, which: str, sigma: float | None, mode: str) -> Pairs:
    if which == "BE":
        low, high = count // 2, count - count // 2
        return _joined(_select(spectrum, low, "SA", sigma, mode), _select(spectrum, high, "LA", sigma, mode))
    if sigma is None:
        if which == "SM":
            return spectrum.best_near(count, 0.0, MERITS[which])
        return spectrum.farthest(count, 0.0) if which == "LM" else spectrum.end(count, which == "LA")
    if mode == "normal" and which == "SM":
        return spectrum.farthest(count, sigma)
    zero = 0.0 if mode == "buckling" else -sigma

    def merit(values: Values) -> Values:
        with np.errstate(divide="ignore", invalid="ignore"):
            return MERITS[which]((1.0 if mode == "normal" else values - zero) / (values - sigma))

    return spectrum.best_near(count, zero if which == "SM" else sigma, merit)


def eigsh(
    A: OperatorLike,
    k: int = 6,
    M: OperatorLike = None,
    sigma: float | None = None,
    which: Literal["LM", "SM", "LA", "SA", "BE"] = "LM",
    v0: ArrayLike | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: OperatorLike = None,
    OPinv: OperatorLike = None,
    mode: Literal["normal", "buckling", "cayley"] = "normal",
    rng: Any = None,
) -> Any:
    """Up to 500 eigenvalues of a symmetric or Hermitian problem, in SciPy's order, found as by `lanework.eigen`.

    `v0`, `OPinv` and `rng` have no effect, and `maxiter` allows `ncv` iterations for each of ARPACK's.
    `ArpackNoConvergence` holds no partial results. A `LinearOperator` of over 2,048 rows takes neither `sigma` nor
    "SM", and gives up to 64 values.
    """
    given, A, M = A, as_operator(A), None if M is None else as_operator(M)
    rows, stored = A.shape[0], is_stored(A) and (M is None or is_stored(M))
    if A.shape[1] != rows:
        raise ValueError(f"expected square matrix (shape={A.shape})")
    if M is not None and M.shape != A.shape:
        raise ValueError(f"wrong M dimensions {M.shape}, should be {A.shape}")
    if k <= 0:
        raise ValueError("k must be greater than 0.")
    if which not in (*MERITS, "BE") or mode not in ("normal", "buckling", "cayley"):
        raise ValueError(f"unrecognized which {which!r} or mode {mode!r}")
    if k >= rows:
        warnings.warn("k >= N for N * N square matrix. All its eigenvalues are found.", RuntimeWarning, stacklevel=2)
        if is_stored(given) or not stored:
            raise TypeError("k >= N needs a dense A, and no LinearOperator; reduce k")
        k, which, sigma = rows, "SA", None

    dtype = working_type(*(it.dtype for it in (A, M) if it is not None))
    by_lobpcg = not stored and sigma is None and which != "SM" and k <= min(MOST_BY_LOBPCG, rows // 5)
    if not (stored or by_lobpcg or rows <= LARGEST_STORED):
        raise NotImplementedError(f"sigma, 'SM' and a k over {MOST_BY_LOBPCG} need stored matrices at this size")
    # The error of a value is about the square of its residual, so this is past the machine's precision.
    tol = max(tol, 100 * float(np.finfo(dtype).eps))
    limit = None if maxiter is None else maxiter * (ncv or max(2 * k + 1, 20))
    try:
        inverse = None if Minv is None else as_operator(Minv)
        spectrum = _Spectrum(A, M, inverse, by_lobpcg, dtype, tol=tol, maxiter=limit)
        values, vectors = _select(spectrum, k, which, None if sigma is None else float(np.real(sigma)), mode)
    except ConvergenceError as error:
        raise ArpackNoConvergence(str(error), np.empty(0), np.empty((rows, 0), dtype)) from None
    # Without vectors, ARPACK leaves the most wanted value last.
    is_by_merit = not return_eigenvectors and sigma is None and which in MERITS and dtype.kind != "c" and k < rows
    order = np.argsort(MERITS[which](values) if is_by_merit else values)
    values = values[order].astype(np.finfo(dtype).dtype)
    return (values, vectors[:, order]) if return_eigenvectors else values
