//! One run of Lanczos, and keeping the pairs that it found.

use super::capacity;
use super::lanczos::{Lanczos, Ritz};
use super::orthonormal::orthonormalise;
use super::search::{Found, Search};
use super::target::Target;
use crate::scalar::epsilon;
use crate::solve::Status;
use crate::solve::eigen::accuracy::Pair;
use crate::solve::eigen::survey::Kind;
use crate::{Result, Scalar};

/// A pair's errors pass to those that are later kept orthogonal to it, so Lanczos aims this far under the tolerance.
const SAFETY: f64 = 32.0;

/// Up to this size, the projected problem is solved after every step.
const SMALL_BASIS: usize = 64;

/// The restarts in a row that may fail to halve the error.
const MOST_IDLE_RESTARTS: usize = 24;

/// Values this near the last are kept too if they have converged, since the proof will need them.
const TIE: f64 = 2e-3;

/// A group of tiny values is taken for rigid motions if the next value is this many times larger.
const RIGID_GAP: f64 = 1e3;

/// Values that rounding could account for are taken for zeros if the next value is this many times larger.
const ZERO_GAP: f64 = 100.0;

/// Negative load factors slow a search if they are this many times nearer to the shift than the one that is sought.
const SHADOW: f64 = 8.0;

/// What a round saw beyond the values that it found.
#[derive(Clone, Copy)]
pub(super) enum Outlook {
    Nothing,
    Next(f64),
    /// Values that converge slowly because they lie close together, for their distance. They start at about `edge`.
    Cluster {
        edge: f64,
        spread: f64,
    },
    /// Values that converge slowly because an unwanted one lies much nearer, at this distance below the shift.
    Shadowed(f64),
}

impl<T: Scalar> Search<'_, '_, T> {
    /// Looks for up to `count` more values, whose ranks are under `limit`.
    pub(super) fn round(&mut self, count: usize, limit: f64) -> Result<Outlook> {
        let (rows, width) = (self.pencil.survey.rows(), self.width);
        self.count_iteration()?;
        let mut seeds = self.measure.random(&mut self.rec, self.tally.iterations, width)?;
        if let Some(kept) = self.seeds.take() {
            self.rec.copy(&kept, seeds.slice_mut(..kept.len())?)?;
        }

        let mut lanczos =
            Lanczos::new(&mut self.rec, &mut self.pencil, self.shift, &self.vectors, seeds, capacity(count, width))?;
        let (mut next_look, mut restarts, mut idle, mut least_error) = (2 * count, 0, 0, f64::INFINITY);
        while !lanczos.is_closed() {
            self.count_iteration()?;
            lanczos.step(&mut self.rec, &mut self.pencil, &self.vectors)?;
            let is_due = lanczos.size() <= SMALL_BASIS || lanczos.size() >= next_look;
            if !(is_due || lanczos.is_full() || lanczos.is_closed()) {
                continue;
            }
            next_look = next_look.max(lanczos.size() + lanczos.size() / 6);
            let (pairs, largest) = lanczos.ritz_pairs(self.target, limit, count + count / 8 + 2 * width);
            // The rounding errors of a much larger θ spoil a pair, until a round leaves that one out.
            let is_in_reach = |pair: &&Ritz| {
                pair.theta.abs() >= epsilon::<T>().cbrt() * largest && self.target.rank(pair.value) < limit
            };
            let sought = pairs.iter().take(count).take_while(is_in_reach).count().max(1);
            let is_tied = |pair: &&Ritz| (pair.theta / pairs[sought - 1].theta - 1.0).abs() < TIE;
            let ties = pairs[sought..].iter().take(width).take_while(is_tied).count();
            let errors = self.errors(&pairs[..sought + ties]);
            let converged = errors.iter().take_while(|&&error| error <= 1.0).count();
            let worst = errors[..sought].iter().copied().fold(0.0, f64::max);
            self.error = pairs[..sought].iter().map(|pair| pair.residual.min(1.0)).fold(0.0, f64::max);

            let is_slow = lanczos.is_full() && restarts >= self.patience && converged < sought;
            let hindrance = if is_slow {
                self.cluster(&pairs[converged..], sought - converged)
                    .or_else(|| self.shadow(&pairs[converged], largest))
            } else {
                None
            };
            if converged >= sought || hindrance.is_some() {
                let kept = self.keep(&lanczos, &pairs, converged)?;
                let rest = &pairs[kept..pairs.len().min(kept + width / 2)];
                if kept < count && rest.first().is_some_and(|pair| pair.theta.abs() > epsilon::<T>().sqrt() * largest) {
                    self.seeds = Some(lanczos.vectors(&mut self.rec, rows, rest)?);
                }
                let next = rest.first().map(|pair| pair.value).filter(|&value| self.target.rank(value).is_finite());
                return Ok(hindrance.or(next.map(Outlook::Next)).unwrap_or(Outlook::Nothing));
            }
            if lanczos.is_full() {
                (idle, least_error) = if worst < least_error / 2.0 { (0, worst) } else { (idle + 1, least_error) };
                if restarts == 2 {
                    self.target.check_enough(&mut self.pencil, self.count)?;
                } else if idle == MOST_IDLE_RESTARTS {
                    return Err(self.failure(Status::Stagnated));
                }
                lanczos.restart(&mut self.rec, rows, &pairs, width)?;
                (restarts, next_look) = (restarts + 1, pairs.len() + pairs.len() / 3);
            }
        }
        Ok(Outlook::Nothing)
    }

