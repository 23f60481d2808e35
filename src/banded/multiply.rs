//! Products with a band, and the residuals that judge a solution.

use std::ops::Range;

use super::sections::{columns_at_once, halves, is_whole};
use super::state::size_with_key;
use super::tuning::TERMS;
use super::{Band, Orientation};
use crate::gpu::{Kernel, Sections};
use crate::operator::check_vectors;
use crate::scalar::SCALARS;
use crate::{Operator, Readback, Recorder, Result, Scalar, View, ViewMut};

pub(super) static MULTIPLY: Kernel = Kernel::new("banded/multiply").types(&[SCALARS]).tuning(&[&TERMS]);

/// What `shaders/banded/multiply.wgsl` makes.
pub(super) enum Job<'a, T> {
    Product(View<'a, T>),
    Residual(Solution<'a, T>),
    /// A right-hand side of random numbers, each scaled by the size of its row.
    Probe,
}

/// Right-hand sides and what is offered as their solutions.
#[derive(Clone, Copy)]
pub(super) struct Solution<'a, T> {
    pub(super) b: View<'a, T>,
    pub(super) x: View<'a, T>,
    pub(super) orientation: Orientation,
}

/// The largest sizes among the rows of one solution.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measure {
    /// Of the residual divided by the sum of the sizes of its row's entries.
    pub(super) scaled_residual: f64,
    pub(super) x: f64,
    pub(super) residual: f64,
    pub(super) b: f64,
}

impl Measure {
    const WORDS: usize = 4;

    /// One for each right-hand side.
    pub(super) fn wait<T: Scalar>(words: Readback<u32>) -> Result<Vec<Self>> {
        let measure = |keys: &[u32; Self::WORDS]| {
            let [scaled_residual, x, residual, b] = keys.map(size_with_key::<T>);
            Self { scaled_residual, x, residual, b }
        };
        Ok(words.wait()?.as_chunks().0.iter().map(measure).collect())
    }
}

impl<T: Scalar> Band<T> {
    pub(super) fn multiply(&self, rec: &mut Recorder<'_>, job: Job<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.launch(rec, job, Some(y), None)
    }

    /// Records measuring a solution, for [`Measure::wait`].
    pub(super) fn measure(&self, rec: &mut Recorder<'_>, solution: Solution<'_, T>) -> Result<Readback<u32>> {
        let mut words = rec.scratch(solution.b.len() / self.size().max(1) * Measure::WORDS)?;
        rec.fill(&mut words, 0)?;
        self.launch(rec, Job::Residual(solution), None, Some(words.view_mut()))?;
        rec.read(&words)
    }

    fn launch(
        &self,
        rec: &mut Recorder<'_>,
        job: Job<'_, T>,
        mut y: Option<ViewMut<'_, T>>,
        mut measures: Option<ViewMut<'_, u32>>,
    ) -> Result<()> {
        let (job, x, b, orientation) = match job {
            Job::Product(x) => (0u32, Some(x), None, Orientation::Plain),
            Job::Residual(Solution { b, x, orientation }) => (1, Some(x), Some(b), orientation),
            Job::Probe => (2, None, None, Orientation::Plain),
        };
        let (size, shape, height) = (self.size(), self.shape(), self.shape().height());
        let (before, after) = (shape.lower, shape.upper);
        let (before, after) = if orientation == Orientation::Plain { (before, after) } else { (after, before) };
        let near = |rows: &Range<usize>| rows.start.saturating_sub(before)..size.min(rows.end + after);
        let in_band = |rows: &Range<usize>| {
            let columns = if orientation == Orientation::Plain { near(rows) } else { rows.clone() };
            columns.start * height..columns.end * height
        };
        let all_sides = Sections::new(x.map_or(1, |x| x.len() / size.max(1))).of_some(x, size).of_some(b, size);
        for sides in all_sides.of_some(y.as_ref().map(ViewMut::view), size) {
            let in_vectors = |rows: &Range<usize>| sides.start * size + rows.start..(sides.end - 1) * size + rows.end;
            // Several right-hand sides share a segment, but a single one may not fit in one.
            let [first_b, first_y] = [b, y.as_ref().map(ViewMut::view)]
                .map(|vectors| vectors.map(|all| all.rows(&(sides.start..sides.start + 1), size)).transpose());
            let ranges = Sections::new(size).of_some(first_b?, 1).of_some(first_y?, 1);
            let least = columns_at_once::<T>(rec.gpu(), height);
            for rows in ranges.flat_map(|rows| halves(rows, least, &|rows| is_whole(self.values(), in_band(rows)))) {
                let words = sides.start * Measure::WORDS..sides.end * Measure::WORDS;
                rec.launch(MULTIPLY.of::<T>())
                    .steps(height)
                    .param("job", job)
                    .param("orientation", orientation as u32)
                    .param("rows", size as u32)
                    .param("columns", sides.len() as u32)
                    .param("lower", shape.lower as u32)
                    .param("upper", shape.upper as u32)
                    .param("first_row", rows.start as u32)
                    .param("end_row", rows.end as u32)
                    .param("x_origin", near(&rows).start as u32)
                    .param("band_origin", in_band(&rows).start as u32)
                    .read("band", self.values().slice(in_band(&rows))?)
                    .read_some("x", x.map(|x| x.slice(in_vectors(&near(&rows)))).transpose()?)
                    .read_some("b", b.map(|b| b.slice(in_vectors(&rows))).transpose()?)
                    .write_some("y", y.as_mut().map(|y| y.slice_mut(in_vectors(&rows))).transpose()?)
                    .write_some("measures", measures.as_mut().map(|all| all.slice_mut(words)).transpose()?)
                    .workgroups(rows.len().div_ceil(Kernel::WORKGROUP) * sides.len())?;
            }
        }
        Ok(())
    }
}

impl<T: Scalar> Operator<T> for Band<T> {
    fn rows(&self) -> usize {
        self.size()
    }

    fn columns(&self) -> usize {
        self.size()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.multiply(rec, Job::Product(x), y)
    }
}
