"""The primitives under NumPy's names. Each result is on the device if an input is."""

import builtins
import math
import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._array import Array, as_array, axis_moved, beside, gathered, on_host, same_side, to_device

Either = Array | NDArray[Any]


def _rows(a: Either, axis: int | None, dtype: DTypeLike | None = None) -> tuple[Array, int]:
    """The array on the device with the axis last, and the number of rows along that."""
    if isinstance(axis, tuple):
        raise TypeError(f"axis must be one integer or None, not {axis}; reshape the array to join those axes")
    rows = to_device(a.reshape(-1) if axis is None else axis_moved(a, axis, -1), dtype)
    return rows, math.prod(rows.shape[:-1])


def _along(
    a: Either,
    axis: int | None,
    work: Callable[[_native.Buffer, int], _native.Buffer],
    dtype: DTypeLike,
    working_type: DTypeLike | None = None,
) -> Any:
    rows, count = _rows(a, axis, working_type)
    result = beside(_typed(work(rows._buffer, count), rows.shape, dtype), a, dtype=dtype)
    return result if axis is None else axis_moved(result, -1, axis)


def _typed(buffer: _native.Buffer, shape: tuple[int, ...] | None, dtype: DTypeLike) -> Array:
    """Booleans are stored as bytes."""
    return Array(buffer, shape, bool if dtype == np.dtype(bool) else None)


def _native_order(a: Either) -> np.dtype[Any]:
    return a.dtype.newbyteorder("=")


