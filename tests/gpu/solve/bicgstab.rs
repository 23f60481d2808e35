//! BiCGStab(l).

use lanework::io::Triplets;
use lanework::solve::{BiCgStab, Jacobi, Report, Status};
use lanework::sparse::Csr;
use lanework::{Complex, Scalar};

use super::{convection, host_residual, report_of};
use crate::support::{Random, assert_close, gpu, matrix_case};

fn run<T: Scalar>(
    matrix: &Triplets<T>,
    b: &[T],
    guess: &[T],
    configure: impl for<'a> FnOnce(BiCgStab<'a, T>) -> BiCgStab<'a, T>,
) -> (Report, Vec<T>) {
    let a = Csr::new(gpu(), matrix).unwrap();
    let (b, mut x) = (gpu().upload(b).unwrap(), gpu().upload(guess).unwrap());
    (report_of(configure(BiCgStab::new(&a)).solve(&b, &mut x)), x.to_vec().unwrap())
}

#[test]
fn eight_iterations_leave_the_residual_that_numpy_finds() {
    fn check<T: Scalar>(speed: Complex<f64>, expected: [f64; 3], tolerance: f64) {
        let (matrix, b) = convection::<T>(speed, 1.0);
        for (degree, expected) in [1, 2, 4].into_iter().zip(expected) {
            let (report, _) = run(&matrix, &b, &[T::ZERO; 400], |solver| solver.degree(degree).max_iterations(8));
            assert_eq!((report.status, report.iterations), (Status::IterationLimit, 8));
            assert!((report.relative_residual - expected).abs() < tolerance, "degree {degree}: {report}");
        }
    }
    // From the method's textbook form, with `numpy.linalg.lstsq` for the polynomial.
    let real = [0.410_087_549_622_515, 0.369_018_320_172_364, 0.335_587_126_475_471];
    let complex = [0.595_385_232_807_230, 0.559_535_221_515_218, 0.535_978_659_470_056];
    check::<f64>(0.2.into(), real, 1e-9);
    check::<f32>(0.2.into(), real, 1e-2);
    check::<Complex<f32>>(Complex::new(0.2, 0.2), complex, 1e-2);
}

#[test]
fn plain_bicgstab_takes_scipys_iterations() {
    let (matrix, b) = convection::<f64>(0.2.into(), 1.0);
    let (report, x) = run(&matrix, &b, &[0.0; 400], |solver| solver.degree(1));
    assert!(report.iterations.abs_diff(41) <= 2 && host_residual(&matrix, &b, &x) <= 1e-8, "{report}");
}

#[test]
fn higher_degrees_are_far_quicker_where_eigenvalues_are_nearly_imaginary() {
    // SciPy's plain BiCGStab takes 200 iterations.
    let (matrix, b) = convection::<f64>(4.0.into(), 1.0);
    for degree in [2, 3, 8] {
        let (report, x) = run(&matrix, &b, &Random(1).scalars(400), |solver| solver.degree(degree));
        assert!(report.iterations < 110 && host_residual(&matrix, &b, &x) <= 1e-8, "degree {degree}: {report}");
    }
}

#[test]
fn a_huge_or_tiny_matrix_takes_the_same_steps() {
    let outcomes = [1.0, 2f64.powi(80), 2f64.powi(-80)].map(|scale| {
        let (matrix, b) = convection::<f32>(0.2.into(), scale);
        run(&matrix, &b, &[0.0; 400], |solver| solver.tolerance(1e-4)).0
    });
    assert_eq!(outcomes[0].status, Status::Converged);
    assert!(outcomes.iter().all(|report| *report == outcomes[0]), "{outcomes:?}");
}

