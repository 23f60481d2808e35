import pickle

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from numpy.testing import assert_allclose, assert_array_equal
from support import awkward, flow, grid, line

import lanework


def dense_solve(A, b):
    return np.linalg.solve(A.toarray(), b)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
@pytest.mark.parametrize("kind", [sp.csr_array, sp.csr_matrix])
def test_every_sparse_format_is_solved(form, kind, random):
    A, b = kind(flow(4)).asformat(form), random.normal(size=16)
    x = lanework.solve(A, b)
    assert type(x) is np.ndarray
    assert_allclose(x, dense_solve(A, b), rtol=1e-9)


@pytest.mark.parametrize(
    ("matrix_type", "b_type", "x_type"),
    [("f4", "f4", "f4"), ("f4", "f8", "f8"), ("i8", "i4", "f8"), ("f8", "c16", "c16"), ("c8", "f4", "c8")],
)
def test_x_has_the_wider_type(matrix_type, b_type, x_type):
    A, b = grid(3).astype(matrix_type), np.arange(9).astype(b_type)
    x = lanework.solve(A, b)
    assert x.dtype == x_type
    assert_allclose(x, dense_solve(grid(3), np.arange(9)), rtol=1e-5)


def test_dense_matrices_lists_and_sparse_right_hand_sides_are_taken():
    assert_allclose(lanework.solve([[0, 2], [4, 0]], [2, 8]), [2, 1])
    assert_allclose(
        lanework.solve(np.array([[0, 2], [4, 0]], ">f8"), sp.eye_array(2)), [[0, 0.25], [0.5, 0]], atol=1e-15
    )


@pytest.mark.parametrize("kind", [sp.csr_array, sp.csc_array])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_unsorted_and_repeated_entries_add_up_and_are_left_as_they_were(kind, index):
    A = kind((np.array([1.0, 2, 3, 4, 5]), np.array([1, 0, 0, 1, 1]), np.array([0, 3, 5])), shape=(2, 2))
    A.indices, A.indptr = A.indices.astype(index), A.indptr.astype(index)
    for part in (A.data, A.indices, A.indptr):
        part.flags.writeable = False
    expected = np.linalg.solve([[5, 1], [0, 9]] if kind is sp.csr_array else [[5, 0], [1, 9]], [1, 2])
    assert_allclose(lanework.solve(A, [1, 2]), expected)
    assert_array_equal(A.indices, [1, 0, 0, 1, 1])


def test_any_layout_of_b_and_the_guess_gives_the_same_columns(random):
    A, b = flow(4), random.normal(size=(16, 3))
    solver = lanework.Solver(A)
    for form in awkward(b):
        assert_allclose(solver.solve(form, x0=form), dense_solve(A, b), rtol=1e-9)
    assert solver.solve(b[:, :1]).shape == (16, 1)
    assert solver.solve(b[:, :0]).shape == (16, 0)


def test_a_real_solver_takes_complex_right_hand_sides(random):
    A, b = flow(4), random.normal(size=(16, 2)) + 1j * random.normal(size=(16, 2))
    for rhs in (b, b[:, 0]):
        assert_allclose(lanework.Solver(A).solve(rhs, x0=rhs.real), dense_solve(A, rhs), rtol=1e-9)


@pytest.mark.parametrize("shape", [(16,), (16, 3)])
def test_a_device_array_gives_one_back(shape, random):
    A, b = flow(4), random.normal(size=shape)
    x = lanework.solve(A, lanework.to_device(b))
    assert isinstance(x, lanework.Array)
    assert_allclose(x.numpy(), dense_solve(A, b), rtol=1e-9)


