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


def dominant(rows: int, width: int) -> Columns:
    """Entries are uniform in [-10, 10), and the diagonal is the sum of the sizes of the rest of its row."""
    columns = 10 * random_units(6, rows * (2 * width + 1)).reshape(rows, -1)
    columns[:, width] = 0
    columns[:, width] = times(np.abs(columns), np.ones(rows))
    return columns


def laplacian(rows: int, side: int) -> Columns:
    """The 5-point Laplacian on a grid that is `side` points wide."""
    columns = np.zeros((rows, 2 * side + 1))
    columns[:, [0, side - 1, side, side + 1, 2 * side]] = [-1, -1, 4, -1, -1]
    columns[::side, side - 1] = 0
    columns[side - 1 :: side, side + 1] = 0
    return columns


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
    # A random band's solution is large, and its residual grows with it.
    bound = 1e-10 * (max(1, np.abs(x).max()) if name == "banded/indefinite" else 1)
    if info != 0 or not np.abs(b - times(columns, x)).max() < bound:
        raise SystemExit(f"{name}: LAPACK did not solve the system")
    report(name, "LAPACK", statistics.median(seconds))


def bands() -> Iterator[tuple[str, Columns]]:
    """Each case's name and matrix."""
    for rows, width in [(1_000_000, 8), (1_000_000, 32), (200_000, 100), (200_000, 200)]:
        yield f"banded/k{width}", dominant(rows, width)
    yield "banded/indefinite", 10 * random_units(6, 1_000_000 * 65).reshape(-1, 65)
    yield "banded/laplacian", laplacian(1_000_000, 32)


def main() -> None:
    for name, columns in bands():
        time_gbsv(name, columns)


if __name__ == "__main__":
    main()
