//! LOBPCG for an [`EigenProblem`]: its units, and the preconditioners that it tries in turn.

use super::choice::Tally;
use super::lobpcg::is_indefinite;
use super::survey::{Kind, indefinite_mass};
use super::tall::scale_each;
use super::{EigenMethod, EigenProblem, EigenSettings, Eigenvalues, Lobpcg, Modes, Which, upload_reals};
use crate::solve::Preconditioning;
use crate::sparse::{Csr, Matrix};
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// From this many rows on, multigrid repays its set-up.
const LARGE: usize = 10_000;

pub(super) struct Iterating<'a, T: Scalar> {
    problem: &'a EigenProblem<T>,
    settings: &'a EigenSettings,
    stiffness: Matrix<T>,
    units: Option<UnitMasses<T>>,
    /// The latest approximations, which the next run starts from.
    vectors: Array<T>,
}

/// The unknowns in the units that give M a diagonal of ones.
struct UnitMasses<T: Scalar> {
    mass: Csr<T>,
    /// √Mᵢᵢ, and its inverse.
    roots: Array<T>,
    inverse_roots: Array<T>,
}

/// A preconditioner of the given K, in those units. Multigrid needs K as it was given.
struct Rescaled<'a, T: Scalar> {
    inner: &'a dyn Operator<T>,
    roots: &'a Array<T>,
}

impl<T: Scalar> Operator<T> for Rescaled<'_, T> {
    fn rows(&self) -> usize {
        self.inner.rows()
    }

    fn columns(&self) -> usize {
        self.inner.columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        let mut scaled = rec.scratch(x.len())?;
        dense::multiply(rec, self.roots, x, &mut scaled)?;
        self.inner.apply(rec, scaled.view(), y.view_mut())?;
        dense::multiply_in_place(rec, self.roots, y)
    }
}

/// D A D, for a diagonal D.
pub(super) fn scaled<T: Scalar>(matrix: &Csr<T>, factors: &Array<T>) -> Result<Csr<T>> {
    let (mut copy, mut rec) = (matrix.with_values(matrix.values())?, matrix.gpu().record());
    copy.scale_rows(&mut rec, factors)?;
    copy.scale_columns(&mut rec, factors)?;
    rec.submit()?;
    Ok(copy)
}

impl<'a, T: Scalar> Iterating<'a, T> {
    /// The iterations that a preconditioner gets before the next is tried.
    pub(super) const TURN: usize = 300;

    pub(super) fn new(problem: &'a EigenProblem<T>, settings: &'a EigenSettings) -> Result<Self> {
        let (gpu, survey) = (problem.gpu(), &problem.survey);
        let vectors = gpu.zeros(problem.rows() * settings.count)?;
        if survey.kind == Kind::Standard {
            let stiffness = Matrix::new(&problem.stiffness, settings.storage)?;
            return Ok(Self { problem, settings, stiffness, units: None, vectors });
        }
        let roots = survey.masses.iter().map(|mass| mass.sqrt());
        let (inverse_roots, roots) = (upload_reals(gpu, roots.clone().map(f64::recip))?, upload_reals(gpu, roots)?);
        let mass = scaled(&problem.mass, &inverse_roots)?;
        if !survey.is_lumped && is_indefinite(&mass)? {
            return Err(indefinite_mass("some motion has a negative kinetic energy"));
        }
        let stiffness = Matrix::new(&scaled(&problem.stiffness, &inverse_roots)?, settings.storage)?;
        Ok(Self { problem, settings, stiffness, units: Some(UnitMasses { mass, roots, inverse_roots }), vectors })
    }

    /// The preconditioners to try. Factors come late, when the vectors are near the low end: from random ones they could lead
    /// to the eigenvalues nearest zero.
    fn choices(&self) -> Vec<Preconditioning> {
        let is_plain = self.settings.which == Which::Largest || !self.problem.survey.has_positive_diagonal;
        match self.settings.preconditioner {
            Some(given) => vec![given],
            None if is_plain => vec![Preconditioning::None],
            None => {
                let first = if self.problem.rows() < LARGE { Preconditioning::Jacobi } else { Preconditioning::Amg };
                vec![first, Preconditioning::Spike, Preconditioning::Jacobi]
            }
        }
    }

