//! Work that is cancelled gives its documented error, and the same objects then give the right result.

use std::f64::consts::PI;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use lanework::io::Triplets;
use lanework::solve::*;
use lanework::sparse::{Csr, Stencil};
use lanework::{Array, Error, Operator, Result};

use super::{convection, host_residual, report_of};
use crate::support::gpu;

/// Makes its callbacks cancel once, when told to.
#[derive(Default)]
pub struct Trigger(Arc<AtomicIsize>);

impl Trigger {
    pub fn cancel_after(&self, calls: isize) {
        self.0.store(calls + 1, Relaxed);
    }

    pub fn callback<P>(&self) -> impl Fn(P) -> ControlFlow<()> + use<P> {
        let calls_left = self.0.clone();
        move |_| if calls_left.fetch_sub(1, Relaxed) == 1 { Break(()) } else { Continue(()) }
    }
}

/// A system whose products the host can check.
struct Problem {
    matrix: Triplets<f64>,
    host_b: Vec<f64>,
    a: Csr<f64>,
    b: Array<f64>,
}

impl Problem {
    fn new((matrix, host_b): (Triplets<f64>, Vec<f64>)) -> Self {
        Self { a: Csr::new(gpu(), &matrix).unwrap(), b: gpu().upload(&host_b).unwrap(), matrix, host_b }
    }

    fn grid() -> Self {
        Self::new(convection(0.0.into(), 1.0))
    }

    fn zeros(&self) -> Array<f64> {
        gpu().zeros(self.b.len()).unwrap()
    }

    /// The first call is cancelled, and the second goes on from its x.
    #[track_caller]
    fn assert_resumes(&self, mut solve: impl FnMut(&mut Array<f64>) -> Result<Report>) {
        let mut x = self.zeros();
        for status in [Status::Cancelled, Status::Converged] {
            let outcome = solve(&mut x);
            assert_eq!(outcome.is_ok(), status == Status::Converged, "{outcome:?}");
            let (report, residual) =
                (report_of(outcome), host_residual(&self.matrix, &self.host_b, &x.to_vec().unwrap()));
            assert!(report.status == status && (report.relative_residual - residual).abs() < 1e-12, "{report}");
            assert_eq!(residual <= 1e-8, status == Status::Converged, "{report}");
        }
    }

    #[track_caller]
    fn assert_solves_within(&self, iterations: usize, preconditioner: &dyn Operator<f64>) {
        let mut x = self.zeros();
        Gmres::new(&self.a).precondition(preconditioner).max_iterations(iterations).solve(&self.b, &mut x).unwrap();
        assert!(host_residual(&self.matrix, &self.host_b, &x.to_vec().unwrap()) <= 1.001e-8);
    }
}

/// A callback that cancels at its first call alone.
fn once<P>() -> impl Fn(P) -> ControlFlow<()> {
    let trigger = Trigger::default();
    trigger.cancel_after(0);
    trigger.callback()
}

#[track_caller]
fn assert_cancelled<V: std::fmt::Debug>(outcome: Result<V>) {
    assert!(matches!(outcome, Err(Error::Cancelled { .. })), "{outcome:?}");
}

#[test]
fn a_cancelled_solver_goes_on_from_its_iterate() {
    let problem @ Problem { a, b, .. } = &Problem::grid();
    for method in [Method::CG, Method::GMRES, Method::BICGSTAB] {
        let mut solver = Solver::new(method, a).on_progress(once());
        problem.assert_resumes(|x| solver.solve(b, x));
    }
    let single = a.rounded::<f32>().unwrap();
    let mut mixed = DefectCorrection::new(a, Cg::new(&single)).on_progress(once());
    problem.assert_resumes(|x| mixed.solve(b, x));
    let mut auto = Auto::new(a).on_progress(once());
    problem.assert_resumes(|x| auto.solve(b, x));
}

#[test]
fn auto_can_be_cancelled_before_and_while_it_sets_up_a_fallback() {
    let problem @ Problem { a, b, .. } = &Problem::new(super::auto::line(2.0));
    let first = once();
    let later = |progress: Progress| if progress.iterations < 30 { Continue(()) } else { first(progress) };
    let mut auto = Auto::new(a).mixed_precision(false).on_progress(later);
    problem.assert_resumes(|x| auto.solve(b, x));

    let mut auto = Auto::new(a).mixed_precision(false).direct_options(DirectOptions::new().on_progress(once()));
    assert_cancelled(auto.solve(b, &mut problem.zeros()));
}

#[test]
fn a_cancelled_search_for_eigenvalues_goes_on_from_its_vectors() {
    let (a, mut vector) =
        (Csr::<f64>::new(gpu(), &Stencil::Poisson2d.triplets(6).unwrap()).unwrap(), gpu().zeros(36).unwrap());
    let mut lobpcg = Lobpcg::new(&a, 1, Which::Smallest).on_progress(once());
    assert_eq!(report_of(lobpcg.solve(&mut vector).map(|found| found.report)).status, Status::Cancelled);
    assert!((lobpcg.solve(&mut vector).unwrap().values[0] - (4.0 - 4.0 * (PI / 7.0).cos())).abs() < 1e-10);
}