def _computed_as(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The device has no arithmetic in half precision."""
    return np.dtype(np.float32) if dtype == np.float16 else dtype


def _total_type(a: Either, dtype: DTypeLike | None) -> np.dtype[Any]:
    total = np.sum(np.empty(0, a.dtype), dtype=dtype).dtype
    if total == np.dtype(bool):
        raise TypeError("a sum or a product cannot have the dtype bool")
    return total


def _scan(a: ArrayLike, axis: int | None, dtype: DTypeLike | None, name: str) -> Any:
    a = as_array(a)
    total = _total_type(a, dtype)
    return _along(a, axis, lambda rows, count: _native.scan(rows, count, name), total, _computed_as(total))


def _reduce(a: ArrayLike, axis: int | None, dtype: DTypeLike | None, name: str) -> Any:
    a, is_extreme = as_array(a), name in ("min", "max")
    total = _native_order(a) if is_extreme else _total_type(a, dtype)
    rows, count = _rows(a, axis, _computed_as(total))
    if is_extreme and rows.shape[-1] == 0:
        raise ValueError(f"there is no {name} of no elements")
    return beside(_typed(_native.reduce(rows._buffer, count, name), rows.shape[:-1], total), a, dtype=total)


def _extreme_place(a: ArrayLike, greatest: bool) -> Any:
    a = as_array(a)
    if a.size == 0:
        raise ValueError("an empty array has no least or greatest element")
    return beside(Array(_native.extreme_place(to_device(a)._buffer, greatest), ()), a, dtype=np.intp)


def _integers(what: str, a: ArrayLike) -> Either:
    array = as_array(a)
    if array.dtype.kind not in "biu" and array.size:
        raise TypeError(f"{what} must be integers, not {array.dtype}")
    return array


def _bounds(a: Either) -> tuple[Any, Any]:
    """The least and the greatest element, found where the array is."""
    if a.size == 0:
        return 0, -1
    return (min(a).item(), max(a).item()) if isinstance(a, Array) else (a.min().item(), a.max().item())


@same_side
def sort(a: ArrayLike, axis: int | None = -1) -> Any:
    """A sorted copy, with NaNs last. It takes booleans, integers and floats."""
    a = as_array(a)
    return _along(a, axis, _native.sort, _native_order(a))


@same_side
def argsort(a: ArrayLike, axis: int | None = -1) -> Any:
    """The indices that would sort the array. Ties keep their order, as with NumPy's `stable=True`."""
    return _along(as_array(a), axis, _native.argsort, np.intp)


@same_side
def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Any:
    """The running sums. As in NumPy, narrow integers are summed in 64 bits unless `dtype` is given."""
    return _scan(a, axis, dtype, "sum")


@same_side
def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Any:
    """The running products of integers or floats."""
    return _scan(a, axis, dtype, "prod")


def sum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Any:
    """The sum of all the elements, or along an axis."""
    return _reduce(a, axis, dtype, "sum")


def prod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Any:
    """The product of integers or floats."""
    return _reduce(a, axis, dtype, "prod")


def min(a: ArrayLike, axis: int | None = None) -> Any:
    """The least element. A NaN wins."""
    return _reduce(a, axis, None, "min")


def max(a: ArrayLike, axis: int | None = None) -> Any:
    """The greatest element. A NaN wins."""
    return _reduce(a, axis, None, "max")


def argmin(a: ArrayLike) -> Any:
    """The first place of the least element in the flattened array. A NaN wins."""
    return _extreme_place(a, False)


def argmax(a: ArrayLike) -> Any:
    """The first place of the greatest element in the flattened array. A NaN wins."""
    return _extreme_place(a, True)


def searchsorted(a: ArrayLike, v: ArrayLike, side: Literal["left", "right"] = "left") -> Any:
    """Where each of `v` would go in the sorted array `a`: before its ties, or with "right" after them."""
    a, v = as_array(a), as_array(v)
    if a.ndim != 1 or side not in ("left", "right"):
        raise ValueError(f"a must have one axis and side be 'left' or 'right', but they are {a.shape} and {side!r}")
    dtype = np.result_type(a.dtype, v.dtype)
    places = _native.search(to_device(a, dtype)._buffer, to_device(v, dtype)._buffer, side == "right")
    return beside(Array(places, v.shape), a, v, dtype=np.intp)


def unique(ar: ArrayLike, *, return_counts: bool = False) -> Any:
    """The distinct elements in order, with NaNs as one. With `return_counts`, also how often each occurs."""
    ar = as_array(ar)
    dtype = _native_order(ar)
    values, counts = _native.run_lengths(_native.sort(to_device(ar, _computed_as(dtype))._buffer, 1))
    distinct = beside(_typed(values, None, dtype), ar, dtype=dtype)
    return (distinct, beside(Array(counts), ar, dtype=np.intp)) if return_counts else distinct


def take(a: ArrayLike, indices: ArrayLike) -> Any:
    """The elements of the flattened array at these indices. A negative one counts from the end."""
    a, indices = as_array(a), _integers("the indices", indices)
    lowest, highest = _bounds(indices)
    if lowest < -a.size or highest >= a.size:
        raise IndexError(f"index {highest if highest >= a.size else lowest} is out of bounds for size {a.size}")
    return beside(
        gathered(to_device(a), on_host(indices).astype(np.intp) % a.size if lowest < 0 else indices), a, indices
    )


def compress(condition: ArrayLike, a: ArrayLike) -> Any:
    """The elements of the flattened array for which the condition, which may be shorter, is true."""
    condition, a = as_array(condition), as_array(a)
    if condition.ndim != 1 or condition.size > a.size:
        raise ValueError(f"the condition has shape {condition.shape}, but needs one axis of at most {a.size}")
    values = to_device(a.reshape(-1)[: condition.size] if condition.size < a.size else a)
    flags = to_device(condition, bool).astype(np.uint32)
    return beside(Array(_native.compress(values._buffer, flags._buffer), dtype=values.dtype), condition, a)


def repeat(a: ArrayLike, repeats: ArrayLike) -> Any:
    """Each element of the flattened array as often as `repeats` says, which is one number or one for each."""
    a, repeats = as_array(a), _integers("the repeats", repeats)
    lengths = repeats if repeats.shape == (a.size,) else np.broadcast_to(on_host(repeats), a.size)
    (lowest, highest), total = _bounds(lengths), int(sum(lengths) if isinstance(lengths, Array) else lengths.sum())
    if lowest < 0 or builtins.max(highest, total) >= 2**32:
        raise ValueError("the repeats cannot be negative, and must come to under 2**32")
    values = to_device(a)
    result = _native.repeat(values._buffer, to_device(lengths, np.uint32)._buffer, total)
    return beside(Array(result, dtype=values.dtype), a, repeats)


def bincount(x: ArrayLike, *, minlength: int = 0) -> Any:
    """How often each of 0, 1, 2 and so on occurs."""
    x = _integers("x", x)
    lowest, highest = _bounds(x)
    bins = builtins.max(highest + 1, operator.index(minlength))
    if x.ndim != 1 or builtins.min(lowest, minlength) < 0 or bins >= 2**31:
        raise ValueError("x must have one axis, and its elements and minlength must be from 0 to under 2**31")
    edges = to_device(np.arange(bins + 2, dtype=np.uint32))
    counts = Array(_native.histogram(to_device(x, np.uint32)._buffer, edges._buffer))
    return beside(counts[:bins], x, dtype=np.intp)


def histogram(
    a: ArrayLike, bins: int | ArrayLike = 10, range: tuple[float, float] | None = None
) -> tuple[Any, NDArray[Any]]:
    """The counts in a number of equal bins, or between the given edges, and those edges, which are on the host."""
    if isinstance(bins, str):
        raise TypeError(f"bins must be a number or the edges; numpy.histogram_bin_edges finds those for {bins!r}")
    a, bins = as_array(a), on_host(bins)
    ends = np.array(
        _bounds(a) if a.size and bins.ndim == 0 else (), np.uint8 if a.dtype.kind == "b" else _native_order(a)
    )
    edges = np.histogram_bin_edges(ends, bins, range)
    if isinstance(a, Array) and np.can_cast(a.dtype, np.int64) and edges.dtype.kind == "f":
        # The same bins in integers, and one more, so that the last real one ends before its upper edge.
        whole = np.ceil(edges[:-1]), np.floor(edges[-1:]) + 1, np.floor(edges[-1:]) + 1
        limits = np.concatenate(whole).clip(-(2.0**63), np.nextafter(2.0**63, 0)).astype(np.int64)
    else:
        limits = edges.astype(np.result_type(a.dtype, edges.dtype))
    counts = Array(_native.histogram(to_device(a, limits.dtype)._buffer, to_device(limits)._buffer))
    return beside(counts[: len(edges) - 1], a, dtype=np.intp), edges
