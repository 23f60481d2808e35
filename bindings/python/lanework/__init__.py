"""Sparse solvers, eigenvalues, sorts, bit matrices, bzip2 and stochastic simulation on any vendor's GPU.

>>> import numpy as np, scipy.sparse as sp, lanework
>>> A = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(3, 3))
>>> lanework.solve(A, np.ones(3)).round(6)
array([1.5, 2. , 1.5])

The device is opened at its first use. The variable LANEWORK_ADAPTER picks one by index or by part of its name.
"""

from . import _native, bits, bz2, lattice, scipy
from ._array import Array, to_device
from ._eigen import Modes, eigen
from ._errors import ConvergenceError, DamagedError, NoAdapterError, SingularError
from ._factors import Factors, Preconditioner
from ._native import Report
from ._primitives import (
    argmax,
    argmin,
    argsort,
    bincount,
    compress,
    cumprod,
    cumsum,
    histogram,
    max,
    min,
    prod,
    repeat,
    searchsorted,
    sort,
    sum,
    take,
    unique,
)
from ._running import adapter, show_progress, trim
from ._solver import Solver, solve

__version__ = _native.VERSION

__all__ = [
    "Array",
    "ConvergenceError",
    "DamagedError",
    "Factors",
    "Modes",
    "NoAdapterError",
    "Preconditioner",
    "Report",
    "SingularError",
    "Solver",
    "adapter",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "bits",
    "bz2",
    "compress",
    "cumprod",
    "cumsum",
    "eigen",
    "histogram",
    "lattice",
    "max",
    "min",
    "prod",
    "repeat",
    "scipy",
    "searchsorted",
    "show_progress",
    "solve",
    "sort",
    "sum",
    "take",
    "to_device",
    "trim",
    "unique",
]
