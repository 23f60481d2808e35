"""Times cuDSS 1.0 on the inputs of the `banded` cases. It needs what cudss.py does.

Like those cases it factors new values and solves. Only `banded/k8-first` counts the analysis.
"""

import sys

import numpy as np
import scipy.sparse
from cudss import GENERAL, Library, run
from lapack import Columns, bands, is_solved
from python_peers import random_units, report


def as_sparse(columns: Columns) -> scipy.sparse.csr_matrix:
    """The band in compressed rows, without its zeros."""
    rows, height = columns.shape
    return scipy.sparse.dia_matrix((columns.T, height // 2 - np.arange(height)), (rows, rows)).tocsr()


def main() -> None:
    cudss = Library()
    for name, columns in bands():
        matrix, b = as_sparse(columns), random_units(2, len(columns))
        _, again, _, x = run(cudss, matrix, GENERAL, b)
        if not is_solved(columns, b, x):
            print(f"{name}: cuDSS did not solve the system", file=sys.stderr)
            continue
        report(name, "cuDSS", again)
        if name == "banded/k8":
            report("banded/k8-first", "cuDSS", run(cudss, matrix, GENERAL, b)[0])


if __name__ == "__main__":
    main()
