import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import awkward

import lanework
from lanework import to_device


def samples(dtype, shape, random):
    """Small numbers with many ties, whose sums are exact."""
    return random.integers(0 if np.dtype(dtype).kind in "bu" else -3, 4, shape).astype(dtype)


def assert_follows_numpy(name, *arrays, **options):
    """On the host and on the device."""
    expected = getattr(np, name)(*arrays, **options, **({"stable": True} if name == "argsort" else {}))
    for place, kind in [(np.asarray, np.ndarray | np.generic), (to_device, lanework.Array)]:
        found = getattr(lanework, name)(*map(place, arrays), **options)
        assert isinstance(found, kind)
        assert_array_equal(np.asarray(found), expected, strict=True)


@pytest.mark.parametrize("dtype", ["?", "i1", "i4", "u8", "f2", "f8"])
@pytest.mark.parametrize("name", ["sort", "argsort", "cumsum", "sum", "max", "argmin", "unique"])
def test_types_follow_numpy(name, dtype, random):
    assert_follows_numpy(name, samples(dtype, 301, random))


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("name", ["sort", "argsort", "cumsum", "cumprod", "sum", "prod", "min"])
def test_axes_follow_numpy(name, axis, random):
    assert_follows_numpy(name, samples("i4", (3, 4, 5), random), axis=axis)


@pytest.mark.parametrize("shape", [(0,), (1,), (0, 3), (3, 0)])
@pytest.mark.parametrize("name", ["sort", "argsort", "cumsum", "sum"])
def test_empty_arrays_follow_numpy(name, shape):
    assert_follows_numpy(name, np.ones(shape, "i4"), axis=-1)


def test_narrow_integers_are_summed_in_64_bits_unless_told_not_to():
    large = np.full(5, 2**31 - 1, "i4")
    assert_follows_numpy("cumsum", large)
    assert_follows_numpy("cumsum", large, dtype="i4")
    assert_follows_numpy("cumsum", np.array([1 + 2j, 3j]))


@pytest.mark.parametrize("name", ["sort", "argsort", "min", "argmax", "unique"])
def test_nans_follow_numpy(name):
    assert_follows_numpy(name, np.array([2, np.nan, -np.inf, 0, np.nan, 1], "f4"))


def test_selecting_and_counting_follow_numpy(random):
    values, places = samples("f8", 50, random), random.integers(0, 50, (4, 5))
    assert_follows_numpy("take", values, places)
    assert_follows_numpy("take", values, (places - 50).astype("i1"))
    assert_follows_numpy("compress", values[:40] > 0, values)
    assert_follows_numpy("repeat", values, samples("u1", 50, random))
    assert_follows_numpy("repeat", values > 0, repeats=2)
    assert_follows_numpy("bincount", places.ravel())
    assert_follows_numpy("bincount", places.ravel()[:0], minlength=3)
    assert_follows_numpy("searchsorted", np.sort(values), np.array([[0, 0.5, 9]], "f4"), side="right")
    assert_array_equal(lanework.unique(values, return_counts=True), np.unique(values, return_counts=True))


@pytest.mark.parametrize(
    "options", [{}, {"bins": 3, "range": (-1, 2)}, {"bins": [-2, -0.5, 0.2, 0.4, 3]}, {"bins": [0, 1]}]
)
@pytest.mark.parametrize("dtype", ["i4", "f4", "f8"])
def test_histograms_follow_numpy(dtype, options, random):
    values = samples(dtype, 200, random)
    for place in (np.asarray, to_device):
        for found, expected in zip(
            lanework.histogram(place(values), **options), np.histogram(values, **options), strict=True
        ):
            assert_array_equal(np.asarray(found), expected, strict=True)


def test_any_layout_gives_the_same_result(random):
    values = random.normal(size=(6, 5))
    for form in awkward(values):
        assert_array_equal(lanework.sort(form, axis=0), np.sort(values, axis=0), strict=True)
        assert_allclose(lanework.cumsum(form), np.cumsum(values))
        assert lanework.max(form) == values.max()


def test_calls_chain_with_no_copy_to_the_host(random, monkeypatch):
    values = samples("i4", 100, random)
    with monkeypatch.context() as patch:
        patch.delattr(lanework.Array, "numpy")
        totals = lanework.cumsum(lanework.sort(to_device(values))[10:])
    assert_array_equal(totals.numpy(), np.cumsum(np.sort(values)[10:]))


def test_a_device_array_is_sliced_reshaped_converted_and_pickled():
    values = np.arange(24, dtype="f4").reshape(6, 4)
    array = to_device(values)
    assert (array.shape, array.dtype, array.ndim, array.size, len(array)) == ((6, 4), "f4", 2, 24, 6)
    for index in (2, -1, slice(1, 4), slice(None, None, -2), slice(5, 2), slice(9, None)):
        assert_array_equal(array[index].numpy(), values[index], strict=True)
    assert_array_equal(array.reshape(2, -1).astype("f8").numpy(), values.reshape(2, -1).astype("f8"), strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(array)).numpy(), values)
    assert_array_equal(np.from_dlpack(array, device="cpu"), values)
    assert float(array[1][2]) == 6 and not array[0][0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lanework.sort([1j]), TypeError, "does not take complex128"),
        (lambda: lanework.sort(["b", "a"]), TypeError, "numbers"),
        (lambda: lanework.sort([2**70]), TypeError, "dtype object"),
        (lambda: lanework.sort([1], axis=1), np.exceptions.AxisError, "out of bounds"),
        (lambda: lanework.sort(to_device([1]), axis=1), np.exceptions.AxisError, "out of bounds"),
        (lambda: lanework.min([]), ValueError, "no elements"),
        (lambda: lanework.argmax([]), ValueError, "empty"),
        (lambda: lanework.take([1, 2], [2]), IndexError, "index 2 is out of bounds"),
        (lambda: lanework.take([1, 2], to_device([2**32])), IndexError, "index 4294967296"),
        (lambda: lanework.take([1, 2], [0.5]), TypeError, "must be integers"),
        (lambda: lanework.repeat([1], -1), ValueError, "negative"),
        (lambda: lanework.bincount([-1]), ValueError, "from 0"),
        (lambda: to_device([1]).astype("f4"), TypeError, "cannot convert int64 to float32"),
        (lambda: to_device([1]).reshape(2), ValueError, "cannot reshape"),
        (lambda: to_device([1])[1], IndexError, "out of range"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_arrays_compare_by_their_elements():
    array = to_device([1, 2])
    assert lanework.sum(array) == 3 and lanework.sum(array) != 4
    assert_array_equal(array == to_device([1, 5]), [True, False])


def test_options_of_numpy_that_are_lacking_are_named():
    with pytest.raises(TypeError, match="axis must be one integer or None"):
        lanework.sum(np.ones((2, 2)), axis=(0, 1))
    with pytest.raises(TypeError, match="histogram_bin_edges"):
        lanework.histogram([1.0], bins="auto")
