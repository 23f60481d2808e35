//! Every solver, with uneven and empty partitions.

use std::f64::consts::PI;
use std::ops::ControlFlow::{Break, Continue};

use lanework::cluster::{BlockJacobi, Matrix, Multigrid, MultigridOptions, on_threads};
use lanework::io::Triplets;
use lanework::solve::{Cg, Fgmres, Jacobi, Lobpcg, Lsqr, Method, NullSpace, Solver, Status, Which};
use lanework::sparse::Stencil;
use lanework::{Error, Operator, Recorder, Reducer, Result, View, ViewMut};

use super::{iterations, rows_of, solved, spread};
use crate::solve::{Trigger, assert_penalty_solved, convection, host_residual, penalty, report_of};
use crate::support::{Random, gpu, host_product};

/// A rank with one row, and one with none.
const CUTS: &[usize] = &[1, 37, 37];

/// A Laplacian on an 8 x 8 grid with `shift` added to its diagonal, and a right-hand side.
fn grid(shift: f64) -> (Triplets<f64>, Vec<f64>) {
    let mut matrix = Stencil::Poisson2d.triplets(8).unwrap();
    (0..64).for_each(|row| matrix.push(row, row, shift).unwrap());
    (matrix, Random(3).scalars(64))
}

#[test]
fn every_method_takes_about_as_many_iterations_as_on_one_rank() {
    let (matrix, b) = grid(6.0);
    for &method in Method::ALL {
        let [alone, shared] = [&[], CUTS].map(|cuts| {
            iterations((&matrix, &b), cuts, |a, b, x| {
                let jacobi = BlockJacobi::new(a, Jacobi::new)?;
                let solver =
                    if method == Method::LSQR { Lsqr::new(a, a).into() } else { Solver::new(method.restart(5), a) };
                solver.precondition(&jacobi).solve(b, x)
            })
        });
        // These two draw random vectors.
        let slack = if method == Method::IDR || method == Method::CHEBYSHEV { 4 } else { 0 };
        assert!(shared.abs_diff(alone) <= slack, "{}: {shared} against {alone}", method.name());
    }
}

/// The first rank has only huge rows, so that to itself they look even.
#[test]
fn a_huge_diagonal_on_one_rank_hides_no_equation_on_another() {
    let (matrix, b) = penalty::<f64>(1e30);
    let automatic = solved((&matrix, &b), &[20, 200, 200], |a, b, x| a.auto().solve(b, x));
    let named = solved((&matrix, &b), &[20], |a, b, x| Solver::new(Method::BICGSTAB, a).solve(b, x));
    [automatic, named].iter().for_each(|(report, x)| assert_penalty_solved(report, x, 1e-5 * 49.0));
}

#[test]
fn a_solver_over_ranks_can_precondition_another() {
    let (matrix, b) = grid(6.0);
    let outer = iterations((&matrix, &b), CUTS, |a, b, x| {
        Fgmres::new(a).precondition(&Cg::new(a).max_iterations(4).into_preconditioner(gpu())?).solve(b, x)
    });
    assert!(outer <= 4, "{outer}");
}

#[test]
fn least_squares_leave_a_residual_orthogonal_to_the_columns() {
    let mut random = Random(8);
    let entries: Vec<_> = (0..192).map(|k| (k / 3, random.below(10), random.unit())).collect();
    let (matrix, b) = (Triplets::from_entries(64, 10, entries.clone()).unwrap(), random.scalars::<f64>(64));
    for preconditioning in [lanework::solve::Preconditioning::None, lanework::solve::Preconditioning::Jacobi] {
        let (report, x) = solved((&matrix, &b), CUTS, |a, b, x| a.auto().preconditioning(preconditioning).solve(b, x));
        let (image, mut gradient) = (host_product(&matrix, &x), [0.0; 10]);
        entries.iter().for_each(|&(row, column, value)| gradient[column] += value * (b[row] - image[row].re));
        assert!(report.status == Status::Converged && gradient.iter().all(|sum| sum.abs() < 1e-6), "{gradient:?}");
    }
}

#[test]
fn eigenvalues_of_identical_blocks_are_all_found() {
    // Were the ranks' random vectors alike, each eigenvalue would be found only once.
    let chain = |row: usize| [(row, row, 2.0), (row, row + 1, -1.0), (row + 1, row, -1.0)];
    let entries = (0..24).flat_map(|row| chain(row).into_iter().take(if row % 12 == 11 { 1 } else { 3 }));
    let found = spread(&Triplets::from_entries(24, 24, entries).unwrap(), &[12, 12], |_, a| {
        Lobpcg::new(a, 2, Which::Smallest).solve(&mut gpu().zeros::<f64>(2 * a.rows())?)
    });
    let lowest = 2.0 - 2.0 * (PI / 13.0).cos();
    for values in found.unwrap().into_iter().map(|found| found.values) {
        assert!(values.iter().all(|value| (value - lowest).abs() < 1e-10), "{values:?}");
    }
}

