//! LOBPCG, on matrices whose eigenvalues have a closed form.

use std::f64::consts::PI;

use lanework::io::Triplets;
use lanework::solve::{Jacobi, Lobpcg, NullSpace, Preconditioning, Status, Which};
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Error, Scalar};

use super::{convection, penalty};
use crate::support::{assert_close, gpu, host_product, matrix_case};

#[test]
fn both_ends_of_a_grids_spectrum_are_found_with_their_repeats_at_any_scale() {
    fn check<T: Scalar>(speed: f64, which: Which, scale: f64, tolerance: f64) {
        let (matrix, _) = convection::<T>(Complex::new(0.0, speed), scale);
        let (a, mut vectors) = (Csr::new(gpu(), &matrix).unwrap(), gpu().zeros(3 * 400).unwrap());
        let jacobi = Jacobi::new(&a).unwrap();
        let found = Lobpcg::new(&a, 3, which).precondition(&jacobi).tolerance(tolerance).solve(&mut vectors).unwrap();
        let coupling = if which == Which::Smallest { -2.0 } else { 2.0 } * speed.hypot(1.0);
        let exact =
            [1.0, 2.0, 2.0].map(|wave| scale * (4.0 + coupling * ((PI / 21.0).cos() + (wave * PI / 21.0).cos())));
        assert_close(&found.values, exact.map(|value| (value.into(), tolerance * value.abs())), &found.report);

        let vectors = vectors.to_vec().unwrap();
        for (index, x) in vectors.chunks(400).enumerate() {
            let image = x.iter().map(|entry| (entry.to_complex() * exact[index], 2.0 * tolerance * exact[index].abs()));
            assert_close(&host_product(&matrix, x), image, "A x");
            let dot = |y: &[T]| x.iter().zip(y).map(|(x, y)| x.to_complex().conj() * y.to_complex()).sum();
            let dots: Vec<Complex<f64>> = vectors.chunks(400).map(dot).collect();
            assert_close(&dots, (0..3).map(|other| (f64::from(other == index).into(), tolerance)), "the dot products");
        }
    }
    check::<f64>(0.0, Which::Smallest, 1e200, 1e-8);
    check::<Complex<f32>>(0.5, Which::Smallest, 1e-20, 1e-4);
    check::<Complex<f32>>(0.5, Which::Largest, 1.0, 1e-4);
}

#[test]
fn a_tiny_singular_matrix_gives_all_its_eigenvalues_or_those_outside_its_null_space() {
    let a = Csr::new(gpu(), &matrix_case("sv08_inconsistent")).unwrap();
    let all = Lobpcg::new(&a, 3, Which::Smallest).solve(&mut gpu().zeros(9).unwrap()).unwrap();
    assert_close(&all.values, [0.0, 1.0, 3.0].map(|value| (value.into(), 1e-12)), &all.report);
    assert!(all.is_zero == [true, false, false] && all.residuals[0] < 1e-14, "{all:?}");
    let constants = NullSpace::constant(gpu(), 3).unwrap();
    let fiedler =
        Lobpcg::new(&a, 1, Which::Smallest).null_space(&constants).solve(&mut gpu().zeros(3).unwrap()).unwrap();
    assert_close(&fiedler.values, [(1.0.into(), 1e-12)], fiedler.report);
    let zero = Csr::<f64>::new(gpu(), &Triplets::new(9, 9).unwrap()).unwrap();
    assert_eq!(Lobpcg::new(&zero, 1, Which::Largest).solve(&mut gpu().zeros(9).unwrap()).unwrap().values, [0.0]);
}

/// They are those of the grid inside the boundary.
#[test]
fn a_huge_diagonal_hides_no_small_eigenvalue() {
    for weight in [1e16, 1e30] {
        let a = Csr::new(gpu(), &penalty::<f64>(weight).0).unwrap();
        let (jacobi, mut vectors) = (Jacobi::new(&a).unwrap(), gpu().zeros(4 * 400).unwrap());
        let found = Lobpcg::new(&a, 4, Which::Smallest).precondition(&jacobi).solve(&mut vectors).unwrap();
        let exact = [0.054_554_79, 0.135_642_91, 0.135_642_91, 0.216_731_03];
        assert_close(&found.values, exact.map(|value| (value.into(), 1e-8)), &found.report);
        assert_eq!(found.is_zero, [false; 4]);
    }
}

