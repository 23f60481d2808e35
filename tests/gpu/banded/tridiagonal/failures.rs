//! Systems that have no solution, and arguments that don't fit.

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::{Complex, Error, Scalar};

use super::System;
use super::batches::{packed, solve_batch};
use crate::support::{Random, gpu};

#[track_caller]
fn assert_singular<T: Scalar>(system: &System<T>, name: &str) {
    let outcome = system.solve().map(drop);
    assert!(matches!(outcome, Err(Error::Singular { .. })), "{name}, {} rows: {outcome:?}", system.rows.len());
}

/// Conduction along a rod with insulated ends, or around a ring. Each row adds up to exactly 0.
fn insulated<T: Scalar>(len: usize, periodic: bool, conductance: impl Fn(usize) -> f64) -> System<T> {
    let before = |row: usize| if periodic || !row.is_multiple_of(len) { conductance(row % len) } else { 0.0 };
    System { periodic, ..System::from_rows(len, |row| [-before(row), before(row) + before(row + 1), -before(row + 1)]) }
}

#[test]
fn a_singular_matrix_is_an_error_although_rounding_hides_its_zero_pivot() {
    for len in [3, 10, 77, 1000, 5001] {
        for periodic in [false, true] {
            assert_singular(&insulated::<f64>(len, periodic, |_| 0.1), "uniform");
            assert_singular(&insulated::<f32>(len, periodic, |row| (1 + row % 5) as f64), "layered");
        }
        let mut complex = insulated::<Complex<f32>>(len, true, |_| 1.0);
        complex.rows.iter_mut().flatten().for_each(|entry| *entry *= Complex::new(3.0, -7.0));
        assert_singular(&complex, "complex");
    }
    assert_singular(&insulated::<f32>(100_000, false, |_| 3.0), "long");
}

#[test]
fn a_nearly_singular_matrix_is_solved() {
    for len in [10, 5001] {
        let mut system = insulated::<f64>(len, true, |_| 1.0);
        system.rows[len / 2][1] += 1e-13;
        system.assert_solves("a ring with a slight leak");
    }
}

#[test]
fn zero_rows_columns_and_diagonals_are_singular() {
    for len in [1, 3, 9, 2049] {
        assert_singular(&System::<f64>::from_rows(len, |_| [1.0, 0.0, 1.0]), "zero diagonal");
        let mut system = System::<f64>::random(&mut Random(1), len, true);
        system.rows[len / 2] = [0.0; 4];
        assert_singular(&system, "zero row");
        assert_singular(&System { transposed: true, ..system }, "zero column");
    }
}

#[test]
fn the_first_failure_of_a_batch_is_named_and_the_other_systems_are_solved() {
    let (lengths, mut random) = ([20, 3000, 30, 20, 25], Random(2));
    let mut systems = lengths.map(|len| System::<f32>::random(&mut random, len, true));
    let batch = Batch::mixed(gpu(), &lengths).unwrap();
    systems[3].rows[4][1] = f32::NAN;
    let not_finite = solve_batch(&systems, &batch, packed(&lengths)).0.unwrap_err();
    systems[1] = insulated(3000, false, |_| 1.0);
    let (singular, solutions) = solve_batch(&systems, &batch, packed(&lengths));
    [0, 2, 4].into_iter().for_each(|index| systems[index].assert_solved_by(&solutions[index], index));
    let unpivoted = System { pivoting: false, ..System::<f32>::from_rows(6, |_| [1.0, 0.0, 1.0]) }.solve();
    insta::assert_snapshot!(format!("{not_finite}\n{}\n{}", singular.unwrap_err(), unpivoted.unwrap_err()), @r"
    the solution of tridiagonal system 3 (counting from 0) is not finite; it overflowed, or the system holds an infinity or a NaN
    tridiagonal system 1 (counting from 0) is singular
    the tridiagonal system has a zero pivot; solve it with pivoting
    ");
}

#[test]
fn arguments_that_do_not_fit_are_named() {
    let (six, mut x) = (gpu().upload(&[1.0f32; 6]).unwrap(), gpu().zeros(6).unwrap());
    let (five, matrix) = (six.slice(1..).unwrap(), Tridiagonal::new(&six, &six, &six));
    let errors = [
        Tridiagonal::new(five, &six, five).solve(&six, &mut x),
        matrix.solve(five, &mut x),
        matrix.solve(&six, x.slice_mut(1..).unwrap()),
        matrix.batch(&Batch::contiguous(4, 2)).solve(&six, &mut x),
        matrix.batch(&Batch::strided(3, 2, 2)).solve(&six, &mut x),
        matrix.batch(&Batch::interleaved_strided(2, 3, 1)).solve(&six, &mut x),
        matrix.right_hand_sides(&Batch::contiguous(3, 2)).solve(&six, &mut x),
    ];
    insta::assert_snapshot!(errors.map(|outcome| outcome.unwrap_err().to_string()).join("\n"), @r"
    the lower diagonal, with its unused first element, has length 5, but 6 is needed
    the right-hand side has length 5, but 6 is needed
    the solution vector has length 5, but 6 is needed
    the diagonal has length 6, but 8 is needed
    the batch's stride is 2, which is less than the 3 rows of a system
    the batch's stride is 1, which is less than the 3 systems that lie side by side
    each right-hand side must have the matrix's 6 rows
    ");
    let huge = Batch::contiguous(usize::MAX, usize::MAX);
    assert!(matches!(matrix.batch(&huge).solve(&six, &mut x), Err(Error::Shape { .. })));
    assert!(matches!(Batch::mixed(gpu(), &[usize::MAX, 1]), Err(Error::Limit { .. })));
}
