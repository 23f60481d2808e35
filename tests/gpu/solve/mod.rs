mod bicgstab;
mod cg;
mod failures;
mod operators;
mod spike;

use lanework::io::Triplets;
use lanework::solve::{Cg, Jacobi, Report};
use lanework::sparse::Csr;
use lanework::{Error, Result, Scalar};

use crate::support::{gpu, host_product};

/// The report of a solve, whether or not it converged.
fn report_of(outcome: Result<Report>) -> Report {
    match outcome {
        Ok(report) | Err(Error::NotConverged { report, .. }) => report,
        Err(other) => panic!("{other}"),
    }
}

/// Runs CG from `guess` with the options that `configure` sets, and returns its report and x.
fn run<T: Scalar>(
    matrix: &Triplets<T>,
    b: &[T],
    guess: &[T],
    jacobi: bool,
    configure: impl for<'a> FnOnce(Cg<'a, T>) -> Cg<'a, T>,
) -> (Report, Vec<T>) {
    let a = Csr::new(gpu(), matrix).unwrap();
    let preconditioner = jacobi.then(|| Jacobi::new(&a).unwrap());
    let (b, mut x) = (gpu().upload(b).unwrap(), gpu().upload(guess).unwrap());
    let solver = preconditioner.iter().fold(Cg::new(&a), |solver, jacobi| solver.precondition(jacobi));
    let outcome = configure(solver).solve(&b, &mut x);
    (report_of(outcome), x.to_vec().unwrap())
}

/// ‖b − A x‖ / ‖b‖, on the host.
fn host_residual<T: Scalar>(matrix: &Triplets<T>, b: &[T], x: &[T]) -> f64 {
    let differences = host_product(matrix, x).into_iter().zip(b).map(|(ax, b)| (b.to_complex() - ax).norm());
    differences.fold(0.0, f64::hypot) / b.iter().map(|b| b.to_complex().norm()).fold(0.0, f64::hypot)
}
