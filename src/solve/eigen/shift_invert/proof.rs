//! Counting the eigenvalues in a range around those that were found.

use super::pencil::Pencil;
use super::search::Found;
use super::target::{Target, clearance};
use crate::solve::eigen::Proof;
use crate::solve::eigen::survey::Kind;
use crate::{Result, Scalar};

/// The range first reaches this fraction beyond the last value.
const OVERREACH: f64 = 1e-3;

/// An end of the range stays this many times a value's doubt away from it.
const DOUBTS: f64 = 8.0;

/// An end whose index is unsure moves this much further, so many times.
const STRIDE: f64 = 8.0;
const MOST_MOVES: usize = 6;

pub(super) enum Verdict {
    Complete(Proof),
    /// So many values of a range were not found. Their ranks are under `limit`.
    Missing {
        count: usize,
        range: Proof,
        limit: f64,
    },
    Unsure,
}

/// A count of the eigenvalues around those that were found, by the inertia of K − σ M.
pub(super) struct Census<'a> {
    pub(super) target: Target,
    pub(super) found: &'a [Found],
    /// The last of those that will be returned.
    pub(super) last: Found,
    pub(super) shift: f64,
    pub(super) tolerance: f64,
    /// The most values that are looked for only because they nearly tie with the last.
    pub(super) most_ties: usize,
}

impl Census<'_> {
    pub(super) fn take<T: Scalar>(&self, pencil: &mut Pencil<'_, T>) -> Result<Verdict> {
        let Found { pair, doubt, is_zero, .. } = self.last;
        let distances = self.found.iter().map(|found| (found.pair.value - self.shift).abs());
        let (reach, least) = (distances.fold(0.0, f64::max), clearance::<T>(pencil.survey.scales, pair.value));
        let margin = match self.target {
            Target::Lowest { .. } if !is_zero => OVERREACH * reach.min(pair.value.abs()),
            Target::Lowest { .. } => least,
            Target::Near(near) => (OVERREACH * reach.min((pair.value - near).abs())).max(least),
        };
        let outer = self.count(pencil, margin.max(2.0 * DOUBTS * doubt), f64::INFINITY)?;
        if matches!(outer, Verdict::Missing { count, .. } if count > self.most_ties) {
            // A value that hides beyond this range is as good as the one that takes its place.
            let widest =
                if is_zero { STRIDE * STRIDE * DOUBTS * doubt } else { self.tolerance.sqrt() * pair.value.abs() };
            let margin = (self.tolerance * pair.value.abs()).max(2.0 * DOUBTS * doubt).min(widest);
            match self.count(pencil, -margin, widest)? {
                Verdict::Unsure => {}
                inner => return Ok(inner),
            }
        }
        Ok(outer)
    }

    /// Counts in a range that ends about `margin` beyond the last value, or short of it if that is negative.
    fn count<T: Scalar>(&self, pencil: &mut Pencil<'_, T>, mut margin: f64, widest: f64) -> Result<Verdict> {
        let rank = |found: &Found| self.target.rank(found.pair.value);
        for _ in 0..=MOST_MOVES {
            let is_clear = |margin: f64| {
                self.found.iter().all(|found| (rank(found) - rank(&self.last) - margin).abs() >= DOUBTS * found.doubt)
            };
            while margin.is_normal() && !is_clear(margin) {
                margin *= 1.25;
            }
            if margin.abs() > widest {
                break;
            }
            let limit = rank(&self.last) + margin;
            let (lower, upper) = self.target.range(limit);
            let base = match self.target {
                Target::Lowest { base, .. } => Some(base),
                Target::Near(near) if lower >= upper => {
                    return Ok(Verdict::Complete(Proof { lower: near, upper: near, count: 0, below: None }));
                }
                Target::Near(_) => pencil.index(lower)?,
            };
            let inside = self.found.iter().filter(|found| rank(found) < limit).count() as isize;
            if let Some(base) = base
                && let Some(count) = pencil.index(upper)?.map(|index| index - base).filter(|&count| count >= inside)
            {
                let is_numbered = pencil.survey.kind != Kind::Buckling && (pencil.is_definite || base == 0);
                let range = Proof { lower, upper, count: count as usize, below: is_numbered.then_some(base as usize) };
                return Ok(match (count - inside) as usize {
                    0 => Verdict::Complete(range),
                    count => Verdict::Missing { count, range, limit },
                });
            }
            margin *= STRIDE;
        }
        Ok(Verdict::Unsure)
    }
}
