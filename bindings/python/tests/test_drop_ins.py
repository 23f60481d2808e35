"""What SciPy's own tests, in scipy_suite, leave open."""

import inspect

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg as sla
from numpy.testing import assert_allclose
from support import flow, grid, line

import lanework


@pytest.mark.parametrize("name", sorted(set(lanework.scipy.__all__) - {"SuperLU"}))
def test_signatures_are_scipys(name):
    def parameters(function):
        return [(it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()]

    assert parameters(getattr(lanework.scipy, name)) == parameters(getattr(sla, name, scipy.linalg.solve_banded))


@pytest.mark.parametrize("name", ["cg", "bicgstab", "minres"])
def test_a_callback_sees_the_iterates_that_scipys_does(name, random):
    A, b, ours, theirs = grid(6), random.normal(size=36), [], []
    assert getattr(lanework.scipy, name)(A, b, maxiter=4, callback=ours.append)[1] == 4
    getattr(sla, name)(A, b, maxiter=4, callback=lambda x: theirs.append(x.copy()))
    assert_allclose(ours, theirs, rtol=1e-9)


def test_an_exception_in_a_users_function_comes_out_as_it_is():
    def fail(_):
        raise ZeroDivisionError("mine")

    for options in ({"callback": fail}, {"M": sla.LinearOperator((9, 9), fail, dtype=float)}):
        with pytest.raises(ZeroDivisionError, match="mine"):
            lanework.scipy.cg(grid(3), np.ones(9), **options)
    with pytest.raises(TypeError, match="complex128"):
        lanework.scipy.gmres(sla.LinearOperator((9, 9), lambda x: 1j * x, dtype=float), np.ones(9))


@pytest.mark.parametrize("wrap", [lambda A: A, sla.aslinearoperator])
def test_lsqr_damps_towards_the_guess_and_gives_scipys_norms(wrap, random):
    A, b, x0 = flow(4)[:, :9], random.normal(size=16), random.normal(size=9)
    options = {"damp": 0.7, "atol": 1e-12, "btol": 1e-12, "x0": x0}
    ours, theirs = lanework.scipy.lsqr(wrap(A), b, **options), sla.lsqr(A, b, **options)
    assert_allclose(ours[0], theirs[0], rtol=1e-9)
    assert ours[1] == theirs[1]
    assert_allclose(ours[3:5], [np.linalg.norm(b - A @ theirs[0]), theirs[4]])


def test_solve_banded_takes_a_batch_and_refuses_a_singular_band(random):
    ab, b = random.normal(size=(2, 4, 7)), random.normal(size=(7, 3))
    expected = [scipy.linalg.solve_banded((2, 1), one, b) for one in ab]
    assert_allclose(lanework.scipy.solve_banded((2, 1), ab, b), expected, rtol=1e-8)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        lanework.scipy.solve_banded((1, 1), np.zeros((3, 4)), np.ones(4))


@pytest.mark.parametrize("mass", [None, np.diag(np.linspace(1, 2, 40))])
def test_lobpcg_takes_constraints_that_are_not_eigenvectors(mass):
    A, X, Y = line(40).tocsr(), np.random.default_rng(1).normal(size=(40, 2)), np.ones((40, 1))
    B = np.eye(40) if mass is None else mass
    basis = scipy.linalg.null_space((B @ Y).T)
    expected = scipy.linalg.eigvalsh(basis.T @ A @ basis, basis.T @ B @ basis)[:2]
    values, vectors = lanework.scipy.lobpcg(A, X, B=mass, Y=Y, largest=False, maxiter=300, tol=1e-7)
    assert_allclose(values, expected, rtol=1e-8)
    assert_allclose(Y.T @ B @ vectors, 0, atol=1e-10)


@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
def test_eigsh_orders_values_without_vectors_as_scipy_does(which):
    A = np.diag([-5.0, -4.5, -3, -0.7, -0.2, 0.1, 0.5, 2, 3.5, 4, 4.8, 6])
    options = {"k": 3, "which": which, "return_eigenvectors": False}
    assert_allclose(lanework.scipy.eigsh(A, **options), sla.eigsh(A, **options))
