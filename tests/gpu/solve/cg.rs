use lanework::io::{self, Triplets};
use lanework::solve::{Cg, Jacobi, Status};
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Gpu, Scalar};
use proptest::prelude::*;

use super::{host_residual, run};
use crate::support::{Random, assert_close, assert_same, data_file, epsilon, host_product, matrix_case, open, seeded};

/// Hermitian and diagonally dominant, with a diagonal that varies. A hub makes one row very long.
fn definite<T: Scalar>(random: &mut Random, size: usize, hub: bool) -> Triplets<T> {
    let mut matrix = Triplets::new(size, size).unwrap();
    for row in 0..size {
        matrix.push(row, row, T::from_parts(1.0 + 20.0 * random.unit().abs(), 0.0)).unwrap();
        for column in [random.below(size), if hub { 0 } else { random.below(size) }] {
            let (re, im) = (random.unit(), random.unit());
            matrix.push(row, column, T::from_parts(re, im)).unwrap();
            matrix.push(column, row, T::from_parts(re, -im)).unwrap();
            for index in [row, column] {
                matrix.push(index, index, T::from_parts(1.5, 0.0)).unwrap();
            }
        }
    }
    matrix
}

fn check<T: Scalar>(seed: u64, size: usize, hub: bool, jacobi: bool) {
    let mut random = Random(seed);
    let matrix = definite::<T>(&mut random, size, hub);
    let (b, guess) = (random.scalars::<T>(size), random.scalars::<T>(size));
    let tolerance = 1000.0 * epsilon::<T>();
    let (report, x) = run(&matrix, &b, &guess, jacobi, |cg| cg.tolerance(tolerance));
    assert_eq!(report.status, Status::Converged, "{report}");
    assert!(report.relative_residual <= tolerance);
    assert!((host_residual(&matrix, &b, &x) - report.relative_residual).abs() < tolerance / 10.0, "{report}");
}

/// The textbook method, on the host.
fn host_cg(matrix: &Triplets<f64>, b: &[f64], iterations: usize) -> Vec<f64> {
    let dot = |u: &[f64], v: &[f64]| u.iter().zip(v).map(|(u, v)| u * v).sum::<f64>();
    let plus = |u: &[f64], factor: f64, v: &[f64]| u.iter().zip(v).map(|(u, v)| u + factor * v).collect::<Vec<_>>();
    let (mut x, mut r, mut p) = (vec![0.0; b.len()], b.to_vec(), b.to_vec());
    for _ in 0..iterations {
        let q: Vec<_> = host_product(matrix, &p).iter().map(|value| value.re).collect();
        let rho = dot(&r, &r);
        let alpha = rho / dot(&p, &q);
        (x, r) = (plus(&x, alpha, &p), plus(&r, -alpha, &q));
        p = plus(&r, dot(&r, &r) / rho, &p);
    }
    x
}

#[test]
fn the_iterates_are_those_of_the_textbook_method() {
    let matrix = Stencil::Poisson3d.triplets(12).unwrap();
    let b = Random(1).scalars::<f64>(matrix.rows());
    for limit in [0, 1, 2, 4, 5, 23] {
        let (report, x) = run(&matrix, &b, &vec![0.0; b.len()], false, |cg| cg.max_iterations(limit));
        assert_eq!((report.status, report.iterations), (Status::IterationLimit, limit));
        assert_close(&x, host_cg(&matrix, &b, limit).into_iter().map(|value| (value.into(), 1e-11)), limit);
        assert!((report.relative_residual / host_residual(&matrix, &b, &x) - 1.0).abs() < 1e-9);
    }
}

#[test]
fn iterations_queued_past_convergence_change_nothing() {
    let matrix = Stencil::Poisson2d.triplets(17).unwrap();
    let (b, zeros) = (Random(2).scalars::<f64>(matrix.rows()), vec![0.0; matrix.rows()]);
    let (free, x) = run(&matrix, &b, &zeros, true, |cg| cg);
    let (limited, same) = run(&matrix, &b, &zeros, true, |cg| cg.max_iterations(free.iterations));
    assert_eq!((free.status, &limited), (Status::Converged, &free));
    assert_same(&same, &x, "with no iteration to spare");
    assert_eq!(
        run(&matrix, &b, &zeros, true, |cg| cg.max_iterations(free.iterations - 1)).0.status,
        Status::IterationLimit
    );
}