    /// Each pair's predicted residual, over what it should be.
    fn errors(&self, pairs: &[Ritz]) -> Vec<f64> {
        let unit = self.accuracy.unit(Pair { value: 0.0, residual: 0.0, terms: 0.0 });
        let (strictness, mut size) = (1e-3f64.powi(self.fruitless as i32), f64::INFINITY);
        let error = |pair: &Ritz| {
            // A smaller value that comes later inherits this one's residual.
            size = size.min(pair.value.abs());
            let aim = (self.tolerance / SAFETY * size).max(unit) / (pair.value - self.shift).abs();
            pair.residual / (strictness * aim).min(1.0 / SAFETY).max(epsilon::<T>())
        };
        let mut errors = Vec::from_iter(pairs.iter().rev().map(error));
        errors.reverse();
        errors
    }

    /// The cluster that the first `sought` of some unconverged pairs lie in, if a shift nearer to it would pay.
    fn cluster(&self, pairs: &[Ritz], sought: usize) -> Option<Outlook> {
        let side = pairs[0].theta.signum();
        let distance = |pair: &Ritz| (pair.value - self.shift).abs();
        let nearest = distance(&pairs[0]) / (1.0 + pairs[0].residual);
        let same_side = pairs.iter().filter(|pair| pair.theta.signum() == side);
        let furthest = same_side.take(sought.min(self.width) + 2).map(distance).fold(nearest, f64::max);
        let is_wanted = self.target.rank(pairs[0].value).is_finite();
        let spread = (furthest - nearest).max(nearest / 1024.0);
        (is_wanted && spread < nearest / 4.0).then_some(Outlook::Cluster { edge: self.shift + side * nearest, spread })
    }

    /// Parts in tension give negative load factors. `largest` is the |θ| of the value that is nearest to the shift.
    fn shadow(&self, sought: &Ritz, largest: f64) -> Option<Outlook> {
        let has_floor = self.pencil.survey.kind == Kind::Buckling && matches!(self.target, Target::Lowest { .. });
        let distance = (sought.value - self.shift).abs() * sought.theta.abs() / largest;
        (has_floor && largest > SHADOW * sought.theta && distance.is_normal()).then_some(Outlook::Shadowed(distance))
    }

    /// Keeps the first `converged` pairs, up to one whose true residual fails. Returns how many that is.
    fn keep(&mut self, lanczos: &Lanczos<T>, pairs: &[Ritz], converged: usize) -> Result<usize> {
        let (rows, mut kept) = (self.pencil.survey.rows(), 0);
        let usable = pairs[..converged].iter().take_while(|pair| self.target.rank(pair.value).is_finite()).count();
        for some in pairs[..usable].chunks(self.width) {
            let purified = lanczos.purified(&mut self.rec, &mut self.pencil, some)?;
            let block = orthonormalise(&mut self.rec, self.pencil.metric(), &self.vectors.panels(), purified)?.block;
            if block.is_empty() {
                break;
            }
            let before = self.found.len();
            for pair in self.measure.pairs(&mut self.rec, &block)? {
                let is_zero = self.accuracy.is_zero(pair) && self.stands_apart(pair, pairs);
                let mut error = self.accuracy.error_as(pair, is_zero);
                let is_rigid = error > self.tolerance && self.is_rigid(pair, pairs);
                if is_rigid {
                    error = self.accuracy.error(Pair { value: 0.0, ..pair });
                } else if error > self.tolerance && self.fruitless > 0 {
                    // Neither a stricter round nor another shift has helped. It has the rounding errors of a smaller value.
                    error = error.min(self.accuracy.error_at_floor(pair));
                }
                if error.is_nan() || error > self.tolerance {
                    (self.error, self.tally.is_at_floor) = (error, pair.residual <= self.accuracy.floor(pair));
                    break;
                }
                let doubt = pair.residual.max(self.accuracy.unit(pair));
                self.found.push(Found { pair, is_zero: is_zero || is_rigid, error, doubt });
            }
            let passed = self.found.len() - before;
            self.vectors.push(&mut self.rec, block.slice(..passed * rows)?)?;
            kept += passed;
            if passed < some.len() {
                break;
            }
        }
        Ok(kept)
    }

    /// Whether a value is one of a tiny group that stands far apart from the `others`. In a matrix that was printed with a dozen
    /// digits, those of rigid motions are too large to be rounding errors, and too small for a residual to be small beside them.
    fn is_rigid(&self, pair: Pair, others: &[Ritz]) -> bool {
        self.has_gap(pair, others, self.accuracy.unit(pair) / epsilon::<T>().cbrt(), RIGID_GAP)
    }

    /// Whether a value that rounding could account for lies far below those that it could not. If the spectrum rises evenly
    /// from it, as that of a finely divided beam does, it is a mode that cannot be resolved.
    fn stands_apart(&self, pair: Pair, others: &[Ritz]) -> bool {
        let floor = self.accuracy.floor(pair);
        self.sizes(others).iter().all(|&size| size < floor) || self.has_gap(pair, others, floor, ZERO_GAP)
    }

    /// Whether the values leap by `factor` somewhere between this one and `end`.
    fn has_gap(&self, pair: Pair, others: &[Ritz], end: f64, factor: f64) -> bool {
        let mut sizes = self.sizes(others);
        sizes.push(pair.value.abs());
        sizes.sort_by(f64::total_cmp);
        let tiny = pair.value.abs() / 2.0..end;
        sizes.windows(2).any(|sizes| tiny.contains(&sizes[0]) && sizes[1] >= factor * sizes[0])
    }

    fn sizes(&self, others: &[Ritz]) -> Vec<f64> {
        let values = self.found.iter().map(|found| found.pair.value).chain(others.iter().map(|other| other.value));
        values.map(f64::abs).collect()
    }
}
