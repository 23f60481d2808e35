import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from numpy.testing import assert_allclose
from support import flow, line

import lanework

K, M = line(30), sp.diags_array(np.linspace(1, 2, 30))
EXACT = scipy.linalg.eigvalsh(K.toarray(), M.toarray())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, EXACT[:3]),
        ({"which": "largest"}, EXACT[:-4:-1]),
        ({"near": EXACT[10] + 1e-3}, EXACT[9:12]),
        ({"preconditioner": "ic0"}, EXACT[:3]),
    ],
)
def test_modes_are_those_of_lapack(options, expected):
    values, vectors = lanework.eigen(K, 3, M, **options)
    assert_allclose(values, expected, rtol=1e-9)
    assert_allclose(vectors.T @ M @ vectors, np.eye(3), atol=1e-9)
    assert_allclose(K @ vectors, M @ vectors * values, atol=1e-7)


def test_buckling_leaves_out_negative_factors_and_has_a_proof():
    modes = lanework.eigen(sp.diags_array([1.0, 2, 3, 4]), 2, sp.diags_array([-1.0, 1, 1, 1]), buckling=True)
    assert_allclose(modes.values, [2, 3])
    assert modes.proof.startswith("none was missed") and not modes.is_zero.any()


def test_what_cannot_be_found_is_refused():
    with pytest.raises(ValueError, match="symmetric"):
        lanework.eigen(flow(3), 2)
    with pytest.raises(ValueError, match="which must be"):
        lanework.eigen(K, 2, which="SM")
    with pytest.raises(lanework.ConvergenceError) as caught:
        lanework.eigen(K, 2, method="lobpcg", maxiter=1)
    assert caught.value.report.status == "iteration_limit"


@pytest.mark.parametrize(
    ("which", "sigma"), [("LM", None), ("SM", None), ("BE", None), ("LA", 0.3), ("SA", 0.3), ("SM", 0.1)]
)
def test_eigsh_picks_what_arpack_does_from_an_indefinite_spectrum(which, sigma):
    A = sp.csc_array(K - 1.99 * sp.eye_array(30))
    options = {"sigma": sigma, "which": which, "return_eigenvectors": False}
    assert_allclose(lanework.scipy.eigsh(A, 3, **options), sla.eigsh(A, 3, **options))


def test_a_large_operator_is_never_stored():
    diagonal = 0.5 ** np.arange(3000.0).clip(max=20)
    A = sla.LinearOperator((3000, 3000), lambda x: diagonal * x.ravel(), dtype=float)
    assert_allclose(lanework.scipy.eigsh(A, 2, which="LA", tol=1e-6)[0], [0.5, 1])
    with pytest.raises(NotImplementedError, match="need stored matrices"):
        lanework.scipy.eigsh(A, 2, sigma=0.3)
