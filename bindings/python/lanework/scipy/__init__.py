"""Drop-ins for `scipy.sparse.linalg` and `scipy.linalg.solve_banded`, with their signatures, results and warnings.

Each docstring says what differs. Results are NumPy arrays. A `LinearOperator` or a callback runs on the host, so it
costs a round trip in every iteration. As `M`, a `lanework.Preconditioner` or `lanework.Factors` stays on the device.
"""

from ._direct import SuperLU, factorized, solve_banded, splu, spsolve
from ._eigsh import eigsh
from ._iterative import bicgstab, cg, gmres, lsqr, minres
from ._lobpcg import lobpcg

__all__ = [
    "SuperLU",
    "bicgstab",
    "cg",
    "eigsh",
    "factorized",
    "gmres",
    "lobpcg",
    "lsqr",
    "minres",
    "solve_banded",
    "splu",
    "spsolve",
]
