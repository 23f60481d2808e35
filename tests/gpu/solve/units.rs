//! Results must not depend on the units of the equations or of the unknowns.

use lanework::io::Triplets;
use lanework::solve::{Auto, Cg, Jacobi, Method, Report, Status};
use lanework::sparse::{Csr, Format, Matrix, Stencil};
use lanework::{Complex, Error, Scalar};
use proptest::prelude::*;

use super::preconditioners::Dense;
use super::{host_residual, report_of, run_method};
use crate::support::{Random, assert_close, gpu, seeded};

/// A Laplacian on a 20 x 20 grid, whose boundary a huge diagonal holds at 100 along one side and at 0 elsewhere.
pub fn penalty<T: Scalar>(weight: f64) -> (Triplets<T>, Vec<T>) {
    let mut matrix = Stencil::Poisson2d.triplets(20).unwrap();
    let boundary = (0..400).filter(|point| [point / 20, point % 20].iter().any(|at| at % 19 == 0));
    boundary.for_each(|point| matrix.push(point, point, T::from_parts(weight, 0.0)).unwrap());
    (matrix, (0..400).map(|point| T::from_parts(if point < 20 { 100.0 * weight } else { 1.0 }, 0.0)).collect())
}

/// Compares the middle of the grid with what SciPy's `splu` gives.
#[track_caller]
pub fn assert_penalty_solved<T: Scalar>(report: &Report, x: &[T], tolerance: f64) {
    assert_eq!(report.status, Status::Converged, "{report}");
    assert_close(&x[210..=210], [(49.225_359.into(), tolerance)], report);
}

pub fn solve_automatically<T: Scalar>(matrix: &Triplets<T>, b: &[T]) -> lanework::Result<(Report, Vec<T>)> {
    let (a, mut x) = (Csr::new(gpu(), matrix)?, gpu().zeros(matrix.columns())?);
    let report = Auto::new(&a).solve(&gpu().upload(b)?, &mut x)?;
    Ok((report, x.to_vec()?))
}

pub fn rescaled<T: Scalar>(matrix: &Triplets<T>, rows: &[f64], columns: &[f64]) -> Triplets<T> {
    let scaled = |(row, column, value): (usize, usize, T)| {
        (row, column, value * T::from_parts(rows[row] * columns[column], 0.0))
    };
    Triplets::from_entries(matrix.rows(), matrix.columns(), matrix.iter().map(scaled)).unwrap()
}

/// Factors that span this many decades.
pub fn factors(random: &mut Random, len: usize, decades: f64) -> Vec<f64> {
    (0..len).map(|_| 10f64.powf(decades * (random.below(1001) as f64 / 1000.0 - 0.5))).collect()
}

#[test]
fn a_huge_diagonal_hides_no_equation_from_any_method() {
    let (matrix, b) = penalty::<f64>(1e30);
    let jacobi = Jacobi::new(&Csr::new(gpu(), &matrix).unwrap()).unwrap();
    for &method in Method::ALL {
        let preconditioner = (method == Method::FIXED_POINT).then_some(&jacobi as _);
        let (report, x) = run_method(method, (&matrix, preconditioner), (&b, &[0.0; 400]), |solver| solver);
        assert_penalty_solved(&report, &x, 1e-5 * 49.0);
    }
    for weight in [1e8, 1e16, 1e30] {
        let (matrix, b) = penalty::<f64>(weight);
        let (report, x) = solve_automatically(&matrix, &b).unwrap();
        assert_penalty_solved(&report, &x, 1e-5 * 49.0);
        assert!(report.scaled_residual.unwrap() <= 1e-8 && !report.limited_by_rounding, "{report}");
    }
    let (matrix, b) = penalty::<Complex<f32>>(1e12);
    let (report, x) = solve_automatically(&matrix, &b).unwrap();
    assert_penalty_solved(&report, &x, 0.01);
}