def test_a_solver_keeps_its_set_up_for_new_values_and_starts_afresh_for_a_new_pattern(random):
    A, b = grid(6), random.normal(size=36)
    solver = lanework.Solver(A, method="cg", preconditioner="jacobi", rtol=1e-11)
    assert solver.report is None
    solver.solve(b)
    report = solver.report
    assert (report.method, report.preconditioner, report.status) == ("cg", "jacobi", "converged")
    assert len(report.history) == report.iterations + 1 and report.relative_residual <= 1e-11
    order = random.permutation(36)
    for new, is_kept in [(3 * A, True), (A.tocsc() + sp.eye_array(36), True), (A[order][:, order], False)]:
        system = solver._system
        solver.update(new)
        assert (solver._system is system) == is_kept
        assert_allclose(solver.solve(b), dense_solve(new, b), atol=1e-9)
    with pytest.raises(ValueError, match="the new matrix has shape"):
        solver.update(grid(5))
    with pytest.raises(TypeError, match="complex128 cannot be used as one of float64"):
        solver.update(1j * A)


def test_an_empty_system_has_an_empty_solution():
    for solve in (lanework.solve, lanework.scipy.spsolve, lambda A, b: lanework.scipy.cg(A, b)[0]):
        assert solve(sp.csr_array((0, 0)), np.ones(0)).shape == (0,)


def test_a_tall_matrix_is_fitted(random):
    A, b = random.normal(size=(12, 3)), random.normal(size=12)
    assert_allclose(lanework.solve(sp.csc_array(A), b), np.linalg.lstsq(A, b)[0])


def test_a_null_space_makes_a_singular_system_solvable(random):
    A = line(12).tolil()
    A[0, 0] = A[-1, -1] = 1
    b = random.normal(size=12)
    assert_allclose(lanework.solve(A, b, null_space=np.ones(12)), np.linalg.pinv(A.toarray()) @ b, atol=1e-7)
    with pytest.raises(lanework.SingularError):
        lanework.solve(A, b)


def test_a_solve_that_falls_short_raises_with_its_report_and_iterate(random):
    A, b = grid(8), random.normal(size=64)
    with pytest.raises(np.linalg.LinAlgError, match="cg reached its limit after 2 iterations") as caught:
        lanework.solve(A, b, method="cg", preconditioner="none", maxiter=2)
    assert caught.value.report.status == "iteration_limit"
    assert_allclose(caught.value.x, sla.cg(A, b, maxiter=2)[0], rtol=1e-4)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def with_index(index, dtype=np.int32):
    A = grid(2)
    A.indices = A.indices.astype(dtype)
    A.indices[3] = index
    return A