#[test]
fn a_null_space_over_ranks_is_left_out() {
    let (mut matrix, b) = grid(0.0);
    let sums = host_product(&matrix, &[1.0; 64]);
    (0..64).for_each(|row| matrix.push(row, row, -sums[row].re).unwrap());
    let (report, x) = solved((&matrix, &b), CUTS, |a, b, x| {
        let space = NullSpace::distributed(a.rows(), 1, &gpu().upload(&vec![1.0; a.rows()])?, a.cluster())?;
        let multigrid = Multigrid::with(a, MultigridOptions::new().null_space(&space))?;
        Cg::new(a).precondition(&multigrid).null_space(&space).solve(b, x)
    });
    let mean = b.iter().sum::<f64>() / 64.0;
    let consistent: Vec<_> = b.iter().map(|value| value - mean).collect();
    assert!(host_residual(&matrix, &consistent, &x) < 1e-8 && report.iterations < 16, "{report}");
    assert!(x.iter().sum::<f64>().abs() < 1e-10);
}

#[test]
fn the_automatic_choice_is_the_same_on_every_rank() {
    let (matrix, b) = convection::<f64>(0.4.into(), 1e40);
    let (report, x) = solved((&matrix, &b), &[150, 150], |a, b, x| a.auto().mixed_precision(true).solve(b, x));
    assert!(report.method == "bicgstab" && host_residual(&matrix, &b, &x) <= 1e-8, "{report}");

    // Only one rank has the zero on the diagonal that rules Jacobi out.
    let (mut matrix, b) = grid(6.0);
    matrix.push(50, 50, -10.0).unwrap();
    let (report, x) = solved((&matrix, &b), CUTS, |a, b, x| a.auto().solve(b, x));
    assert!(report.method == "minres" && host_residual(&matrix, &b, &x) <= 1e-8, "{report}");
}

#[test]
fn a_cancel_on_one_rank_stops_all_at_the_same_iteration() {
    let (matrix, b) = grid(0.0);
    let (report, _) = solved((&matrix, &b), CUTS, |a, b, x| {
        let answer = if a.cluster().rank() == 2 { Break(()) } else { Continue(()) };
        Cg::new(a).on_progress(|_| answer).solve(b, x)
    });
    assert!(report.status == Status::Cancelled && report.iterations < 10, "{report}");
}

#[test]
fn all_ranks_go_on_together_after_one_has_cancelled() {
    let (matrix, b) = grid(0.0);
    iterations((&matrix, &b), CUTS, |a, b, x| {
        let trigger = Trigger::default();
        if a.cluster().rank() == 3 {
            trigger.cancel_after(0);
        }
        let mut auto = a.auto().on_progress(trigger.callback());
        assert_eq!(report_of(auto.solve(b, &mut *x)).status, Status::Cancelled);
        auto.solve(b, x)
    });
}

/// A matrix that fails, on rank 1, after some products.
struct Failing<'a>(&'a Matrix<f64>, std::cell::Cell<usize>);

impl Operator<f64> for Failing<'_> {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn columns(&self) -> usize {
        self.0.columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, f64>, y: ViewMut<'_, f64>) -> Result<()> {
        let fails = self.1.replace(self.1.get() + 1) == 5 && self.0.cluster().rank() == 1;
        self.0.apply(rec, if fails { x.slice(1..)? } else { x }, y)
    }

    fn reducer(&self) -> Option<&dyn Reducer<f64>> {
        Some(self.0.cluster())
    }
}

#[test]
fn an_error_in_the_middle_of_a_solve_ends_every_rank() {
    let (matrix, b) = grid(0.0);
    let outcome = spread(&matrix, CUTS, |_, a| {
        Cg::new(&Failing(a, 0.into())).solve(&gpu().upload(&b[a.own_rows()])?, &mut gpu().zeros(a.rows())?)
    });
    assert!(matches!(outcome, Err(Error::Shape { .. })), "{outcome:?}");
}

#[test]
fn ranks_on_unlike_devices_stay_in_step() {
    let (matrix, b) = grid(0.0);
    let other = crate::support::open(lanework::Gpu::builder().without(lanework::Feature::F64));
    let results = on_threads(2, |cluster| {
        let gpu = [gpu(), &other][cluster.rank()];
        let a = Matrix::new(cluster, gpu, &rows_of(&matrix, cluster.share(64)))?;
        let mut x = gpu.zeros(32)?;
        Ok((Cg::new(&a).solve(&gpu.upload(&b[a.own_rows()])?, &mut x)?, x.to_vec()?))
    });
    let (reports, x): (Vec<_>, Vec<_>) = results.unwrap().into_iter().unzip();
    assert!(reports[0] == reports[1] && host_residual(&matrix, &b, &x.concat()) <= 1e-8);
}