#[test]
fn every_format_shows_the_sizes_of_its_rows() {
    let (matrix, b) = penalty::<f64>(1e20);
    let (rows, b) = (Csr::new(gpu(), &matrix).unwrap(), gpu().upload(&b).unwrap());
    let jacobi = Jacobi::new(&rows).unwrap();
    for &format in Format::ALL {
        let (a, mut x) = (Matrix::new(&rows, format).unwrap(), gpu().zeros(400).unwrap());
        let report = Cg::new(&a).precondition(&jacobi).solve(&b, &mut x).unwrap();
        assert_penalty_solved(&report, &x.to_vec().unwrap(), 1e-5 * 49.0);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The unknowns are compared in their natural units, where each counts alike.
    #[test]
    fn rows_and_columns_that_span_thirty_decades_change_no_solution(seed: u64, kind in 0..4, is_named: bool) {
        const SIZE: usize = 36;
        let (mut random, mut matrix) = (Random(seed), Stencil::Poisson2d.triplets::<f64>(6).unwrap());
        let [some, others, ones] = [30.0, 30.0, 0.0].map(|decades| factors(&mut random, SIZE, decades));
        let (rows, columns) = [(&some, &some), (&some, &ones), (&ones, &some), (&some, &others)][kind as usize];
        if kind > 0 {
            (0..SIZE).for_each(|row| matrix.push(row, random.below(SIZE), 0.3 * random.unit()).unwrap());
        }
        let b = random.scalars::<f64>(SIZE);
        let exact = Dense::of(&matrix).inverse().times_vector(&Vec::from_iter(b.iter().map(Complex::from)));

        let (matrix, b) = (rescaled(&matrix, rows, columns), Vec::from_iter(b.iter().zip(rows).map(|(b, row)| b * row)));
        let (report, x) = match is_named {
            true => run_method(if kind == 0 { Method::CG } else { Method::GMRES }, (&matrix, None), (&b, &[0.0; SIZE]), |solver| solver),
            false => solve_automatically(&matrix, &b).unwrap(),
        };
        prop_assert_eq!(report.status, Status::Converged, "{}", report);
        let natural = Vec::from_iter(x.iter().zip(columns).map(|(x, column)| x * column));
        assert_close(&natural, exact.into_iter().map(|value| (value, 1e-5)), report);
    }
}

/// The square of a chain's Laplacian, with a load whose deflection is a sine.
#[test]
fn a_beam_is_solved_as_well_as_rounding_allows_unless_a_tolerance_is_set() {
    const SIZE: usize = 600;
    let band = (0..SIZE).flat_map(|row| (row.saturating_sub(2)..SIZE.min(row + 3)).map(move |column| (row, column)));
    let entries = band.map(|(row, column)| {
        let at_end = f64::from(row == column && row % (SIZE - 1) == 0);
        (row, column, [6.0, -4.0, 1.0][row.abs_diff(column)] - at_end)
    });
    let (matrix, angle) = (Triplets::from_entries(SIZE, SIZE, entries).unwrap(), std::f64::consts::PI / 601.0);
    let b = Vec::from_iter((1..=SIZE).map(|point| (point as f64 * angle).sin()));
    let (report, x) = solve_automatically(&matrix, &b).unwrap();
    let eigenvalue = (2.0 * (angle / 2.0).sin()).powi(4);
    assert_close(&x, b.iter().map(|b| ((b / eigenvalue).into(), 1e-4 / eigenvalue)), &report);
    assert!(report.limited_by_rounding && report.backward_error.unwrap() < 1e-15, "{report}");
    assert!((1e-8..1e-5).contains(&host_residual(&matrix, &b, &x)));

    let (a, b, mut x) = (Csr::new(gpu(), &matrix).unwrap(), gpu().upload(&b).unwrap(), gpu().zeros(SIZE).unwrap());
    assert_eq!(report_of(Auto::new(&a).tolerance(1e-8).solve(&b, &mut x)).status, Status::Stagnated);
}

#[test]
fn sources_that_dont_balance_and_empty_rows_are_singular() {
    let ring = (0..30)
        .flat_map(|point| [(point, point, 2.0), (point, (point + 1) % 30, -1.0), ((point + 1) % 30, point, -1.0)]);
    let unbalanced = solve_automatically(&Triplets::from_entries(30, 30, ring).unwrap(), &Random(1).scalars(30));
    assert!(
        matches!(&unbalanced, Err(Error::Singular { message, .. }) if message.contains("don't balance")),
        "{unbalanced:?}"
    );

    let (empty, b) = (Triplets::from_entries(50_000, 50_000, [(0, 0, 1.0)]).unwrap(), vec![1.0; 50_000]);
    let error = solve_automatically(&empty, &b).unwrap_err();
    assert!(matches!(&error, Error::Singular { message, .. } if message.contains("only zeros")), "{error}");
    let (report, _) = run_method(Method::GMRES, (&empty, None), (&b, &b), |solver| solver);
    assert_eq!((report.status, report.iterations), (Status::Singular, 0));
}
