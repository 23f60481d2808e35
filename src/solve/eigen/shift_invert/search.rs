//! Gathering eigenpairs until inertia shows that none is missing.

use super::block_width;
use super::measure::Measure;
use super::pencil::Pencil;
use super::proof::{Census, Verdict};
use super::target::Target;
use crate::solve::eigen::accuracy::{Accuracy, Pair};
use crate::solve::eigen::choice::Tally;
use crate::solve::eigen::tall::{VectorList, most_columns};
use crate::solve::eigen::{EigenMethod, EigenSettings, Modes, Proof};
use crate::solve::krylov::default_iteration_limit;
use crate::solve::{Preconditioning, Report, Status};
use crate::{Array, Error, Recorder, Result, Scalar};

/// The rounds in a row that may find nothing with one shift, and the times in a row that it may move.
const MOST_FRUITLESS: usize = 3;
const MOST_MOVES: usize = 12;

/// The times that inertia may show more values.
const MOST_CENSUSES: usize = 16;

/// A pair whose true residual has passed.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) pair: Pair,
    pub(super) is_zero: bool,
    /// What the tolerance applies to.
    pub(super) error: f64,
    /// How far the eigenvalue may be from the value, and how far rounding in a factorisation may move it.
    pub(super) doubt: f64,
}

pub(super) struct Search<'a, 's, T: Scalar> {
    pub(super) rec: Recorder<'static>,
    pub(super) pencil: Pencil<'a, T>,
    pub(super) measure: Measure<'a, T>,
    pub(super) accuracy: Accuracy,
    pub(super) tolerance: f64,
    pub(super) target: Target,
    pub(super) shift: f64,
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) found: Vec<Found>,
    pub(super) vectors: VectorList<T>,
    /// Approximations that the next round starts from.
    pub(super) seeds: Option<Array<T>>,
    /// The restarts before a round gives way to a better shift.
    pub(super) patience: usize,
    /// The rounds in a row that found nothing.
    pub(super) fruitless: usize,
    pub(super) tally: &'a mut Tally<'s>,
    /// The latest error of the values that are being sought, and that after each iteration.
    pub(super) error: f64,
    history: Vec<f64>,
}

impl<'a, 's, T: Scalar> Search<'a, 's, T> {
    pub(super) fn new(mut pencil: Pencil<'a, T>, settings: &EigenSettings, tally: &'a mut Tally<'s>) -> Result<Self> {
        let (problem, count, tolerance) = (pencil.problem, settings.count, tally.stopping.tolerance::<T>()?);
        let (gpu, rows) = (problem.gpu(), problem.rows());
        let measure = Measure::new(problem, pencil.sign, settings.storage)?;
        let (target, shift) = Target::new(&mut pencil, settings.near)?;
        let width = block_width(count).min(most_columns::<T>(gpu, rows)).min(rows);
        Ok(Self {
            rec: gpu.record(),
            pencil,
            measure,
            accuracy: problem.survey.accuracy::<T>(tolerance),
            tolerance,
            target,
            shift,
            count,
            width,
            found: Vec::new(),
            vectors: VectorList::new(gpu, rows, count + 4),
            seeds: None,
            patience: 0,
            fruitless: 0,
            tally,
            error: 1.0,
            history: vec![1.0],
        })
    }

    pub(super) fn run(mut self) -> Result<Modes<T>> {
        self.gather(self.count, f64::INFINITY)?;
        for _ in 0..MOST_CENSUSES {
            let chosen = self.chosen();
            let (target, last, tolerance) = (self.target, self.found[chosen[self.count - 1]], self.tolerance);
            let census =
                Census { target, found: &self.found, last, shift: self.shift, tolerance, most_ties: 2 * self.width };
            match census.take(&mut self.pencil)? {
                Verdict::Complete(proof) => return self.modes(chosen, Some(proof)),
                Verdict::Unsure => return self.modes(chosen, None),
                Verdict::Missing { count, range, limit } => {
                    self.gather(count.min(self.count.max(2 * self.width)), limit)?;
                    if range.count >= self.count && self.found_under(limit) == range.count {
                        let chosen = self.chosen();
                        return self.modes(chosen, Some(range));
                    }
                }
            }
        }
        Err(self.failure(Status::Stagnated))
    }

