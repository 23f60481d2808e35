//! The sum of two sparse matrices.

use std::sync::Arc;

use super::indices::NOWHERE;
use super::pattern::Pattern;
use super::{Csr, Value};
use crate::gpu::{Kernel, block_on};
use crate::{Array, Error, Recorder, Result, dense};

pub(super) static FLAG_NEW: Kernel = Kernel::new("sparse/edit/flag_new");
pub(super) static UNITE: Kernel = Kernel::new("sparse/edit/unite");

impl<T: Value> Csr<T> {
    /// The sum alpha A + beta B, where A is this matrix. It has an entry wherever either has one, and shares A's pattern
    /// if B adds no place.
    ///
    /// ```
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(2)?)?;
    /// let implicit_step = a.add(0.5, 1.0, &Csr::identity(&gpu, 4)?)?;
    /// assert_eq!(implicit_step.values().slice(..3)?.to_vec()?, [3.0, -0.5, -0.5]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn add(&self, alpha: T, beta: T, b: &Self) -> Result<Self> {
        let ((rows, columns), other) = ((self.rows(), self.columns()), (b.rows(), b.columns()));
        if (rows, columns) != other {
            return Err(Error::shape(format!(
                "a {} x {} matrix cannot be added to a {rows} x {columns} one",
                other.0, other.1
            )));
        }
        let mut rec = self.gpu().record();
        let mut sum;
        if Arc::ptr_eq(&self.pattern, &b.pattern) {
            sum = self.with_values(&self.values)?;
            dense::axpby(&mut rec, beta, &b.values, alpha, &mut sum.values)?;
        } else {
            let (pattern, [from_a, from_b]) = unite(&mut rec, &self.pattern, &b.pattern)?;
            sum = Self { pattern, values: rec.gathered(self.values(), from_a.view())? };
            let added = rec.gathered(b.values(), from_b.view())?;
            dense::axpby(&mut rec, beta, &added, alpha, &mut sum.values)?;
        }
        rec.submit()?;
        Ok(sum)
    }
}

/// The union of two patterns, and for each of its entries the entry of each pattern, or [`NOWHERE`].
fn unite(rec: &mut Recorder<'_>, a: &Arc<Pattern>, b: &Pattern) -> Result<(Arc<Pattern>, [Array<u32>; 2])> {
    let mut new_before = rec.unwritten(b.entries() + 1)?;
    b.bind(a.launch(rec, &FLAG_NEW), "b").write("flags", &mut new_before).invocations(b.entries())?;
    let entries = a.entries() + block_on(rec.lengths_to_offsets(&mut new_before))?;
    let mut columns = rec.unwritten::<u32>(entries)?;
    let mut sources = [rec.filled(NOWHERE, entries)?, rec.filled(NOWHERE, entries)?];
    for (sources, places_b) in sources.iter_mut().zip([false, true]) {
        let launch = b.bind(a.launch(rec, &UNITE), "b").flag("places_b", places_b).read("new_before", &new_before);
        let count = if places_b { b.entries() } else { a.entries() };
        launch.write("columns", &mut columns).write("sources", sources).invocations(count)?;
    }
    if entries == a.entries() {
        return Ok((a.clone(), sources));
    }
    let mut offsets = rec.gathered(new_before.view(), b.offsets.view())?;
    dense::axpy(rec, 1, &a.offsets, &mut offsets)?;
    Ok((block_on(Pattern::measured(rec, a.width, offsets, columns))?, sources))
}
