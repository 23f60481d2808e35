//! One call of the automatic solver, and what it leaves for the next.

use super::columns::Columns;
use super::plan::{self, Circumstances, Plan};
use super::prepared::Prepared;
use super::subject::Subject;
use super::{Details, Preconditioning};
use crate::gpu::block_on;
use crate::scalar::is_single;
use crate::solve::distributed::in_any;
use crate::solve::krylov::{Stopping, System};
use crate::solve::multigrid::Character;
use crate::solve::units::{KnownUnits, Units};
use crate::solve::{Analysis, Coarsening, Method, NullSpace, Precision, Report, Settings};
use crate::sparse::Format;
use crate::{Error, Result, Scalar, View};

/// What has been found out and built for one matrix, under the same settings and null space.
pub(in crate::solve) struct Kept<T: Scalar, S: Subject<T>> {
    /// The plans for the matrix's present values, once a solve has made them.
    plans: Vec<Plan>,
    /// How multigrid would coarsen those values, if it is among the plans.
    pub(super) coarsening: Coarsening,
    /// The plan that last worked.
    pub(super) favourite: Option<Plan>,
    /// The operators of the latest attempt.
    pub(super) prepared: Option<Prepared<T, S>>,
    pub(super) units: KnownUnits,
    /// The analysis of the present values, once the direct solver's price has been asked for.
    pub(super) analysis: Option<Analysis>,
}

/// What the caller gives a solve beside its matrix and vectors.
pub(in crate::solve) struct Job<'a, 'c, T: Scalar> {
    /// The tolerances and the iteration limit come from `stopping`, and not from here.
    pub(in crate::solve) settings: &'a Settings,
    pub(in crate::solve) null_space: Option<&'a NullSpace<T>>,
    pub(in crate::solve) near_null_space: Option<View<'a, T>>,
    pub(in crate::solve) stopping: &'a mut Stopping<'c>,
    /// The solve writes its account here, which starts empty.
    pub(in crate::solve) details: &'a mut Details,
}

/// One call's search for a plan that works. Its methods are also in `run`, `turn` and `stiff`.
pub(super) struct Search<'a, 'c, T: Scalar, S: Subject<T>> {
    pub(super) matrix: &'a S,
    pub(super) kept: &'a mut Kept<T, S>,
    pub(super) job: Job<'a, 'c, T>,
}

impl<T: Scalar, S: Subject<T>> Default for Kept<T, S> {
    fn default() -> Self {
        Self {
            plans: Vec::new(),
            coarsening: Coarsening::Auto,
            favourite: None,
            prepared: None,
            units: KnownUnits::default(),
            analysis: None,
        }
    }
}

impl<T: Scalar, S: Subject<T>> Kept<T, S> {
    /// Makes the next solve look at the matrix again, and update what it goes on using.
    pub(in crate::solve) fn note_new_values(&mut self) {
        (self.plans, self.units, self.analysis) = Default::default();
        if let Some(prepared) = &mut self.prepared {
            prepared.note_new_values();
        }
    }

    /// Solves for all the columns, and returns the report of the worst.
    pub(in crate::solve) fn solve(
        &mut self,
        matrix: &S,
        job: Job<'_, '_, T>,
        columns: Columns<'_, T>,
    ) -> Result<Report> {
        job.stopping.tolerance::<T>()?;
        job.settings.check()?;
        job.stopping.has_cancelled = false;
        let (count, mut search) = (columns.count, Search { matrix, kept: self, job });
        let outcome = match search.lighter()? {
            Some(lighter) => search.run_lightened(&lighter, columns),
            None => search.run_plans(columns),
        };
        let details = search.job.details;
        match outcome {
            Ok(()) => details.columns[details.worst().expect("there is a column")].report.clone().into_result(),
            Err(Error::Singular { message }) if count > 1 => {
                let column = details.columns.len();
                Err(Error::Singular { message: format!("for column {column} of b, counting from 0, {message}") })
            }
            Err(other) => Err(other),
        }
    }
}

impl<T: Scalar, S: Subject<T>> Search<'_, '_, T, S> {
    pub(super) fn is_least_squares(&self) -> bool {
        let (rows, columns) = self.matrix.shape();
        self.job.settings.fixed_method().map_or(rows != columns, |method| method.is(Method::LSQR))
    }

    /// Waits for the units of the matrix, the first time.
    pub(super) fn units(&mut self) -> Result<&Units> {
        let units = block_on(self.kept.units.of(self.matrix.gpu(), System::new(self.matrix), false))?;
        Ok(units.expect("the matrix is stored"))
    }

    pub(super) fn has_uneven_rows(&mut self) -> Result<bool> {
        Ok(self.units()?.rows.spread() > 8)
    }

    /// The plans in the order to try them, with the one that last worked first.
    pub(super) fn plans(&mut self) -> Result<Vec<Plan>> {
        if self.kept.plans.is_empty() {
            let plans = self.make_plans()?;
            let races_multigrid = !plans[0].is_direct()
                && plans.iter().any(|plan| plan.is_direct())
                && plans.iter().any(|plan| plan.preconditioning == Preconditioning::Amg);
            if let Some(matrix) = self.matrix.whole().filter(|_| races_multigrid) {
                let is_described = self.job.settings.block > Some(1) || self.job.near_null_space.is_some();
                self.kept.coarsening = Character::of(matrix)?.coarsening(is_described);
            }
            self.kept.plans = plans;
        }
        let Kept { plans, favourite, .. } = &mut *self.kept;
        plans.sort_by_key(|&plan| Some(plan) != *favourite);
        Ok(plans.clone())
    }

    fn make_plans(&mut self) -> Result<Vec<Plan>> {
        let (matrix, settings, is_least_squares) = (self.matrix, self.job.settings, self.is_least_squares());
        let (method, preconditioning) = (settings.fixed_method(), settings.fixed_preconditioner());
        let ((rows, columns), reducer) = (matrix.shape(), matrix.reducer());
        if is_least_squares && settings.precision == Precision::Mixed {
            return Err(Error::invalid("mixed precision cannot solve least-squares problems; use one precision"));
        }
        let circumstances = Circumstances {
            rows,
            columns,
            is_on_one_device: reducer.is_none(),
            has_format: settings.storage.format != Format::Auto,
            method,
            preconditioning,
        };
        let pairs = if is_least_squares {
            plan::for_least_squares(circumstances, self.has_uneven_rows()?)
        } else {
            if let Some(method) = method {
                method.check_square(rows, columns)?;
            }
            plan::for_square(circumstances, matrix.survey(self.units()?)?)
        };
        let mixed = settings.precision == Precision::Mixed && !is_single::<T>();
        let plan = |(method, preconditioning): (_, Preconditioning)| Plan {
            method,
            preconditioning,
            mixed,
            is_exact: preconditioning.is_factorisation() && reducer.is_none(),
        };
        let mut plans: Vec<_> = pairs.into_iter().map(plan).collect();
        let lacks_f64 = in_any(reducer, !matrix.gpu().capabilities().native_f64)?;
        let is_free = settings.precision == Precision::Auto && method.is_none() && preconditioning.is_none();
        if is_free && !is_least_squares && !is_single::<T>() && lacks_f64 && !plans[0].is_direct() {
            plans.insert(0, Plan { mixed: true, ..plans[0] });
        }
        Ok(plans)
    }
}