#[test]
fn a_preconditioner_on_the_right_undoes_a_scaling_of_columns() {
    let (plain, b) = convection::<f64>(0.2.into(), 1.0);
    let mut matrix = Triplets::new(400, 400).unwrap();
    plain
        .iter()
        .for_each(|(row, column, value)| matrix.push(row, column, value * 8f64.powi(column as i32 % 9)).unwrap());
    let a = Csr::new(gpu(), &matrix).unwrap();
    let (on_device, mut x) = (gpu().upload(&b).unwrap(), gpu().zeros(401).unwrap());
    let jacobi = Jacobi::new(&a).unwrap();
    let report = BiCgStab::new(&a).precondition(&jacobi).solve(&on_device, x.slice_mut(1..).unwrap()).unwrap();
    // The norms have other weights.
    assert!(report.iterations.abs_diff(run(&plain, &b, &[0.0; 400], |solver| solver).0.iterations) <= 2, "{report}");
    assert!(host_residual(&matrix, &b, &x.to_vec().unwrap()[1..]) <= 1e-8);
}

#[test]
fn the_small_cases_end_as_they_should() {
    let (zeros, counting) = ([0.0; 3], [1.0, 2.0, 3.0]);
    for degree in [1, 2, 4] {
        let solve = |name, b: &[f64], guess: &[f64]| run(&matrix_case(name), b, guess, |solver| solver.degree(degree));
        for (name, b, guess, most, solution) in [
            ("sv01_zero_rhs", zeros, zeros, 0, zeros),
            ("sv02_exact_guess", [2.0, 4.0, 10.0], counting, 0, counting),
            ("sv03_half_step", [2.0, 4.0, 6.0], zeros, 1, counting),
            ("sv05_missing_diagonal", [5.0, 7.0, 3.0], zeros, 3, counting),
            ("sv06_zero_pivot", [3.0, 6.0, 5.0], zeros, 3, counting),
        ] {
            let (report, x) = solve(name, &b, &guess);
            assert!(report.status == Status::Converged && report.iterations <= most, "{name}: {report}");
            assert_close(&x, solution.map(|value| (value.into(), 1e-9)), name);
        }
        let (report, x) = solve("sv04_breakdown", &[1.0, 0.0], &[0.0; 2]);
        assert_eq!((report.status, x), (Status::Breakdown, vec![0.0; 2]));
        let (report, _) = solve("sv07_nan_value", &[1.0; 2], &[0.0; 2]);
        assert_eq!((report.status, report.iterations), (Status::NonFinite, 0));
        let (report, x) = solve("sv08_inconsistent", &[1.0; 3], &zeros);
        assert!(report.status != Status::Converged && report.relative_residual >= 0.999_999, "{report}");
        assert!(x.iter().all(|value| value.is_finite()));
        assert_close(&solve("sv10_star", &[1.0; 601], &[0.0; 601]).1, [(1.0.into(), 1e-9); 601], "star");
    }
}

#[test]
fn a_breakdown_after_progress_is_passed_by_starting_again() {
    // With b = e0, every later residual of this lower bidiagonal matrix is orthogonal to the first.
    let matrix = Triplets::from_csr(3, &[0, 1, 3, 5], &[0, 0, 1, 1, 2], &[4.0, 1.0, 4.0, 1.0, 4.0]).unwrap();
    let (report, x) = run(&matrix, &[64.0, 0.0, 0.0], &[0.0; 3], |solver| solver);
    assert_eq!(report.status, Status::Converged);
    assert_close(&x, [16.0, -4.0, 1.0].map(|value| (value.into(), 1e-9)), "x");
}

#[test]
fn a_degree_out_of_range_is_named() {
    let a = Csr::<f64>::new(gpu(), &matrix_case("sv03_half_step")).unwrap();
    let (b, mut x) = (gpu().zeros(3).unwrap(), gpu().zeros(3).unwrap());
    assert!(BiCgStab::new(&a).degree(0).solve(&b, &mut x).is_err());
    let error = BiCgStab::new(&a).degree(9).solve(&b, &mut x).unwrap_err();
    insta::assert_snapshot!(error, @"BiCGStab's degree is 9, but it must be from 1 to 8");
}