    /// Runs for at most `turn` iterations with the first preconditioner.
    pub(super) fn take_turn(&mut self, turn: usize, tally: &mut Tally<'_>) -> Result<Option<Modes<T>>> {
        self.try_for(self.choices()[0], turn, tally)
    }

    /// Runs with each preconditioner in turn, and with the last to the end.
    pub(super) fn finish(&mut self, tally: &mut Tally<'_>) -> Result<Modes<T>> {
        let choices = self.choices();
        let (&last, others) = choices.split_last().expect("there is a choice");
        for &choice in others {
            if let Some(modes) = self.try_for(choice, Self::TURN, tally)? {
                return Ok(modes);
            }
        }
        self.run(last, None, tally)
    }

    /// Runs with one preconditioner for at most `turn` iterations. It gives `None` for a failure that something else may mend.
    fn try_for(&mut self, choice: Preconditioning, turn: usize, tally: &mut Tally<'_>) -> Result<Option<Modes<T>>> {
        match self.run(choice, Some(turn), tally) {
            Err(Error::NotConverged { report }) if tally.may_go_on(&report) => Ok(None),
            Err(Error::Singular { .. } | Error::Limit { .. } | Error::OutOfMemory { .. } | Error::NonFinite { .. }) => {
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn run(&mut self, choice: Preconditioning, turn: Option<usize>, tally: &mut Tally<'_>) -> Result<Modes<T>> {
        let (Self { problem, settings, stiffness, units, vectors }, earlier) = (self, tally.iterations);
        let built = (choice != Preconditioning::None).then(|| choice.build(&problem.stiffness)).transpose()?;
        let rescaled =
            built.as_deref().zip(units.as_ref()).map(|(inner, units)| Rescaled { inner, roots: &units.roots });
        let limit = match (tally.stopping.max_iterations, turn) {
            (Some(most), Some(turn)) => Some(turn.min(most - earlier)),
            (Some(most), None) => Some(most - earlier),
            (None, turn) => turn,
        };
        let tolerance = tally.stopping.tolerance::<T>()?;
        let mut solver = Lobpcg::new(&*stiffness, settings.count, settings.which)
            .tolerance(tolerance)
            .on_progress(|progress| tally.stopping.tell(earlier + progress.iterations, progress.relative_residual));
        if let Some(operator) = rescaled.as_ref().map(|rescaled| rescaled as &dyn Operator<T>).or(built.as_deref()) {
            solver = solver.precondition(operator);
        }
        if let Some(units) = units.as_ref() {
            solver = solver.mass(&units.mass).accuracy(problem.survey.accuracy::<T>(tolerance));
        }
        if let Some(limit) = limit {
            solver = solver.max_iterations(limit);
        }
        let mut outcome = solver.solve(&mut *vectors);
        drop(solver);
        if let Ok(Eigenvalues { report, .. }) | Err(Error::NotConverged { report }) = &mut outcome {
            tally.iterations += report.iterations;
            report.iterations = tally.iterations;
        }
        let Eigenvalues { values, residuals, is_zero, report } = outcome?;

        let gpu = problem.gpu();
        let (mut vectors, mut rec) = (std::mem::replace(vectors, gpu.zeros(0)?), gpu.record());
        if let Some(units) = units {
            scale_each(&mut rec, &units.inverse_roots, &mut vectors)?;
        }
        rec.submit()?;
        Ok(Modes {
            values,
            vectors,
            residuals,
            is_zero,
            proof: None,
            method: EigenMethod::Lobpcg,
            preconditioner: choice,
            factorisations: 0,
            format: stiffness.format(),
            report,
        })
    }
}