    /// The places of the values to return, with the most wanted first.
    fn chosen(&self) -> Vec<usize> {
        let (mut order, rank) =
            (Vec::from_iter(0..self.found.len()), |index: usize| self.target.rank(self.found[index].pair.value));
        order.sort_by(|&one, &other| rank(one).total_cmp(&rank(other)));
        order.truncate(self.count);
        order
    }

    fn found_under(&self, limit: f64) -> usize {
        self.found.iter().filter(|found| self.target.rank(found.pair.value) < limit).count()
    }

    /// Finds `count` more values whose ranks are under `limit`.
    fn gather(&mut self, count: usize, limit: f64) -> Result<()> {
        let (goal, mut moves) = (self.found_under(limit) + count, 0);
        while let before = self.found_under(limit)
            && before < goal
        {
            let outlook = self.round(goal - before, limit)?;
            (self.fruitless, moves) =
                if self.found_under(limit) > before { (0, 0) } else { (self.fruitless + 1, moves) };
            if self.fruitless > 0 {
                self.target.check_enough(&mut self.pencil, self.count)?;
            }
            if moves < MOST_MOVES && self.move_shift(outlook, limit)? {
                (self.fruitless, moves) = (0, moves + 1);
            } else if self.fruitless == MOST_FRUITLESS {
                return Err(self.failure(Status::Stagnated));
            }
        }
        Ok(())
    }

    /// Notes that an iteration is about to start, unless the search must end.
    pub(super) fn count_iteration(&mut self) -> Result<()> {
        let (tally, rows) = (&mut *self.tally, self.pencil.survey.rows());
        if tally.iterations >= tally.stopping.max_iterations.unwrap_or(default_iteration_limit(rows)) {
            return Err(self.failure(Status::IterationLimit));
        } else if tally.stopping.cancels_at(tally.iterations, self.error) {
            return Err(self.failure(Status::Cancelled));
        }
        tally.iterations += 1;
        self.history.push(self.error);
        Ok(())
    }

    fn report(&self, status: Status) -> Report {
        Report::new(EigenMethod::ShiftInvert.name(), status, self.tally.iterations, self.error)
            .with_history(self.history.clone())
    }

    pub(super) fn failure(&self, status: Status) -> Error {
        Error::NotConverged { report: self.report(status) }
    }

    fn modes(mut self, mut chosen: Vec<usize>, proof: Option<Proof>) -> Result<Modes<T>> {
        let (rows, sign) = (self.pencil.survey.rows(), self.pencil.sign);
        chosen.sort_by(|&one, &other| self.found[one].pair.value.total_cmp(&self.found[other].pair.value));
        let mut vectors = self.rec.gpu().zeros(rows * self.count)?;
        for (place, &index) in chosen.iter().enumerate() {
            self.rec.copy(self.vectors.vector(index), vectors.slice_mut(place * rows..(place + 1) * rows)?)?;
        }
        self.rec.wait()?;
        let found = Vec::from_iter(chosen.iter().map(|&index| self.found[index]));
        self.error = found.iter().map(|found| found.error).fold(0.0, f64::max);
        let mirrored = |Proof { lower, upper, count, .. }| Proof {
            lower: -upper,
            upper: -lower,
            count,
            below: self.pencil.is_definite.then(|| rows - count),
        };
        Ok(Modes {
            values: found.iter().map(|found| sign * found.pair.value + 0.0).collect(),
            vectors,
            residuals: found.iter().map(|found| found.pair.residual).collect(),
            is_zero: found.iter().map(|found| found.is_zero).collect(),
            proof: if sign < 0.0 { proof.map(mirrored) } else { proof },
            method: EigenMethod::ShiftInvert,
            preconditioner: Preconditioning::Direct,
            factorisations: self.pencil.factorisations,
            format: self.measure.stiffness.format(),
            report: self.report(Status::Converged),
        })
    }
}
