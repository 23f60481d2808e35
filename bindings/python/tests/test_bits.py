import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from scipy.sparse.csgraph import shortest_path
from support import awkward

import lanework
from lanework import bits

SHAPES = [(1, 1), (5, 33), (40, 31), (0, 4), (4, 0)]


def reduced(a):
    """The rows of the reduced echelon form that are not zero."""
    a, rank = a.astype(np.uint8), 0
    for column in range(a.shape[1]):
        if (ones := np.flatnonzero(a[rank:, column])).size:
            a[[rank, rank + ones[0]]] = a[[rank + ones[0], rank]]
            a[(a[:, column] == 1) & (np.arange(len(a)) != rank)] ^= a[rank]
            rank += 1
    return a[:rank]


def deficient(shape, random):
    inner = min(shape) * 2 // 3 + 1
    return random.integers(0, 2, (shape[0], inner)) @ random.integers(0, 2, (inner, shape[1])) % 2


@pytest.mark.parametrize("shape", SHAPES)
def test_spaces_and_forms_are_those_of_plain_elimination(shape, random):
    a = deficient(shape, random)
    rank = len(reduced(a))
    assert bits.matrix_rank(a) == rank
    assert_array_equal(bits.row_reduce(a), np.pad(reduced(a), [(0, shape[0] - rank), (0, 0)]), strict=True)
    assert_array_equal(bits.row_space(a), reduced(a))
    assert_array_equal(bits.column_space(a), reduced(a.T))
    for basis, matrix in [(bits.null_space(a), a), (bits.left_null_space(a), a.T)]:
        assert len(basis) == matrix.shape[1] - rank and not (matrix @ basis.T % 2).any()
        assert_array_equal(basis, reduced(basis))
    p, lower, upper = bits.plu_decompose(a)
    assert_array_equal(p.astype(int) @ lower @ upper % 2, a)
    assert not np.triu(lower, 1).any() and not np.tril(upper, -1).any() and lower.diagonal().all()


def test_products_powers_and_solutions_match_integer_arithmetic(random):
    a, b = random.integers(0, 2, (9, 70)), random.integers(0, 2, (70, 35))
    assert_array_equal(bits.matmul(a, b), a @ b % 2)
    assert_array_equal(bits.matmul(a, b, boolean=True), a @ b > 0)
    assert_array_equal(bits.matmul(a[0], b), a[0] @ b % 2)
    assert_array_equal(a @ bits.solve(a, a @ b[:, 0] % 2) % 2, a @ b[:, 0] % 2)
    square = np.triu(b[:35], 1) + np.eye(35, dtype=int)
    assert_array_equal(bits.inv(square) @ square % 2, np.eye(35))
    assert_array_equal(bits.matrix_power(square, -2) @ square @ square % 2, np.eye(35))


def test_a_bit_matrix_stays_on_the_device(random):
    a = random.integers(0, 2, (6, 9))
    matrix = bits.BitMatrix(a)
    for found, expected in [(matrix @ matrix.T + np.eye(6), a @ a.T + np.eye(6)), (a.T @ matrix, a.T @ a)]:
        assert isinstance(found, bits.BitMatrix)
        assert_array_equal(np.asarray(found), expected % 2)


def test_any_layout_and_sparse_matrices_give_the_same_bits(random):
    a = random.integers(0, 2, (7, 45))
    for form in [*awkward(a), a.astype(bool), a.astype(float), a.tolist(), sp.csr_array(a), sp.coo_matrix(a > 0)]:
        assert_array_equal(bits.BitMatrix(form).numpy(), a)


def test_a_closure_has_the_paths_that_scipy_finds(random):
    graph = random.random((40, 40)) < 0.03
    assert_array_equal(bits.closure(graph, reflexive=True), np.isfinite(shortest_path(graph.astype(float))))


def test_hammings_code_and_steanes_have_distance_three():
    checks = np.arange(1, 8) >> np.arange(3)[:, None] & 1
    for word in (bits.lightest_codeword(checks, trials=20), bits.lightest_codeword(checks, checks, trials=20)):
        assert word.sum() == 3 and not (checks @ word % 2).any()


def test_bad_input_is_refused_with_its_cause():
    for other in (2, -1, 0.5, np.nan):
        with pytest.raises(ValueError, match="only zeros and ones"):
            bits.matrix_rank([[1, other]])
    with pytest.raises(lanework.SingularError):
        bits.inv([[1, 1], [1, 1]])
    with pytest.raises(np.linalg.LinAlgError):
        bits.solve([[1, 1], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match="3"):
        bits.matmul(np.ones((2, 3)), np.ones((2, 3)))


@pytest.mark.parametrize(("shape", "density"), [((700, 900), 0.5), ((900, 600), 0.003), ((1500, 1500), 0.002)])
def test_plu_is_triangular_across_the_panels_of_elimination(shape, density, random):
    a = random.random(shape) < density
    p, lower, upper = (part.astype("f4") for part in bits.plu_decompose(a))
    assert_array_equal(p @ lower @ upper % 2, a)
    assert not np.triu(lower, 1).any() and not np.tril(upper, -1).any()


def test_matrices_compare_by_their_entries():
    assert_array_equal(bits.BitMatrix([[1, 0]]) == bits.BitMatrix([[1, 1]]), [[True, False]])
    assert_array_equal(bits.BitMatrix([[1, 0]]) != [[1, 1]], [[False, True]])
