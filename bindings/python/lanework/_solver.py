"""Sparse linear systems, with every choice made for you."""

from typing import Any, Literal, TypedDict, Unpack, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._array import Array, as_array, bytes_of, on_host
from ._operands import Columns, MatrixLike, check_counts, checked, compressed, node_coordinates, scalar_type, upload
from ._running import watched


class Options(TypedDict, total=False):
    dtype: DTypeLike | None
    method: str
    preconditioner: str | None
    rtol: float | None
    atol: float
    maxiter: int | None
    restart: int | None
    precision: Literal["auto", "full", "mixed"]
    block: int | None
    coordinates: ArrayLike | None
    null_space: ArrayLike | None


class Solver:
    """Keeps a sparse matrix on the device, with whatever worked for it, to solve A x = b again and again.

    What the options leave open is chosen from the matrix, and when a choice fails, others are tried. A matrix that is
    not square is solved in the sense of least squares.

    Parameters
    ----------
    A : sparse or dense matrix
    dtype : dtype, optional
        The type to compute in. By default it is the matrix's, or float64 for integers.
    method : str
        Such as "cg", "minres", "bicgstab", "gmres", "lsqr" or "direct".
    preconditioner : str, optional
        Such as "none", "jacobi", "ilu0", "ic0" or "amg".
    rtol : float, optional
        The true ‖b − Ax‖ / ‖b‖ to reach. The default is 1e-8, or 1e-5 in single precision, or what rounding allows.
    atol : float
        A solve has also converged once ‖b − Ax‖ is at most this.
    maxiter : int, optional
        The limit for each right-hand side.
    restart : int, optional
        That of GMRES.
    precision : {"auto", "full", "mixed"}
        Whether corrections are found in single precision.
    block : int, optional
        The consecutive unknowns of each node of a mesh, for multigrid.
    coordinates : (nodes, 2 or 3) array, optional
        Where the nodes of a structure are, which speeds multigrid up. Leave out those whose unknowns were removed.
    null_space : (n,) or (n, k) array, optional
        Vectors that a singular matrix maps to zero. x comes out orthogonal to them.

    Attributes
    ----------
    report : Report or None
        How the latest solve ended, whether or not it converged.
    """

    def __init__(
        self,
        A: MatrixLike,
        *,
        dtype: DTypeLike | None = None,
        method: str = "auto",
        preconditioner: str | None = None,
        rtol: float | None = None,
        atol: float = 0.0,
        maxiter: int | None = None,
        restart: int | None = None,
        precision: Literal["auto", "full", "mixed"] = "auto",
        block: int | None = None,
        coordinates: ArrayLike | None = None,
        null_space: ArrayLike | None = None,
    ) -> None:
        matrix = compressed(A)
        check_counts(maxiter=maxiter, restart=restart, block=block)
        self.shape: tuple[int, int] = matrix.shape
        self.dtype = scalar_type(matrix.dtype if dtype is None else dtype)
        self.report: _native.Report | None = None
        self._options = dict(method=method, preconditioner=preconditioner, precision=precision, block=block)
        self._limits = dict(rtol=rtol, atol=atol, maxiter=maxiter, restart=restart)
        self._points = None if coordinates is None else node_coordinates(coordinates).copy()
        self._null_space = None
        if null_space is not None:
            self._null_space = Columns("null_space", null_space, self.shape[1], self.dtype, split=False).buffer
        self._system = self._start(upload(matrix, self.dtype))

    def _start(self, matrix: _native.Matrix) -> _native.System:
        system = _native.System(matrix, {**self._options, **self._limits})
        if self._points is not None:
            system.set_coordinates(bytes_of(self._points), self._points.shape[1])
        if self._null_space is not None:
            system.set_null_space(self._null_space)
        return system

    def update(self, A: MatrixLike) -> None:
        """Replaces the matrix by another of its shape.

        If the entries are stored in the same places, the method and the ordering or the aggregates are kept.
        """
        matrix = compressed(A)
        if matrix.shape != self.shape:
            raise ValueError(f"the new matrix has shape {matrix.shape}, but the solver's has {self.shape}")
        uploaded = upload(matrix, self.dtype)
        if not self._system.update(uploaded):
            self._system = self._start(uploaded)

    @overload
    def solve(self, b: Array, x0: ArrayLike | None = None) -> Array: ...
    @overload
    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> NDArray[Any]: ...
    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> Any:
        """Returns x, in the solver's precision, for a vector b or for each of its columns. `x0` is a guess.

        Raises
        ------
        SingularError
            The matrix is singular, and no x matches b.
        ConvergenceError
            No method met the tolerance.
        """
        self.report = None
        rows, width = self.shape
        columns, guess = Columns("b", b, rows, self.dtype), None
        if x0 is not None:
            guess = Columns("x0", x0, width, self.dtype, columns.is_split)
            if guess.count != columns.count:
                raise ValueError(f"x0 has shape {guess.given.shape}, but b has {columns.given.shape}")
        if columns.count == 0:
            return columns.alike(columns.buffer, width)
        start = None if guess is None else guess.buffer
        x, report = watched("solving", lambda watch: self._system.solve(watch, columns.buffer, columns.count, start))
        self.report = report
        return checked(columns.alike(x, width), report)

    def matvec(self, x: ArrayLike) -> NDArray[Any]:
        """Solves for x, so that SciPy takes the solver as a `LinearOperator` or as `M`."""
        return on_host(self.solve(x))

    def __repr__(self) -> str:
        return f"lanework.Solver(shape={self.shape}, dtype={self.dtype})"


@overload
def solve(A: MatrixLike, b: Array, x0: ArrayLike | None = None, **options: Unpack[Options]) -> Array: ...
@overload
def solve(A: MatrixLike, b: ArrayLike, x0: ArrayLike | None = None, **options: Unpack[Options]) -> NDArray[Any]: ...
def solve(A: MatrixLike, b: Any, x0: ArrayLike | None = None, **options: Unpack[Options]) -> Any:
    """Returns the x with A x = b, for any SciPy sparse matrix or array, or a dense one.

    b is a vector or has several as its columns, and `x0` is a guess. By default, x has the wider of the types of A and
    b. `Solver` has the options and the errors, and keeps its set-up for further solves.
    """
    matrix, b = compressed(A), as_array(b.toarray() if hasattr(b, "toarray") else b)
    if options.get("dtype") is None:
        options["dtype"] = scalar_type(matrix.dtype, b.dtype)
    return Solver(matrix, **options).solve(b, x0)