#[test]
fn trivial_systems_need_no_iteration() {
    for (name, b, guess, solution) in [
        ("sv01_zero_rhs", [0.0; 3], [0.0; 3], [0.0; 3]),
        ("sv01_zero_rhs", [0.0; 3], [5.0; 3], [0.0; 3]),
        ("sv02_exact_guess", [2.0, 4.0, 10.0], [1.0, 2.0, 3.0], [1.0, 2.0, 3.0]),
    ] {
        let (report, x) = run(&matrix_case(name), &b, &guess, true, |cg| cg.tolerance(0.0));
        assert_eq!((report.status, report.iterations, report.relative_residual), (Status::Converged, 0, 0.0));
        assert_eq!(x, solution);
    }
    assert_eq!(run::<f64>(&Triplets::new(0, 0).unwrap(), &[], &[], true, |cg| cg).0.status, Status::Converged);
}

#[test]
fn an_exact_step_ends_the_solve_without_dividing_zero_by_zero() {
    for (name, b, solution) in [
        ("sv03_half_step", [2.0, 4.0, 6.0], [1.0, 2.0, 3.0]),
        ("sv08_inconsistent", [-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]),
    ] {
        let (report, x) = run(&matrix_case(name), &b, &[0.0; 3], false, |cg| cg);
        assert_eq!((report.status, report.iterations), (Status::Converged, 1));
        assert_close(&x, solution.map(|value| (value.into(), 1e-15)), name);
    }
}

#[test]
fn scaling_the_system_does_not_change_the_iterations() {
    let solve = |matrix_scale: f32, b_scale: f32, jacobi| {
        let mut matrix = Triplets::new(400, 400).unwrap();
        let stencil = Stencil::Poisson2d.triplets::<f32>(20).unwrap();
        stencil.iter().for_each(|(row, column, value)| matrix.push(row, column, value * matrix_scale).unwrap());
        let b: Vec<_> = Random(3).scalars::<f32>(400).iter().map(|value| value * b_scale).collect();
        run(&matrix, &b, &[0.0; 400], jacobi, |cg| cg).0
    };
    let (huge, tiny) = (2f32.powi(70), 2f32.powi(-70));
    for jacobi in [false, true] {
        let plain = solve(1.0, 1.0, jacobi);
        for (matrix_scale, b_scale) in [(huge, huge), (tiny, tiny), (1.0, huge), (1.0, tiny), (-1.0, 1.0)] {
            let scaled = solve(matrix_scale, b_scale, jacobi);
            assert_eq!(
                (scaled.status, scaled.iterations),
                (Status::Converged, plain.iterations),
                "{matrix_scale:e} {b_scale:e}"
            );
        }
    }
}

#[test]
fn a_solve_holds_the_matrix_and_at_most_seven_vectors() {
    let gpu = open(Gpu::builder());
    let a = Csr::<f32>::new(&gpu, &Stencil::Poisson3d.triplets(48).unwrap()).unwrap();
    let matrix_bytes = gpu.memory().device_bytes;
    let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()]).unwrap(), gpu.zeros(a.rows()).unwrap());
    Cg::new(&a).precondition(&Jacobi::new(&a).unwrap()).tolerance(0.5).solve(&b, &mut x).unwrap();
    let vectors = (gpu.memory().peak_device_bytes - matrix_bytes) / (4 * a.rows() as u64);
    assert!(vectors <= 7, "{vectors}");
}

/// The counts are those at which its residual meets 1e-8, both plain and with the rows scaled alike.
#[test]
#[ignore = "needs LANEWORK_DATA"]
fn public_matrices_take_as_many_iterations_as_in_scipy() {
    fn check<T: Scalar>(name: &str, scipy: usize) {
        let matrix = io::read_triplets::<T>(data_file(&format!("matrices/{name}.mtx"))).unwrap();
        let ones = vec![T::ONE; matrix.rows()];
        let b: Vec<_> = host_product(&matrix, &ones).iter().map(|value| T::from_parts(value.re, value.im)).collect();
        let (report, x) = run(&matrix, &b, &vec![T::ZERO; b.len()], true, |cg| cg);
        println!("{name}: {report}; SciPy takes {scipy}");
        assert!(
            report.status == Status::Converged && report.iterations.abs_diff(scipy) * 10 <= scipy,
            "{name}: {report}"
        );
        assert!(host_residual(&matrix, &b, &x) <= 1.0001e-8, "{name}");
    }
    for (name, scipy) in [("494_bus", 406), ("bcsstk03", 136), ("bcsstk13", 1440), ("gr_30_30", 41), ("Journals", 16)] {
        check::<f64>(name, scipy);
    }
    check::<Complex<f64>>("mhd1280b", 56);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn definite_systems_are_solved_in_every_type(seed: u64, size in 1..1500usize, hub: bool, jacobi: bool) {
        check::<f32>(seed, size, hub, jacobi);
        check::<f64>(seed, size, hub, jacobi);
        check::<Complex<f32>>(seed, size, hub, jacobi);
        check::<Complex<f64>>(seed, size, hub, jacobi);
    }
}
