//! Matrices of small dense blocks, and products that are wanted only on a given pattern.
//!
//! Their values are in the order of a [`Csr`]'s, so one array serves both views. Patterns are worked out once for each
//! block, and not for each entry.

use std::sync::Arc;

use super::csr::check_entries_fit;
use super::select::Taken;
use super::{Csr, Pattern};
use crate::gpu::{Kernel, Launch, Work, block_on};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

pub(super) static EXPAND: Kernel = Kernel::new("sparse/blocked/expand");
pub(super) static SAMPLE: Kernel = Kernel::new("sparse/blocked/sample").types(&[SCALARS]);
pub(super) static MULTIPLY: Kernel =
    Kernel::new("sparse/blocked/multiply").types(&[SCALARS]).choices(&[("patch", &["1", "3"])]);

/// The loop turns of one launch. Software arithmetic has loops of its own, which count against Mesa's budget too.
const MOST_STEPS: usize = 4096;

/// About the number of loop turns that finding a block in its row takes.
const SEARCH_STEPS: usize = 8;

/// The places of a matrix's blocks, and their shape.
#[derive(Clone)]
pub(crate) struct BlockPattern {
    /// A pattern with a row for each node, and an entry for each block.
    pub(crate) nodes: Arc<Pattern>,
    pub(crate) height: usize,
    pub(crate) width: usize,
}

/// A matrix of blocks.
pub(crate) type Blocked<'a, T> = (&'a BlockPattern, View<'a, T>);

impl BlockPattern {
    pub(crate) fn entries(&self) -> usize {
        self.nodes.entries().saturating_mul(self.height * self.width)
    }

    /// An array for its values, which nothing has written.
    pub(crate) fn values<T: Scalar>(&self, rec: &mut Recorder<'_>) -> Result<Array<T>> {
        check_entries_fit::<T>(rec.gpu(), self.entries())?;
        rec.unwritten(self.entries())
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        self.nodes.bind(launch, "c").param("height", self.height as u32).param("width", self.width as u32)
    }

    /// The pattern of all the entries.
    pub(crate) fn expanded(&self, rec: &mut Recorder<'_>) -> Result<Arc<Pattern>> {
        if self.height * self.width == 1 {
            return Ok(self.nodes.clone());
        }
        check_entries_fit::<i32>(rec.gpu(), self.entries())?;
        let (rows, entries) = (self.nodes.rows() * self.height, self.entries());
        let (mut offsets, mut columns) = (rec.unwritten(rows + 1)?, rec.unwritten(entries)?);
        let launch = self.bind(rec.launch(EXPAND.plain())).write("offsets", &mut offsets);
        launch.write("columns", &mut columns).invocations(entries.max(rows + 1))?;
        block_on(Pattern::measured(rec, self.nodes.width * self.width, offsets, columns))
    }

    /// The values that a matrix of the same size has in these blocks.
    pub(crate) fn sample<T: Scalar>(&self, rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<Array<T>> {
        let mut values = self.values(rec)?;
        let launch = matrix.pattern.bind(self.bind(rec.launch(SAMPLE.of::<T>())), "a");
        let launch = launch.read("a_values", matrix.values()).write("values", &mut values);
        launch.steps(SEARCH_STEPS).invocations(self.entries())?;
        Ok(values)
    }

    /// Records writing the entries of A B that lie in these blocks.
    pub(crate) fn multiply<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        (a, a_values): Blocked<'_, T>,
        (b, b_values): Blocked<'_, T>,
        mut product: ViewMut<'_, T>,
    ) -> Result<()> {
        let offsets = a.nodes.offsets.len();
        let mut a_pattern = rec.scratch::<u32>(offsets + a.nodes.entries())?;
        rec.copy(&a.nodes.offsets, a_pattern.slice_mut(..offsets)?)?;
        rec.copy(&a.nodes.columns, a_pattern.slice_mut(offsets..)?)?;

        let (patch, side) = if self.height * self.width == 1 { ("1", 1) } else { ("3", 3) };
        let patches = self.nodes.entries() * self.height.div_ceil(side) * self.width.div_ceil(side);
        let (longest, steps) = (a.nodes.profile.longest_row.max(1), SEARCH_STEPS + side * side * a.width);
        let positions = (MOST_STEPS.min(rec.gpu().most_steps::<T>()) / steps).clamp(1, longest);
        let arithmetic = Work::multiply_add::<T>(rec.gpu()) * positions * a.width * self.entries();
        for first in (0..longest).step_by(positions) {
            (b.nodes.bind(self.bind(rec.launch(MULTIPLY.of::<T>().with("patch", patch))), "b"))
                .param("inner", a.width as u32)
                .param("first_position", first as u32)
                .param("end_position", (first + positions) as u32)
                .read("a_pattern", &a_pattern)
                .read("a_values", a_values)
                .read("b_values", b_values)
                .write("values", product.view_mut())
                .steps(positions * steps)
                .work(arithmetic)
                .invocations(patches)?;
        }
        Ok(())
    }

    /// The whole of A B.
    pub(crate) fn product<T: Scalar>(
        rec: &mut Recorder<'_>,
        a: Blocked<'_, T>,
        b: Blocked<'_, T>,
    ) -> Result<(Self, Array<T>)> {
        let (left, right) = (Csr::<T>::ones(rec, &a.0.nodes)?, Csr::ones(rec, &b.0.nodes)?);
        rec.flush()?;
        let pattern = Self { nodes: left.multiply(&right)?.pattern, height: a.0.height, width: b.0.width };
        let mut values = pattern.values(rec)?;
        pattern.multiply(rec, a, b, values.view_mut())?;
        rec.flush()?;
        Ok((pattern, values))
    }

    pub(crate) fn transposed(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let Taken { offsets, columns, .. } = self.nodes.transpose(rec)?;
        let nodes = block_on(Pattern::measured(rec, self.nodes.rows(), offsets, columns))?;
        Ok(Self { nodes, height: self.width, width: self.height })
    }
}

impl<T: Scalar> Csr<T> {
    /// Records making the matrix with a 1 at each place of a pattern.
    pub(crate) fn ones(rec: &mut Recorder<'_>, pattern: &Arc<Pattern>) -> Result<Self> {
        Ok(Self { pattern: pattern.clone(), values: rec.filled(T::ONE, pattern.entries())? })
    }
}
