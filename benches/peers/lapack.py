"""Times LAPACK's dgbsv, through SciPy, on the inputs of the `banded` cases."""

import statistics
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from python_peers import random_units, report
from scipy.linalg.blas import dgbmv
from scipy.linalg.lapack import dgbsv

RUNS = 5

# Row j holds column j of the matrix, so the transpose is LAPACK's layout.
Columns = NDArray[np.float64]


def times(columns: Columns, x: NDArray[np.float64]) -> NDArray[np.float64]:
    """The product of a band and a vector."""
    rows, height = columns.shape
    return np.asarray(dgbmv(rows, rows, height // 2, height // 2, 1.0, columns.T, x))


def random_band(rows: int, width: int) -> Columns:
    """Entries are uniform in [-10, 10)."""
    return 10 * random_units(6, rows * (2 * width + 1)).reshape(rows, -1)


def dominant(rows: int, width: int) -> Columns:
    """The diagonal is the sum of the sizes of the rest of its row."""
    columns = random_band(rows, width)
    columns[:, width] = 0
    columns[:, width] = times(np.abs(columns), np.ones(rows))
    return columns


def exchanged(rows: int, width: int) -> Columns:
    """Only every other diagonal has entries, and exchanging each pair of rows would make the band dominant."""
    columns = random_band(rows, width)
    columns[:, width % 2 :: 2] = 0
    columns[::2, width + 1] = columns[1::2, width - 1] = 0
    sums = times(np.abs(columns), np.ones(rows))
    columns[::2, width + 1], columns[1::2, width - 1] = sums[1::2], sums[::2]
    return columns


def laplacian(rows: int, side: int) -> Columns:
    """The 5-point Laplacian on a grid that is `side` points wide."""
    columns = np.zeros((rows, 2 * side + 1))
    columns[:, [0, side - 1, side, side + 1, 2 * side]] = [-1, -1, 4, -1, -1]
    columns[::side, side - 1] = 0
    columns[side - 1 :: side, side + 1] = 0
    return columns


def is_solved(columns: Columns, b: NDArray[np.float64], x: NDArray[np.float64]) -> bool:
    """Whether the backward error, |b - Ax| / (|A| |x|) in the largest norm, is that of a stable solver."""
    size = times(np.abs(columns), np.ones(len(columns))).max()
    return bool(np.abs(b - times(columns, x)).max() <= 1e-13 * size * np.abs(x).max())


def time_gbsv(name: str, columns: Columns) -> None:
    """Times factoring and solving in place. Filling LAPACK's arrays is left out."""
    rows, height = columns.shape
    width = height // 2
    b = random_units(2, rows)
    work = np.zeros((rows, height + width))
    seconds = []
    for _ in range(RUNS):
        work[:, width:] = columns
        given = b.copy()
        start = time.perf_counter()
        _, _, x, info = dgbsv(width, width, work.T, given, overwrite_ab=True, overwrite_b=True)
        seconds.append(time.perf_counter() - start)
    if info != 0 or not is_solved(columns, b, x):
        raise SystemExit(f"{name}: LAPACK did not solve the system")
    report(name, "LAPACK", statistics.median(seconds))


def bands() -> Iterator[tuple[str, Columns]]:
    """Each case's name and matrix."""
    for rows, width in [(1_000_000, 8), (1_000_000, 32), (200_000, 100), (200_000, 200)]:
        yield f"banded/k{width}", dominant(rows, width)
    yield "banded/indefinite", random_band(1_000_000, 32)
    yield "banded/exchanged", exchanged(1_000_000, 32)
    yield "banded/laplacian", laplacian(1_000_000, 32)


def main() -> None:
    for name, columns in bands():
        time_gbsv(name, columns)


if __name__ == "__main__":
    main()
