//! Powers of a square matrix, and the transitive closure of a graph.

use super::block::{Block, PACK_BITS};
use super::place::{Operation, Placement};
use super::{BitMatrix, Product, Semiring};
use crate::gpu::Kernel;
use crate::{Recorder, Result};

pub(super) static PATHS: Kernel = Kernel::new("bits/closure_paths");

impl BitMatrix {
    /// Records raising a square matrix to a power, by repeated squaring. The power 0 is the identity.
    pub fn power(&self, rec: &mut Recorder<'_>, semiring: Semiring, exponent: u64) -> Result<Self> {
        let size = self.side("a power")?;
        let Some(top_digit) = exponent.checked_ilog2() else { return Self::identity(rec, size) };
        let (mut power, mut next) = (self.copy(rec)?, Self::zeros(rec.gpu(), size, size)?);
        for digit in (0..top_digit).rev() {
            Product::new(semiring).multiply(rec, &power, &power, &mut next)?;
            if exponent >> digit & 1 == 1 {
                Product::new(semiring).multiply(rec, &next, self, &mut power)?;
            } else {
                std::mem::swap(&mut power, &mut next);
            }
        }
        Ok(power)
    }

    /// Records the transitive closure: entry `(i, j)` is one if a path of one or more edges leads from `i` to `j`.
    ///
    /// It takes at most the work of one Boolean product, however long the paths are.
    ///
    /// ```
    /// use lanework::bits::{BitMatrix, HostBitMatrix};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let chain = BitMatrix::new(&gpu, &HostBitMatrix::from_fn(3, 3, |from, to| to == from + 1)?)?;
    /// let mut rec = gpu.record();
    /// let reaches = chain.closure(&mut rec)?;
    /// rec.submit()?;
    /// assert_eq!(reaches.to_host()?.to_string(), "011\n001\n000\n");
    /// assert_eq!(reaches.first_diagonal_one()?, None);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn closure(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let size = self.side("a closure")?;
        let mut closure = self.copy(rec)?;
        // Each round lets paths pass through one more group of vertices.
        for first in (0..size).step_by(PACK_BITS) {
            let group = first..size.min(first + PACK_BITS);
            let mut paths = Block::scratch(rec, 1, size, group.len())?;
            rec.launch(PATHS.plain())
                .size("first_vertex", first)
                .size("vertices", group.len())
                .read_packs("panel", closure.source().columns(group.clone()))
                .write("paths", paths.packs_mut())
                .invocations(size)?;
            let mut onward = Block::scratch(rec, 1, group.len(), size)?;
            let rows = closure.source().rows(group).padded();
            Placement::new(Operation::Copy).block(rec, rows, onward.target().padded())?;
            Product::new(Semiring::Boolean).add_blocks(rec, paths.source(), onward.source(), closure.target())?;
        }
        Ok(closure)
    }

    /// Records the [closure](Self::closure) with the whole diagonal set, so that each vertex reaches itself.
    pub fn reflexive_closure(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let mut closure = self.closure(rec)?;
        Placement::new(Operation::Or).on_diagonal().ones(rec, closure.target())?;
        Ok(closure)
    }
}
