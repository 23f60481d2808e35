//! Pivoting after the rows have been scaled alike. Where they differ widely in size, plain pivoting picks its pivots by
//! their rows' units, and the small rows' equations are lost.

use std::ops::Range;

use super::pivoted::Pivoted;
use super::sections::{columns_at_once, halves, is_whole};
use super::{Band, Entries, Orientation, Solve};
use crate::gpu::{Kernel, Sections};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut, dense};

pub(super) static EQUILIBRATE: Kernel = Kernel::new("banded/equilibrate").types(&[SCALARS]);

/// Scaling gains little unless the largest row is this many times the smallest.
const LEAST_SPREAD: f64 = 64.0;

/// The pivoted factors of D A, where the diagonal D holds powers of two.
pub(super) struct Equilibrated<T> {
    scales: Array<T>,
    pivoted: Pivoted<T>,
}

impl<T: Scalar> Equilibrated<T> {
    /// Waits for the factors, and tells `watch` now and then how many columns are done. There are none if the rows are
    /// alike already.
    pub(super) fn new(band: &Band<T>, watch: &dyn Fn(usize) -> Result<()>) -> Result<Option<Self>> {
        let (gpu, shape, size, height) = (band.gpu(), band.shape(), band.size(), band.shape().height());
        let mut rec = gpu.record();
        let (mut values, mut scales) = (rec.copied(band.values())?, rec.unwritten::<T>(size)?);
        let in_band = |rows: &Range<usize>| {
            rows.start.saturating_sub(shape.lower) * height..size.min(rows.end + shape.upper) * height
        };
        let (least, is_whole) = (columns_at_once::<T>(gpu, height), |rows: &_| is_whole(values.view(), in_band(rows)));
        let parts = Vec::from_iter(Sections::new(size).of(&scales, 1).flat_map(|rows| halves(rows, least, &is_whole)));
        for rows in parts {
            rec.launch(EQUILIBRATE.of::<T>())
                .steps(2 * height)
                .param("rows", size as u32)
                .param("lower", shape.lower as u32)
                .param("upper", shape.upper as u32)
                .param("first_row", rows.start as u32)
                .param("band_origin", in_band(&rows).start as u32)
                .write("band", values.slice_mut(in_band(&rows))?)
                .write("scales", scales.slice_mut(rows.clone())?)
                .invocations(rows.len())?;
        }
        let sizes = rec.wait_for(scales.view())?.into_iter().map(|scale| scale.to_complex().re);
        let (least, most) =
            sizes.fold((f64::INFINITY, 0.0f64), |(least, most), size| (least.min(size), most.max(size)));
        if most < LEAST_SPREAD * least {
            return Ok(None);
        }
        let mut pivoted = Pivoted::for_shape(gpu, shape)?;
        pivoted.factor_watched(&Entries::Band(values.view()), watch)?;
        Ok(Some(Self { scales, pivoted }))
    }

    /// Records multiplying each of some vectors by D.
    fn scale(&self, rec: &mut Recorder<'_>, mut vectors: ViewMut<'_, T>) -> Result<()> {
        let size = self.scales.len();
        for start in (0..vectors.len()).step_by(size) {
            dense::multiply_in_place(rec, &self.scales, vectors.slice_mut(start..start + size)?)?;
        }
        Ok(())
    }
}

impl<T: Scalar> Solve<T> for Equilibrated<T> {
    fn solve(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        orientation: Orientation,
    ) -> Result<()> {
        if orientation != Orientation::Plain {
            self.pivoted.solve(rec, b, x.view_mut(), orientation)?;
            return self.scale(rec, x);
        }
        let mut scaled = rec.scratch(b.len())?;
        rec.copy(b, &mut scaled)?;
        self.scale(rec, scaled.view_mut())?;
        self.pivoted.solve(rec, scaled.view(), x, orientation)
    }
}