#[test]
fn a_cancelled_update_leaves_multigrid_and_incomplete_factors_as_they_were() {
    let (problem @ Problem { a, .. }, trigger) = (&Problem::grid(), Trigger::default());
    let other = a.add(1.0, 100.0, &Csr::identity(gpu(), a.rows()).unwrap()).unwrap();
    let amg = AmgOptions::new().coarsest_rows(100).on_progress(trigger.callback());
    let ilut = IluOptions::new().threshold(1e-3, 20).on_progress(trigger.callback());
    trigger.cancel_after(1);
    assert_cancelled(Amg::with(a, amg.clone()));
    let built: [Box<dyn Preconditioner<f64>>; 2] =
        [Box::new(Amg::with(a, amg).unwrap()), Box::new(Ilu::with(a, ilut).unwrap())];
    for (mut preconditioner, calls) in built.into_iter().zip([1, 0]) {
        trigger.cancel_after(calls);
        assert_cancelled(preconditioner.update(&other));
        problem.assert_solves_within(15, &preconditioner);
        preconditioner.update(a).unwrap();
        problem.assert_solves_within(15, &preconditioner);
    }
}

#[test]
fn the_host_can_be_stopped_in_the_middle_of_incomplete_factors() {
    let a = Csr::<f64>::identity(gpu(), 3000).unwrap();
    let stop = |SetupProgress { rows_done, rows, .. }| {
        if (rows_done, rows) == (2048, 3000) { Break(()) } else { Continue(()) }
    };
    for options in [IluOptions::new().fill(1), IluOptions::new().threshold(0.1, 5)] {
        assert_cancelled(Ilu::with(&a, options.on_progress(stop)));
    }
}

#[test]
fn spike_can_be_cancelled_after_each_phase_and_in_an_update() {
    let (problem @ Problem { matrix, a, b, .. }, trigger) = (&Problem::grid(), Trigger::default());
    let options = SpikeOptions::new().on_progress(trigger.callback());
    for phases in 0..5 {
        trigger.cancel_after(phases);
        assert_cancelled(Spike::with(gpu(), matrix, options.clone()));
    }
    let mut spike = Spike::with(gpu(), matrix, options).unwrap();
    trigger.cancel_after(0);
    assert_cancelled(spike.update(matrix));
    assert!(matches!(spike.solver(a).solve(b, &mut problem.zeros()), Err(Error::InvalidArgument { .. })));
    spike.update(matrix).unwrap();
    problem.assert_solves_within(2, &spike);
}

#[test]
fn each_iterate_that_is_shown_is_where_a_solve_with_that_limit_ends() {
    let even = Stencil::Poisson2d.triplets::<f64>(4).unwrap();
    let unit = |index: usize| 1e4f64.powi(index as i32 % 2);
    let uneven = even.iter().map(|(row, column, value)| (row, column, value * unit(row) * unit(column)));
    let uneven = Triplets::from_entries(16, 16, uneven).unwrap();
    let b = gpu().upload(&Vec::from_iter((0..16).map(|index| f64::from(index).sin()))).unwrap();
    for (matrix, method) in [(&even, Method::BICGSTAB), (&even, Method::MINRES), (&uneven, Method::CG)] {
        let (a, shown) = (Csr::new(gpu(), matrix).unwrap(), std::cell::RefCell::new(Vec::new()));
        let jacobi = Jacobi::new(&a).unwrap();
        let solve = |solver: Solver<'_, f64>, limit| {
            let mut x = gpu().upload(&[1e-9; 16]).unwrap();
            assert_eq!(report_of(solver.max_iterations(limit).solve(&b, &mut x)).iterations, limit);
            x.to_vec().unwrap()
        };
        let solver = || Solver::new(method, &a).precondition(&jacobi);
        let last = solve(solver().on_iterate(|x| x.to_vec().map(|x| shown.borrow_mut().push(x))), 3);
        assert_eq!(shown.take(), [solve(solver(), 1), solve(solver(), 2), solve(solver(), 3)]);
        assert_eq!(last, solve(solver(), 3));
    }
    let (a, mut x) = (Csr::new(gpu(), &even).unwrap(), gpu().zeros(16).unwrap());
    let failure = Solver::new(Method::CG, &a).on_iterate(|_| Err(Error::caller("mine"))).solve(&b, &mut x);
    assert!(matches!(failure, Err(Error::Caller { source, .. }) if source.to_string() == "mine"));
    let refusal = Solver::new(Method::GMRES, &a).on_iterate(|_| Ok(())).solve(&b, &mut x).unwrap_err();
    assert_eq!(refusal.to_string(), "gmres cannot show its iterates; use on_progress");
}
