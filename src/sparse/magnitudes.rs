//! Operations on the magnitudes of entries.

use super::Csr;
use crate::gpu::{Kernel, Launch};
use crate::primitives::{Max, Min, Sum, reduce, reduce_segments};
use crate::scalar::{REALS, SCALARS};
use crate::{Error, Recorder, Result, Scalar};

pub(super) static WEIGH: Kernel = Kernel::new("sparse/edit/weigh").types(&[SCALARS]);
pub(super) static LARGEST: Kernel = Kernel::new("sparse/edit/flag_largest").types(&[SCALARS]);
pub(super) static DISCS: Kernel = Kernel::new("sparse/edit/discs").types(&[REALS]);

/// The entries that `sparse/edit/flag_largest` compares one with: its reach on both sides of the diagonal.
const MOST_RIVALS: usize = 2048;

impl<T: Scalar> Csr<T> {
    /// The matrix without the entries off the diagonal whose magnitude is at most `threshold`.
    /// A threshold of 0 drops stored zeros. The diagonal and any NaNs stay.
    pub fn drop_small(&self, threshold: f64) -> Result<Self> {
        if threshold.is_nan() || threshold < 0.0 {
            return Err(Error::invalid(format!(
                "the threshold for dropping entries is {threshold}, but must be at least 0"
            )));
        }
        let mut rec = self.gpu().record();
        let mut flags = rec.scratch(self.entries())?;
        self.weigh(&mut rec, threshold).unused("magnitudes").write("flags", &mut flags).invocations(self.entries())?;
        self.keep(&mut rec, flags.view())
    }

    /// Waits for the least and the greatest real part in the Gershgorin discs of the rows of a square matrix.
    ///
    /// The real part of every eigenvalue lies between them, up to rounding. With no rows they are ∞ and −∞.
    pub fn gershgorin_bounds(&self) -> Result<(T::Real, T::Real)> {
        self.pattern.check_square("a Gershgorin bound")?;
        let (rows, rec) = (self.rows(), &mut self.gpu().record());
        let (mut magnitudes, mut radii) = (rec.scratch::<T::Real>(self.entries())?, rec.scratch(rows)?);
        self.weigh(rec, 0.0).write("magnitudes", &mut magnitudes).unused("flags").invocations(self.entries())?;
        reduce_segments(rec, &magnitudes, self.offsets(), &mut radii, Sum)?;

        let (mut diagonal, mut lows, mut highs) = (rec.scratch::<T>(rows)?, rec.scratch(rows)?, rec.scratch(rows)?);
        self.diagonal(rec, &mut diagonal)?;
        let launch = rec.launch(DISCS.of::<T::Real>()).param("parts", 1 + u32::from(T::COMPLEX));
        let launch = launch.read("diagonal", diagonal.view().cast::<T::Real>()).read("radii", &radii);
        launch.write("lows", &mut lows).write("highs", &mut highs).invocations(rows)?;
        let mut bounds = rec.scratch::<T::Real>(2)?;
        reduce(rec, &lows, bounds.slice_mut(..1)?, Min)?;
        reduce(rec, &highs, bounds.slice_mut(1..)?, Max)?;
        rec.wait_for(bounds.view()).map(|bounds| (bounds[0], bounds[1]))
    }

    /// The largest entries of each row, at most `count` of them. With `favours_diagonal`, that counts as the largest.
    /// Other zeros are dropped.
    pub(crate) fn largest(&self, rec: &mut Recorder<'_>, count: usize, favours_diagonal: bool) -> Result<Self> {
        let mut flags = rec.unwritten(self.entries())?;
        let launch = self.pattern.bind(rec.launch(LARGEST.of::<T>()), "a").read("values", &self.values);
        let launch = launch.param("count", count as u32).flag("favours_diagonal", favours_diagonal);
        let launch = launch.steps(self.pattern.profile.longest_row.min(MOST_RIVALS));
        launch.write("flags", &mut flags).invocations(self.entries())?;
        self.keep(rec, flags.view())
    }

    fn weigh<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>, threshold: f64) -> Launch<'a, 'e> {
        let launch = self.pattern.bind(rec.launch(WEIGH.of::<T>()), "a");
        launch.param("threshold", T::Real::from_parts(threshold, 0.0)).read("values", &self.values)
    }
}
