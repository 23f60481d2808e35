"""Arrays on the device, and the ways in and out."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._running import pass_on_warnings

# DLPack's kinds of device.
CPU, CUDA, PINNED = 1, 2, 3

STORED_TYPES = "?bBhHiIlLqQefdFD"

P = ParamSpec("P")


class Array:
    """An array on the device, in C's order. It never changes. `to_device` makes one.

    A function that is given one returns one, so calls chain with no copy to the host. `numpy()` reads it back.
    On an NVIDIA card, `cupy.from_dlpack` and `torch.from_dlpack` take it, and get a copy that is theirs to change.
    """

    def __init__(self, buffer: _native.Buffer, shape: Sequence[int] | None = None, dtype: DTypeLike | None = None):
        self._buffer = buffer
        self._shape = (buffer.size,) if shape is None else tuple(shape)
        self._dtype = np.dtype(buffer.dtype if dtype is None else dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._buffer.size

    def numpy(self) -> NDArray[Any]:
        """Waits for the device, and returns a copy on the host."""
        result = np.empty(self.shape, self.dtype)
        self._buffer.read_into(bytes_of(result))
        return result

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self.numpy().item()

    def reshape(self, *shape: int | Sequence[int]) -> "Array":
        """The same elements in another shape, with no copy."""
        return Array(self._buffer, np.broadcast_to(0, self.size).reshape(*cast(Any, shape)).shape, self.dtype)

    def astype(self, dtype: DTypeLike) -> "Array":
        """Converts among floats, among complex numbers, or from integers to those of 32 or 64 bits."""
        dtype = np.dtype(dtype)
        if dtype == self.dtype:
            return self
        widens = self.dtype.kind in "biu" and dtype.kind in "iu" and dtype.itemsize >= 4
        if not (widens or self.dtype.kind == dtype.kind in "fc"):
            raise TypeError(f"the device cannot convert {self.dtype} to {dtype}; convert it before it goes there")
        return Array(self._buffer.convert(dtype.name), self.shape)

    def __len__(self) -> int:
        return len(np.broadcast_to(0, self.shape))

    def __getitem__(self, index: int | slice) -> "Array":
        """A copy of an element or a slice of the first axis."""
        rows, width = range(len(self))[index], math.prod(self.shape[1:])
        if isinstance(rows, int):
            return Array(self._buffer.slice(rows * width, (rows + 1) * width), self.shape[1:], self.dtype)
        if rows.step != 1:
            return gathered(self, places_in(self.shape)[index])
        part = self._buffer.slice(rows.start * width, (rows.start + len(rows)) * width)
        return Array(part, (len(rows), *self.shape[1:]), self.dtype)

    def __eq__(self, other: Any) -> Any:
        """Compares the elements, on the host."""
        return self.numpy() == other

    def __ne__(self, other: Any) -> Any:
        return self.numpy() != other

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __repr__(self) -> str:
        return f"lanework.Array(shape={self.shape}, dtype={self.dtype})"

    def __reduce__(self) -> tuple[Callable[[ArrayLike], "Array"], tuple[NDArray[Any]]]:
        return to_device, (self.numpy(),)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on the device reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        ordinal = _native.cuda_ordinal()
        return (CPU, 0) if ordinal is None else (CUDA, ordinal)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """With `copy=False`, a CUDA tensor shares the array's memory, and must not be written."""
        own = self.__dlpack_device__()
        device = own if dl_device is None else (int(dl_device[0]), dl_device[1])
        if device[0] == CPU and copy is not False:
            return self.numpy().__dlpack__(max_version=max_version)
        if device[0] != CUDA or device != own:
            raise BufferError(f"an array can go to {own} or as a copy to the host, but {device} was asked for")
        # This waits for the device, so the tensor is ready for any stream.
        return _native.export_to_cuda(self._buffer, self.dtype.name, self.shape, copy is False)


