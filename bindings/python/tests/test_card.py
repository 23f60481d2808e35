"""DLPack, on an NVIDIA card with CuPy and PyTorch: `scripts/test-python -m card`."""

import gc
import importlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import grid

import lanework

pytestmark = pytest.mark.card

# One is too small to share memory with CUDA.
SIZES = [1000, 5_000_000]


class Library:
    def __init__(self, name):
        self.module, self.is_torch = importlib.import_module(name), name == "torch"

    def put(self, array):
        return self.module.tensor(array, device="cuda") if self.is_torch else self.module.asarray(array)

    def get(self, tensor):
        return tensor.cpu().numpy() if self.is_torch else tensor.get()


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    return Library(request.param)


@pytest.mark.parametrize("size", SIZES)
def test_a_tensor_is_sorted_and_comes_back_on_the_card(library, size, random, monkeypatch):
    values = random.normal(size=size).astype("f4")
    monkeypatch.delattr(lanework.Array, "numpy")
    tensor = library.module.from_dlpack(lanework.sort(library.put(values) * 2))
    gc.collect()
    assert tensor.__dlpack_device__()[0] == 2
    assert_array_equal(library.get(tensor + 1), np.sort(values * 2) + 1)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i4", "i8", "f2", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(), (0,), (7,), (3, 5)])
def test_types_and_shapes_pass_both_ways(library, dtype, shape, random):
    values = random.integers(0, 3, shape).astype(dtype)
    array = lanework.to_device(library.put(values))
    assert_array_equal(array.numpy(), values, strict=True)
    assert_array_equal(library.get(library.module.from_dlpack(array)), values, strict=True)


def test_strided_tensors_keep_their_order(library):
    values = np.arange(60.0).reshape(6, 10)
    views = [lambda a: a.T, lambda a: a[1::2, 3:8], lambda a: a[:, 4], lambda a: a[2:]]
    for view in views + [lambda a: a[::-1, ::-2]] * (not library.is_torch):
        assert_array_equal(lanework.to_device(view(library.put(values))).numpy(), view(values))


@pytest.mark.parametrize("size", SIZES)
def test_each_side_keeps_its_own_values(library, size):
    source = library.put(np.ones(size, "f4"))
    array = lanework.to_device(source)
    tensor = library.module.from_dlpack(array)
    source += 1
    tensor += 2
    assert (library.get(tensor) == 3).all() and (array.numpy() == 1).all()


def test_work_on_another_stream_is_waited_for():
    cupy = Library("cupy").module
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.zeros(20_000_000, "i4")
        for _ in range(200):
            values += 1
        assert lanework.min(values).item() == 200


def test_a_large_array_is_shared_on_request():
    cupy = Library("cupy").module
    array = lanework.to_device(np.arange(SIZES[1]))
    one, other = (cupy.from_dlpack(array, copy=False) for _ in range(2))
    del array
    assert one.data.ptr == other.data.ptr and int(one[-1]) == SIZES[1] - 1
    with pytest.raises(BufferError, match="8 MiB"):
        lanework.to_device([1]).__dlpack__(copy=False)


def test_a_solve_takes_and_gives_a_tensor(library, random):
    A, b = grid(5), random.normal(size=(25, 2))
    x = library.module.from_dlpack(lanework.solve(A, library.put(b)))
    assert_allclose(library.get(x), np.linalg.solve(A.toarray(), b))
