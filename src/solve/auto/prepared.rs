//! A plan with its operators built.

use super::Preconditioning;
use super::columns::Columns;
use super::plan::Plan;
use super::subject::{Operators, Request, Subject};
use crate::solve::distributed::in_any;
use crate::solve::krylov::{Pace, Stopping, System, default_iteration_limit};
use crate::solve::spike::SPIKE_ITERATIONS;
use crate::solve::units::KnownUnits;
use crate::solve::{
    AmgOptions, AmgReport, Analysis, DefectCorrection, Direct, DirectOptions, DirectReport, Method, NullSpace,
    Precision, Report, Settings, Solver, SpikeReport, Status,
};
use crate::sparse::Format;
use crate::{Array, Error, Gpu, Result, Scalar, View, ViewMut};

/// The system that a plan is prepared for.
pub(super) struct Problem<'a, T: Scalar, S> {
    pub(super) matrix: &'a S,
    pub(super) null_space: Option<&'a NullSpace<T>>,
    pub(super) near_null_space: Option<View<'a, T>>,
    pub(super) units: &'a KnownUnits,
    pub(super) analysis: Option<&'a Analysis>,
}

/// When an attempt gives up, beside the caller's own rules.
pub(super) struct Limits {
    /// The iterations that other attempts have spent on the first column.
    pub(super) earlier: usize,
    pub(super) patience: Option<usize>,
    pub(super) pace: Option<Pace>,
}

enum Form<T: Scalar, S: Subject<T>> {
    Full(Operators<T, S>),
    /// The operators in single precision, of the matrix times `scale`, which is a power of two.
    Single {
        operators: Operators<T::Single, S::Single>,
        scale: f64,
    },
    /// The direct solver, which does its own refining, of all the columns together.
    Direct(Box<Direct<T>>),
}

pub(super) struct Prepared<T: Scalar, S: Subject<T>> {
    pub(super) plan: Plan,
    /// Whether the matrix has new values, which this has not taken yet.
    pub(super) is_stale: bool,
    /// Whether it holds choices that were made for other values, so that building it afresh may do better.
    pub(super) is_inherited: bool,
    form: Form<T, S>,
}

impl<T: Scalar, S: Subject<T>> Operators<T, S> {
    fn solver(&self, method: Method) -> Solver<'_, T> {
        let preconditioner = self.preconditioner.as_ref().map(|built| built.as_ref() as _);
        let adjoint = self.adjoint.as_ref().map(|adjoint| adjoint as _);
        let system = System { preconditioner, adjoint, ..System::new(&self.matrix) };
        Solver { method, system, stopping: Stopping::default(), units: KnownUnits::default(), on_iterate: None }
    }
}

impl<T: Scalar, S: Subject<T>> Prepared<T, S> {
    pub(super) fn new(problem: &Problem<'_, T, S>, settings: &Settings, plan: Plan) -> Result<Self> {
        let stands_alone = plan.is_direct() && settings.fixed_method().is_none() && plan.method.is(Method::FGMRES);
        // Factorisations round their own factors, after they have scaled the matrix.
        let rounds_itself = matches!(plan.preconditioning, Preconditioning::Direct | Preconditioning::Spike);
        let form = if let Some(matrix) = problem.matrix.whole().filter(|_| stands_alone && problem.null_space.is_none())
        {
            let options = direct_options(settings);
            let analysis =
                problem.analysis.map_or_else(|| Direct::analyse(matrix, &options), |known| Ok(known.clone()))?;
            Form::Direct(Box::new(Direct::with_own_analysis(matrix, &analysis, options)?))
        } else if plan.mixed && !rounds_itself {
            let (single, scale) = problem.matrix.in_single_precision()?;
            let null_space = problem.null_space.map(|space| space.rounded(single.gpu())).transpose()?;
            let near = problem.near_null_space.map(|vectors| rounded(single.gpu(), vectors)).transpose()?;
            let request = request(settings, plan, null_space.as_ref(), near.as_ref().map(Array::view));
            Form::Single { operators: single.operators(request)?, scale }
        } else {
            Form::Full(problem.matrix.operators(request(
                settings,
                plan,
                problem.null_space,
                problem.near_null_space,
            ))?)
        };
        Ok(Self { plan, is_stale: false, is_inherited: false, form })
    }

    pub(super) fn note_new_values(&mut self) {
        // The direct solver analyses again by itself if it must.
        let may_go_stale = self.plan.preconditioning.chooses_by_values() && self.direct_report().is_none();
        (self.is_stale, self.is_inherited) = (true, may_go_stale);
    }

    pub(super) fn is_mixed(&self) -> bool {
        if let Form::Direct(factors) = &self.form { factors.is_single_precision() } else { self.plan.mixed }
    }

    pub(super) fn direct_report(&self) -> Option<DirectReport> {
        if let Form::Direct(factors) = &self.form { Some(factors.report()) } else { None }
    }

    pub(super) fn multigrid_report(&self) -> Option<AmgReport> {
        match &self.form {
            Form::Full(operators) => operators.multigrid.clone(),
            Form::Single { operators, .. } => operators.multigrid.clone(),
            Form::Direct(_) => None,
        }
    }

