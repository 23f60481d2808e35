//! Moving a matrix's values into another pattern, again for each new set of values.

use std::sync::Arc;

use crate::sparse::{Csr, Pattern};
use crate::{Array, Recorder, Result, Scalar, dense};

pub(super) struct Rearrangement {
    pub(super) pattern: Arc<Pattern>,
    /// The entry of the matrix that each entry is, or `NOWHERE` for a zero. Without it, the entries stay as they are.
    sources: Option<Array<u32>>,
}

impl Rearrangement {
    /// Learns what `change` does to a matrix with this pattern. It may move, repeat and drop entries, and add zeros.
    ///
    /// `change` is given a matrix whose values number its entries from 1, so its result says where each entry came from.
    pub(super) fn new(pattern: &Arc<Pattern>, change: impl FnOnce(Csr<i32>) -> Result<Csr<i32>>) -> Result<Self> {
        let mut rec = pattern.gpu().record();
        let numbers = rec.sequence(1, pattern.entries())?;
        let values = rec.copied(numbers.view().cast())?;
        rec.flush()?;
        let Csr { pattern, values } = change(Csr { pattern: pattern.clone(), values })?;
        let mut sources = rec.filled(u32::MAX, values.len())?;
        dense::axpy(&mut rec, 1, values.view().cast::<u32>(), &mut sources)?;
        rec.submit()?;
        Ok(Self { pattern, sources: Some(sources) })
    }

    /// The rearrangement that leaves every entry in its place.
    pub(super) fn none(pattern: &Arc<Pattern>) -> Self {
        Self { pattern: pattern.clone(), sources: None }
    }

    pub(super) fn of<T: Scalar>(&self, rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<Csr<T>> {
        let values = match &self.sources {
            Some(sources) => rec.gathered(matrix.values(), sources.view())?,
            None => rec.copied(matrix.values())?,
        };
        rec.flush()?;
        Ok(Csr { pattern: self.pattern.clone(), values })
    }
}