def to_device(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """Copies an array to the device. On an NVIDIA card, one of CuPy or PyTorch is copied within that card."""
    a = as_array(a)
    if isinstance(a, Array):
        return a if dtype is None else a.astype(dtype)
    dtype = np.dtype(a.dtype if dtype is None else dtype).newbyteorder("=")
    if dtype.char not in STORED_TYPES:
        raise TypeError(f"the device has no {dtype}; it has bool, integers, and floats and complex numbers to 64 bits")
    a = np.require(a, dtype, ["C", "A"])
    array = Array(_native.Buffer(bytes_of(a), "uint8" if dtype.kind == "b" else dtype.name), a.shape, dtype)
    pass_on_warnings()
    return array


def as_array(a: ArrayLike) -> Array | NDArray[Any]:
    """Ours for an array on any GPU, and otherwise NumPy's."""
    if isinstance(a, Array):
        return a
    if isinstance(a, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; pass its filled() or its compressed()")
    if hasattr(a, "__dlpack_device__") and not isinstance(a, np.ndarray):
        kind, ordinal = a.__dlpack_device__()
        if kind == CUDA and ordinal == _native.cuda_ordinal():
            return from_cuda(a)
        if kind not in (CPU, PINNED):
            return to_device(np.from_dlpack(cast(Any, a), device="cpu"))
    array = np.asarray(a)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"an array of numbers is needed, but this {type(a).__name__} gives the dtype {array.dtype}")
    return array


def on_host(a: ArrayLike) -> NDArray[Any]:
    return np.asarray(as_array(a))


def from_cuda(tensor: Any) -> Array:
    span, dtype, shape, strides = _native.import_from_cuda(tensor.__dlpack__())
    axes = list(zip(shape, strides, strict=True))
    if all(size == 1 or step == math.prod(shape[at + 1 :]) for at, (size, step) in enumerate(axes)) or not span.size:
        return Array(span, shape, dtype)
    steps = [np.arange(size) * step - min(0, (size - 1) * step) for size, step in axes]
    return gathered(Array(span, dtype=dtype), np.asarray(sum(np.ix_(*steps))))


def bytes_of(array: NDArray[Any]) -> memoryview:
    """Of a contiguous array."""
    return array.reshape(-1).view(np.uint8).data


def places_in(shape: Sequence[int]) -> NDArray[np.uint32]:
    return np.arange(math.prod(shape), dtype=np.uint32).reshape(shape)


def gathered(array: Array, places: Array | NDArray[Any]) -> Array:
    """The elements at these places of the flat array, which are in range."""
    return Array(_native.gather(array._buffer, to_device(places, np.uint32)._buffer), places.shape, array.dtype)


def axis_moved(a: Any, source: int, destination: int) -> Any:
    """NumPy's moveaxis, on either side."""
    if not isinstance(a, Array):
        return np.moveaxis(a, source, destination)
    shape = np.moveaxis(np.broadcast_to(0, a.shape), source, destination).shape
    if source % a.ndim == destination % a.ndim or a.size in (0, a.shape[source]):
        return Array(a._buffer, shape, a.dtype)
    return gathered(a, np.moveaxis(places_in(a.shape), source, destination))


def beside(result: Array, *inputs: object, dtype: DTypeLike | None = None) -> Any:
    """The result, on the device if one of the inputs is. On the host, one with no axes is a scalar."""
    if any(isinstance(a, Array) for a in inputs):
        return to_device(result, dtype)
    return np.asarray(result.numpy(), dtype)[()]


class SameSide(Protocol[P]):
    """A function whose result is where its first argument is."""

    @overload
    def __call__(self, a: Array, /, *args: P.args, **kwargs: P.kwargs) -> Array: ...
    @overload
    def __call__(self, a: ArrayLike, /, *args: P.args, **kwargs: P.kwargs) -> NDArray[Any]: ...


def same_side(function: Callable[Concatenate[ArrayLike, P], Any]) -> SameSide[P]:
    """Only types the function."""
    return cast(SameSide[P], function)