    /// Takes the matrix's new values, and returns whether it can. If not, or after an error, it is of no more use.
    pub(super) fn update(&mut self, matrix: &S) -> Result<bool> {
        self.is_stale = false;
        match &mut self.form {
            Form::Full(operators) => matrix.update(operators),
            Form::Single { operators, scale } => {
                let single;
                (single, *scale) = matrix.in_single_precision()?;
                single.update(operators)
            }
            Form::Direct(factors) => {
                matrix.whole().map_or(Ok(false), |matrix| factors.overwrite_factors(matrix).map(|()| true))
            }
        }
    }

    pub(super) fn spike_report(&self) -> Option<SpikeReport> {
        if let Form::Full(operators) = &self.form { operators.spike.clone() } else { None }
    }

    /// The format of the matrix in the iterations.
    pub(super) fn format(&self) -> Format {
        match &self.form {
            Form::Full(operators) => operators.format,
            Form::Single { operators, .. } => operators.format,
            Form::Direct(_) => Format::Csr,
        }
    }

    /// Solves for the first column and any number of those that follow it, and returns their reports, whatever their
    /// status. Iterations end at the first column that fails, which another plan may serve better.
    /// `stopping` has the index of the first column.
    pub(super) fn solve(
        &mut self,
        problem: &Problem<'_, T, S>,
        stopping: &mut Stopping<'_>,
        Limits { mut earlier, patience, pace }: Limits,
        mut columns: Columns<'_, T>,
    ) -> Result<Vec<Report>> {
        if let Form::Direct(factors) = &mut self.form {
            return factors.solve_each(&mut stopping.after(earlier), columns.b, columns.x);
        }
        let ((rows, width), reducer) = (problem.matrix.shape(), problem.matrix.reducer());
        let is_spike = self.plan.preconditioning == Preconditioning::Spike && self.plan.is_exact;
        let own_limit = Some(if is_spike { SPIKE_ITERATIONS } else { default_iteration_limit(rows.max(width)) });
        let mut reports = Vec::new();
        for index in 0..columns.count {
            let Columns { b, x, .. } = columns.one(index)?;
            let outcome = {
                let own = stopping.after(earlier);
                self.iterate(
                    problem,
                    Stopping { max_iterations: own.max_iterations.or(own_limit), patience, pace, ..own },
                    (b, x),
                )
            };
            let mut report = match outcome {
                Ok(report) | Err(Error::NotConverged { report }) => report,
                Err(other) => return Err(other),
            };
            if let Form::Full(operators) = &self.form {
                report.dependent_columns = report.dependent_columns.max(operators.dependent_columns);
            }
            // A column that converges at once never calls the callback.
            if report.status == Status::Converged && index + 1 < columns.count {
                let iterations = earlier + report.iterations;
                if in_any(reducer, stopping.has_cancelled || stopping.cancels_at(iterations, report.relative_residual))?
                {
                    report.status = Status::Cancelled;
                }
            }
            let has_failed = report.status != Status::Converged;
            reports.push(report);
            if has_failed {
                break;
            }
            (stopping.column, earlier) = (stopping.column + 1, 0);
        }
        Ok(reports)
    }

    fn iterate<'s>(
        &'s self,
        &Problem { matrix, null_space, units, .. }: &Problem<'s, T, S>,
        stopping: Stopping<'s>,
        (b, x): (View<'s, T>, ViewMut<'s, T>),
    ) -> Result<Report> {
        let method = self.plan.method;
        // Least squares need the units of the adjoint too, so they find their own.
        let units = if method.is(Method::LSQR) { KnownUnits::default() } else { units.clone() };
        match &self.form {
            Form::Full(operators) => {
                let solver = operators.solver(method);
                Solver { system: System { null_space, ..solver.system }, stopping, units, ..solver }.solve(b, x)
            }
            Form::Single { operators, scale } => {
                let mut solver = DefectCorrection::new(matrix, operators.solver(method));
                (solver.system.null_space, solver.stopping, solver.inner_scale) = (null_space, stopping, *scale);
                solver.units = units;
                solver.solve(b, x)
            }
            Form::Direct(_) => unreachable!("it doesn't iterate"),
        }
    }
}

fn direct_options(settings: &Settings) -> DirectOptions {
    match settings.precision {
        Precision::Auto => settings.direct.clone(),
        given => settings.direct.clone().single_precision(given == Precision::Mixed),
    }
}

fn request<'a, T: Scalar>(
    settings: &Settings,
    Plan { method, preconditioning, mixed, .. }: Plan,
    null_space: Option<&'a NullSpace<T>>,
    near_null_space: Option<View<'a, T>>,
) -> Request<'a, T> {
    let spike = if mixed { settings.spike.clone().single_precision(true) } else { settings.spike.clone() };
    let mut multigrid = AmgOptions::new();
    if let Some(space) = null_space {
        multigrid = multigrid.null_space(space);
    }
    if let Some(unknowns) = settings.block {
        multigrid = multigrid.block(unknowns);
    }
    if let Some(vectors) = near_null_space {
        multigrid = multigrid.near_null_space(vectors);
    }
    let (storage, direct) = (settings.storage, direct_options(settings));
    Request { method, preconditioning, null_space, deflation: settings.deflation, storage, multigrid, direct, spike }
}

/// A copy in single precision. The work is submitted.
fn rounded<T: Scalar>(gpu: &Gpu, values: View<'_, T>) -> Result<Array<T::Single>> {
    let mut rec = gpu.record();
    let mut copy = rec.unwritten(values.len())?;
    rec.change_precision(values, copy.view_mut())?;
    rec.submit().map(|_| copy)
}
