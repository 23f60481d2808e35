"""Times `lanework.solve` from Python beside the same solve from Rust, and beside SciPy and CuPy.

Each line of output is a JSON object. Every time is from a CSR matrix and b on the host to an x whose residual is 1e-8.
"python" is timed as "rust" is, with the device's idle buffers freed before each run, and "python_kept" with them kept.
A peer's seconds are "missed" if its x is not that good, and "stopped" if it ran past the limit.
FOLDER has what benches/peers/systems.py writes. The package and its command must be installed.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as sla

import lanework

TOLERANCE = 1e-8
RUNS = 5
WARM_UP_SECONDS = 2

# Which are Hermitian and definite, and so get CG. A zero on the diagonal rules Jacobi out.
DEFINITE = ["tetrahedra", "elasticity", "reservoir", "plate"]
HOLLOW = ["stokes", "circuit"]
NAMES = [*DEFINITE, "helmholtz", "swirl", *HOLLOW]


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def load(folder: Path, name: str) -> tuple[Any, Any]:
    return sp.load_npz(folder / f"{name}.npz"), np.load(folder / f"{name}-b.npy")


def timed(solve: Callable[[Any, Any], Any], A: Any, b: Any) -> float | None:
    """None if x misses the tolerance."""
    start = time.perf_counter()
    x = solve(A, b)
    seconds = time.perf_counter() - start
    # After a norm, BLAS's threads would spin on every core while the next solve is timed.
    residual, size = ((abs(vector) ** 2).sum() ** 0.5 for vector in (b - A @ x, b))
    return seconds if residual <= 1.01 * TOLERANCE * size else None


def median_time(solve: Callable[[Any, Any], Any], A: Any, b: Any) -> float:
    return statistics.median(timed(solve, A, b) or np.inf for _ in range(RUNS))


def time_after_trimming(A: Any, b: Any) -> float:
    """The Rust case also reads a word back between trimming and starting its clock."""
    lanework.trim()
    lanework.to_device([0]).numpy()
    return timed(lanework.solve, A, b) or np.inf


def time_lanework(folder: Path, name: str, _: float) -> None:
    command = ["lanework", "bench", "--json", f"systems/{name}/auto"]
    output = subprocess.check_output(command, env={**os.environ, "LANEWORK_BENCH_SYSTEMS": str(folder)})
    rust = json.loads(output)["cases"][0]["seconds"]
    A, b = load(folder, name)
    # This run also compiles the kernels. tracemalloc sees the arrays that the package makes.
    tracemalloc.start()
    lanework.solve(A, b)
    copies = tracemalloc.get_traced_memory()[1] / (A.data.nbytes + A.indices.nbytes + A.indptr.nbytes)
    tracemalloc.stop()
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        lanework.solve(A, b)
    kept = median_time(lanework.solve, A, b)
    python = statistics.median(time_after_trimming(A, b) for _ in range(RUNS))
    report(system=name, python=python, python_kept=kept, rust=rust, ratio=python / rust, host_copies=copies)


def scipy_iterations(name: str) -> Callable[[Any, Any], Any]:
    method = sla.cg if name in DEFINITE else sla.bicgstab
    return lambda A, b: method(A, b, rtol=TOLERANCE, M=sp.diags_array(1 / A.diagonal(), format="csr"))[0]


def run_scipy(folder: Path, name: str, method: str, limit: float) -> None:
    seconds = timed(sla.spsolve if method == "spsolve" else scipy_iterations(name), *load(folder, name))
    report(system=name, peer="SciPy", method=method, seconds=seconds or "missed", limit=limit)


def time_scipy(folder: Path, name: str, limit: float) -> None:
    """The two methods run side by side, each on one core and in a process that can be stopped."""
    context, deadline = multiprocessing.get_context("spawn"), time.monotonic() + limit + 3
    methods = ["spsolve"] if name in HOLLOW else ["spsolve", "jacobi"]
    processes = {method: context.Process(target=run_scipy, args=(folder, name, method, limit)) for method in methods}
    for process in processes.values():
        process.start()
    for method, process in processes.items():
        process.join(max(deadline - time.monotonic(), 0))
        if process.exitcode != 0:
            process.kill()
            report(system=name, peer="SciPy", method=method, seconds="stopped", limit=limit)


def time_cupy(folder: Path, name: str, limit: float) -> None:
    """CG or GMRES, with Jacobi where that can be. CuPy's `splu` would factor by SciPy's."""
    import cupy
    import cupyx.scipy.sparse as device_sparse
    import cupyx.scipy.sparse.linalg as device_solvers

    def solve(A: Any, b: Any, limit: float = limit) -> Any:
        deadline, matrix = time.monotonic() + limit, device_sparse.csr_matrix(A)
        inverse = None if name in HOLLOW else 1 / matrix.diagonal()

        def check_clock(_: object) -> None:
            if time.monotonic() > deadline:
                raise TimeoutError

        jacobi = device_solvers.LinearOperator(A.shape, lambda x: inverse * x, dtype=A.dtype)
        method = device_solvers.cg if name in DEFINITE else device_solvers.gmres
        options = {"rtol": TOLERANCE, "M": None if inverse is None else jacobi, "callback": check_clock}
        return method(matrix, cupy.asarray(b), **options)[0].get()

    A, b = load(folder, name)
    # The first iteration compiles CuPy's kernels.
    with contextlib.suppress(TimeoutError):
        solve(A, b, 0)
    try:
        seconds: float | str = timed(solve, A, b) or "missed"
    except TimeoutError:
        seconds = "stopped"
    report(system=name, peer="CuPy", method="cg" if name in DEFINITE else "gmres", seconds=seconds, limit=limit)


def time_sizes() -> None:
    """Poisson's equation on small grids, where SciPy's better method may be the quicker."""
    for dimensions, sides in [(2, (32, 64, 90, 128, 180, 256)), (3, (12, 16, 24, 32, 40))]:
        for side in sides:
            A = line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
            for _ in range(dimensions - 1):
                A = sp.kronsum(A, line, "csr")
            b = np.random.default_rng(0).normal(size=A.shape[0])
            lanework.solve(A, b)
            peers = [scipy_iterations(DEFINITE[0]), *[sla.spsolve] * (dimensions == 2 or side <= 16)]
            scipy = min(median_time(solve, A, b) for solve in peers)
            report(dimensions=dimensions, rows=A.shape[0], python=median_time(lanework.solve, A, b), scipy=scipy)


def main() -> None:
    sides = {"lanework": time_lanework, "scipy": time_scipy, "cupy": time_cupy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=[*sides, "sizes"], default=[*sides, "sizes"])
    parser.add_argument("--systems", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--limit", type=float, default=600, help="the seconds after which a peer is stopped")
    arguments = parser.parse_args()
    # The processes for SciPy inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for part in arguments.parts:
        if part == "sizes":
            time_sizes()
            continue
        for name in arguments.systems:
            sides[part](arguments.folder, name, arguments.limit)


if __name__ == "__main__":
    main()