/// The second block's least eigenvalue is 1e30 (4 − 4 cos(π / 11) − 0.17).
#[test]
fn a_negative_eigenvalue_among_huge_rows_is_never_passed_over() {
    let [small, huge] = [6, 10].map(|side| Stencil::Poisson2d.triplets::<f64>(side).unwrap());
    let shifted = huge
        .iter()
        .map(|(row, column, value)| (36 + row, 36 + column, 1e30 * (value - 0.17 * f64::from(row == column))));
    let a = Csr::new(gpu(), &Triplets::from_entries(136, 136, small.iter().chain(shifted)).unwrap()).unwrap();
    let (inverse, mut vector) = (Preconditioning::Lu.build(&a).unwrap(), gpu().zeros(136).unwrap());
    match Lobpcg::new(&a, 1, Which::Smallest).precondition(&inverse).max_iterations(100).solve(&mut vector) {
        Ok(found) => assert_close(&found.values, [((-7.971_894e27).into(), 1e22)], found.report),
        Err(error) => assert!(matches!(error, Error::NotConverged { .. }), "{error}"),
    }
}

#[test]
fn each_value_is_right_relative_to_itself_in_single_precision() {
    let value = |row: usize| 1e6f64.powf(row as f64 / 399.0);
    let diagonal = Triplets::from_entries(400, 400, (0..400).map(|row| (row, row, value(row) as f32))).unwrap();
    let (a, mut vectors) = (Csr::new(gpu(), &diagonal).unwrap(), gpu().zeros(10 * 400).unwrap());
    let found =
        Lobpcg::new(&a, 10, Which::Smallest).precondition(&Jacobi::new(&a).unwrap()).solve(&mut vectors).unwrap();
    assert_close(&found.values, (0..10).map(|row| (value(row).into(), 1e-5)), &found.report);
}

#[test]
fn what_has_no_real_eigenpair_or_no_time_is_no_success() {
    let status = |matrix: Triplets<f64>, limit| {
        let (a, mut vector) = (Csr::new(gpu(), &matrix).unwrap(), gpu().zeros(matrix.rows()).unwrap());
        match Lobpcg::new(&a, 1, Which::Smallest).max_iterations(limit).solve(&mut vector) {
            Err(Error::NotConverged { report, .. }) => report.status,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(status(matrix_case("sv07_nan_value"), 5), Status::NonFinite);
    assert_eq!(status(matrix_case("sv04_breakdown"), 5), Status::IterationLimit);
    assert_eq!(status(convection(0.0.into(), 1.0).0, 2), Status::IterationLimit);
    let a = Csr::new(gpu(), &matrix_case("sv03_half_step")).unwrap();
    let error = Lobpcg::new(&a, 4, Which::Smallest).solve(&mut gpu().zeros(12).unwrap()).unwrap_err();
    insta::assert_snapshot!(error, @"4 eigenvalues were asked for, but the count must be from 1 to 3");
}

#[test]
fn a_mass_divides_the_eigenvalues() {
    let diagonal = |len, entry: fn(f64) -> f64| {
        let entries = (0..len).map(|row| (row, row, entry(row as f64)));
        Csr::new(gpu(), &Triplets::from_entries(len, len, entries).unwrap()).unwrap()
    };
    let (a, mut vectors) = (diagonal(30, |row| row + 1.0), gpu().zeros(60).unwrap());
    let (mass, short) = (diagonal(30, |row| 1.0 + row % 2.0 / 2.0), diagonal(29, |_| 1.0));
    let found = Lobpcg::new(&a, 2, Which::Smallest).mass(&mass).solve(&mut vectors).unwrap();
    assert_close(&found.values, [1.0, 4.0 / 3.0].map(|value| (value.into(), 1e-10)), &found.report);
    let refusal = Lobpcg::new(&a, 2, Which::Smallest).mass(&short).solve(&mut vectors).unwrap_err();
    assert_eq!(refusal.to_string(), "a column of the mass matrix has length 29, but 30 is needed");
}
