"""Matrices over GF(2) and the Boolean semiring, under the names of galois and `numpy.linalg`.

A function takes dense or sparse arrays of zeros and ones, and returns arrays of uint8. Given a `BitMatrix`, it
returns one, so that calls chain on the device.

>>> from lanework import bits
>>> bits.null_space([[1, 1, 0], [0, 1, 1]])
array([[1, 1, 1]], dtype=uint8)
"""

import operator
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._array import Array, on_host, to_device
from ._operands import MatrixLike, check_counts
from ._running import watched

__all__ = [
    "BitMatrix",
    "closure",
    "column_space",
    "inv",
    "left_null_space",
    "lightest_codeword",
    "matmul",
    "matrix_power",
    "matrix_rank",
    "null_space",
    "plu_decompose",
    "row_reduce",
    "row_space",
    "solve",
]


class BitMatrix:
    """A matrix of bits on the device, which never changes. `@` and `+` are those of GF(2)."""

    # NumPy would otherwise take it apart, and multiply it as integers.
    __array_ufunc__ = None

    def __init__(self, a: MatrixLike) -> None:
        self._bits = _upload(a)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self._bits.shape

    @property
    def T(self) -> "BitMatrix":
        """The transpose."""
        return BitMatrix(self._bits.transpose())

    def numpy(self) -> NDArray[np.uint8]:
        """Waits for the device, and returns the zeros and ones."""
        rows, columns = self.shape
        words = Array(self._bits.words(), (rows, -(-columns // 32))).numpy().astype("<u4", copy=False)
        return np.unpackbits(words.view(np.uint8), axis=1, count=columns, bitorder="little")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a matrix on the device reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __eq__(self, other: Any) -> Any:
        """Compares the entries, on the host."""
        return self.numpy() == np.asarray(other)

    def __ne__(self, other: Any) -> Any:
        return self.numpy() != np.asarray(other)

    def __matmul__(self, other: MatrixLike) -> Any:
        return matmul(self, other)

    def __rmatmul__(self, other: MatrixLike) -> Any:
        return matmul(other, self)

    def __add__(self, other: MatrixLike) -> "BitMatrix":
        return BitMatrix(self._bits.xor(_upload(other)))

    __radd__ = __add__

    def __repr__(self) -> str:
        return f"lanework.bits.BitMatrix(shape={self.shape})"


def _upload(a: MatrixLike) -> _native.Bits:
    if isinstance(a, BitMatrix | _native.Bits):
        return a._bits if isinstance(a, BitMatrix) else a
    is_sparse = scipy.sparse.issparse(a)
    a = a.tocoo(copy=True) if is_sparse else on_host(a)
    if a.ndim != 2:
        raise ValueError(f"a matrix has two axes, but this has shape {a.shape}")
    rows, columns = a.shape
    packed = np.zeros((rows, 4 * -(-columns // 32)), np.uint8)
    if is_sparse:
        a.sum_duplicates()
        np.bitwise_or.at(packed, (a.row, a.col // 8), (_ones(a.data) << a.col % 8).astype(np.uint8))
    else:
        packed[:, : -(-columns // 8)] = np.packbits(_ones(a), axis=1, bitorder="little")
    return _native.Bits(rows, columns, to_device(packed.view("<u4"))._buffer)


def _ones(entries: NDArray[Any]) -> NDArray[np.bool_]:
    if entries.dtype.kind == "b":
        return entries
    ones: NDArray[np.bool_] = entries == 1
    if np.count_nonzero(entries) != np.count_nonzero(ones):
        other = entries[(entries != 0) & ~ones][0]
        raise ValueError(f"a matrix of bits has only zeros and ones, but this has {other}; pass a % 2 or a != 0")
    return ones


def _beside(result: _native.Bits, *inputs: object) -> Any:
    matrix = BitMatrix(result)
    return matrix if any(isinstance(a, BitMatrix) for a in inputs) else matrix.numpy()


def _is_vector(a: MatrixLike) -> bool:
    return not isinstance(a, BitMatrix) and np.ndim(a) == 1


def _column(vector: MatrixLike) -> _native.Bits:
    return _upload(on_host(vector)[:, None])


def _row_space(a: _native.Bits) -> _native.Bits:
    reduced, rank = watched("reducing", a.reduce)
    return reduced.submatrix(rank, (0, a.shape[1]))


def matmul(a: MatrixLike, b: MatrixLike, *, boolean: bool = False) -> Any:
    """The product over GF(2), or with `boolean` the one whose sums are ORs. That with a vector is on the host."""
    left = _column(a).transpose() if _is_vector(a) else _upload(a)
    product = left.multiply(_column(b) if _is_vector(b) else _upload(b), boolean)
    if _is_vector(a) or _is_vector(b):
        return _beside(product)[0 if _is_vector(a) else slice(None), 0 if _is_vector(b) else slice(None)]
    return _beside(product, a, b)


def matrix_power(a: MatrixLike, n: int, *, boolean: bool = False) -> Any:
    """A square matrix to the power n, which over GF(2) may be negative."""
    if operator.index(n) < 0 and boolean:
        raise ValueError("a Boolean matrix has no negative powers")
    base = watched("inverting", _upload(a).inverse) if n < 0 else _upload(a)
    return _beside(base.power(abs(n), boolean), a)


def matrix_rank(a: MatrixLike) -> int:
    """The number of independent rows."""
    return watched("reducing", _upload(a).rank)


def row_reduce(a: MatrixLike) -> Any:
    """The reduced row echelon form."""
    return _beside(watched("reducing", _upload(a).reduce)[0], a)


def row_space(a: MatrixLike) -> Any:
    """A basis of the sums of rows, as rows in reduced echelon form."""
    return _beside(_row_space(_upload(a)), a)


def column_space(a: MatrixLike) -> Any:
    """A basis of the sums of columns, as rows in reduced echelon form."""
    return _beside(_row_space(_upload(a).transpose()), a)


def null_space(a: MatrixLike) -> Any:
    """A basis of the x with A x = 0, as rows in reduced echelon form."""
    return _beside(_row_space(watched("reducing", _upload(a).null_space)), a)


def left_null_space(a: MatrixLike) -> Any:
    """A basis of the x with x A = 0, as rows in reduced echelon form."""
    return _beside(_row_space(watched("reducing", _upload(a).transpose().null_space)), a)


def plu_decompose(a: MatrixLike) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8]]:
    """A permutation P, a square lower triangle L and an upper one U with A = P L U. They are on the host."""
    matrix = _upload(a)
    # P L U Q exchanges columns too. With the pivots' rows put in the order of their columns, it has no need to.
    rows, _, upper, columns = watched("factoring", matrix.pluq)
    identity, rank = np.eye(len(rows), dtype=np.uint8), upper.shape[0]
    order = np.array([row for _, row in sorted(zip(columns[:rank], rows[:rank], strict=True))] + rows[rank:], np.intp)
    rows, lower, upper, columns = watched("factoring", _upload(_beside(matrix)[order]).pluq)
    unpermuted = np.zeros(matrix.shape, np.uint8)
    unpermuted[:rank, columns] = _beside(upper)
    return identity[:, order[rows]], np.hstack([_beside(lower), identity[:, rank:]]), unpermuted


def inv(a: MatrixLike) -> Any:
    """The inverse of a square matrix. If it has none, this raises `SingularError`."""
    return _beside(watched("inverting", _upload(a).inverse), a)


def solve(a: MatrixLike, b: MatrixLike) -> Any:
    """An x with A x = b, for A of any shape and rank. If there is none, this raises `numpy.linalg.LinAlgError`."""
    matrix, right = _upload(a), _column(b) if _is_vector(b) else _upload(b)
    x = watched("solving", lambda watch: matrix.solve(watch, right))
    return _beside(x)[:, 0] if _is_vector(b) else _beside(x, a, b)


def closure(a: MatrixLike, *, reflexive: bool = False) -> Any:
    """Entry (i, j) is one if a path of edges leads from i to j. With `reflexive`, the path may be empty."""
    return _beside(_upload(a).closure(reflexive), a)


def lightest_codeword(
    checks: MatrixLike, other_checks: MatrixLike | None = None, *, trials: int = 1000, seed: int = 0
) -> NDArray[np.uint8]:
    """The lightest codeword that a random search meets. Its weight bounds the code's distance from above.

    With `other_checks`, the two are those of a CSS code, and the result is a logical operator of either side.
    """
    check_counts(trials=trials, seed=seed)
    first, second = _upload(checks), None if other_checks is None else _upload(other_checks)
    word = np.zeros(first.shape[1], np.uint8)
    word[watched("searching", lambda watch: first.lightest(watch, second, trials, seed))] = 1
    return word