@pytest.mark.parametrize(
    ("A", "b", "options", "error", "message"),
    [
        (grid(2), np.ones(5), {}, ValueError, r"b has shape \(5,\), but \(4,\)"),
        (grid(2), np.ones(8), {}, ValueError, r"b has shape \(8,\)"),
        (grid(2), np.ones((4, 1, 1)), {}, ValueError, "b has shape"),
        (grid(2), [1, 2, np.nan, 4], {}, ValueError, "NaN"),
        (grid(2) * np.inf, np.ones(4), {}, ValueError, r"entry \(0, 0\) of the matrix"),
        (grid(2), list("abcd"), {}, TypeError, "an array of numbers is needed"),
        (grid(2), np.ma.masked_equal([1, 2, 3, 4], 2), {}, TypeError, "would lose its mask"),
        (np.ones(4), np.ones(4), {}, ValueError, "a matrix has two axes"),
        (sla.aslinearoperator(grid(2)), np.ones(4), {}, TypeError, "needs a stored matrix"),
        (with_index(9), np.ones(4), {}, ValueError, "entry 3 has column 9"),
        (with_index(-1), np.ones(4), {}, ValueError, "entry 3 has column"),
        (with_index(-1, np.int64), np.ones(4), {}, ValueError, "indices must be from 0"),
        (with_index(2**32 + 1, np.int64), np.ones(4), {}, ValueError, "indices must be from 0"),
        (grid(2), np.ones(4), {"method": "magic"}, ValueError, "there is no method `magic`"),
        (grid(2), np.ones(4), {"method": "cg", "restart": 3}, ValueError, "restart is a setting of gmres"),
        (grid(2), np.ones(4), {"maxiter": -1}, ValueError, "maxiter is -1"),
        (grid(2), np.ones(4), {"x0": np.ones((4, 2))}, ValueError, "x0 has shape"),
        (grid(2), np.ones(4), {"x0": 1j * np.ones(4)}, TypeError, "x0 is complex"),
        (grid(2), np.ones(4), {"coordinates": np.ones((3, 2))}, ValueError, "coordinates of 3 nodes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(A, b, options, error, message):
    with pytest.raises(error, match=message):
        lanework.solve(A, b, **options)


def test_factors_solve_three_ways_and_measure_their_matrix(random):
    A, b = flow(4) * (1 + 0.5j), random.normal(size=(16, 2))
    factors = lanework.Factors(A)
    for trans, matrix in [("N", A), ("T", A.T), ("H", A.T.conj())]:
        assert_allclose(factors.solve(b, trans), dense_solve(matrix, b), rtol=1e-10)
    assert_allclose(factors.slogdet(), np.linalg.slogdet(A.toarray()))
    assert 0.5 < factors.cond() / np.linalg.cond(A.toarray()) < 1.01
    for new in (2 * A, grid(4)):
        factors.update(new)
        assert_allclose(factors.solve(b), dense_solve(new, b), rtol=1e-10)
    with pytest.raises(ValueError, match=r"entry \(0, 0\)"):
        factors.update(grid(4) + sp.diags_array([np.nan] + [0.0] * 15))
    assert_allclose(factors.solve(b), dense_solve(grid(4), b), rtol=1e-10)
    shifted = grid(4) - 2.5 * sp.eye_array(16)
    negative = (np.linalg.eigvalsh(shifted.toarray()) < 0).sum()
    assert lanework.Factors(shifted).inertia() == (16 - negative, negative, 0)


@pytest.mark.parametrize("cg", [sla.cg, lanework.scipy.cg])
@pytest.mark.parametrize("make", [lanework.Factors, lanework.Solver, lambda A: lanework.Preconditioner(A, "ic0")])
def test_our_operators_serve_as_scipys_preconditioner(cg, make, random):
    A, b, steps = line(60).tocsr(), random.normal(size=60), []
    x, info = cg(A, b, M=make(A), rtol=1e-10, callback=steps.append)
    assert info == 0 and len(steps) <= 2
    assert_allclose(x, dense_solve(A, b), rtol=1e-7)


def test_a_preconditioner_applies_to_vectors_and_blocks(random):
    A, x = sp.diags_array(np.arange(1.0, 7)), random.normal(size=(6, 2))
    jacobi = lanework.Preconditioner(A, "jacobi")
    assert_allclose(jacobi @ x, dense_solve(A, x))
    assert_allclose(sla.aslinearoperator(jacobi) @ x, dense_solve(A, x))
    with pytest.raises(ValueError, match="are for amg"):
        lanework.Preconditioner(A, "jacobi", block=2)


def test_multigrid_takes_the_coordinates_of_nodes(random):
    A, b = sp.kron(grid(5), np.eye(2), "csr"), random.normal(size=50)
    points = np.indices((5, 5)).reshape(2, -1).T
    x, info = lanework.scipy.cg(A, b, M=lanework.Preconditioner(A, coordinates=points), rtol=1e-10)
    assert info == 0
    for found in (x, lanework.solve(A, b, preconditioner="amg", coordinates=points)):
        assert_allclose(found, dense_solve(A, b), atol=1e-6)


def test_numbers_that_single_precision_would_lose_are_refused():
    A, b = line(5).tocsr(), np.arange(1.0, 6.0)
    for scale in (1e-50, 1e-42, 1e50):
        with pytest.raises(ValueError, match="an entry of the matrix of size .* out of the range of float32"):
            lanework.Solver(scale * A, dtype="f4")
        for solver in (lanework.Solver(A.astype("f4")), lanework.Factors(A.astype("f4"))):
            for rhs in (scale * b, np.column_stack([b, scale * b]), lanework.to_device(scale * b)):
                with pytest.raises(ValueError, match="out of the range of float32; scale it, or use float64"):
                    solver.solve(rhs)
    # An element that is negligible beside the others may round to zero.
    b[0] = 1e-60
    x = lanework.solve(A, b, dtype="f4")
    assert x.dtype == np.float32
    assert_allclose(x, dense_solve(A, b), rtol=1e-4)
