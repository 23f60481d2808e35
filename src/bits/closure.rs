//! Powers of a square matrix, and the transitive closure of a graph.

use std::ops::Range;

use super::block::{Block, PACK_BITS, Source, Target};
use super::place::{Operation, Placement};
use super::product::strip_width;
use super::{BitMatrix, Product, Semiring};
use crate::gpu::Kernel;
use crate::{Array, Recorder, Result};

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
    /// A vertex reaches itself only if it is on a cycle. This is Warshall's method in blocks of 128 vertices, which
    /// takes about the work of one Boolean product, however long the paths are.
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
        self.side("a closure")?;
        let mut closure = self.copy(rec)?;
        let fitting = (8 * rec.gpu().capabilities().binding_bytes).isqrt() as usize;
        match strip_width(rec.gpu(), self.source(), false, fitting) {
            Some(width) => close(rec, closure.target(), width, paths_in_strip),
            None => close(rec, closure.target(), PACK_BITS, paths_in_panel),
        }?;
        Ok(closure)
    }

    /// Records the [closure](Self::closure) with the whole diagonal set, so that each vertex reaches itself.
    pub fn reflexive_closure(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let mut closure = self.closure(rec)?;
        Placement::new(Operation::Or).on_diagonal().ones(rec, closure.target())?;
        Ok(closure)
    }
}

/// Finds which of a group of vertices each vertex reaches by a path through them alone.
type Paths = fn(&mut Recorder<'_>, Source<'_>, Range<usize>) -> Result<Block<Array<u32>>>;

/// Each round lets paths pass through one more group of `width` vertices.
fn close(rec: &mut Recorder<'_>, mut graph: Target<'_>, width: usize, paths: Paths) -> Result<()> {
    let size = graph.area.rows;
    for first in (0..size).step_by(width) {
        let group = first..size.min(first + width);
        let paths = paths(rec, graph.source(), group.clone())?;
        let onward = Block::copy_of(rec, graph.source().rows(group))?;
        Product::new(Semiring::Boolean).add_blocks(rec, paths.source(), onward.source(), graph.target())?;
    }
    Ok(())
}

fn paths_in_panel(rec: &mut Recorder<'_>, graph: Source<'_>, group: Range<usize>) -> Result<Block<Array<u32>>> {
    let mut paths = Block::scratch(rec, 1, graph.area.rows, group.len())?;
    rec.launch(PATHS.plain())
        .size("first_vertex", group.start)
        .size("vertices", group.len())
        .read_packs("panel", graph.columns(group))
        .write("paths", paths.packs_mut())
        .steps(PACK_BITS)
        .invocations(graph.area.rows)?;
    Ok(paths)
}

/// For a wider group, as a large graph takes. Such a path is an edge into the group, and then perhaps a path within it,
/// which the closure of the group's own block gives.
fn paths_in_strip(rec: &mut Recorder<'_>, graph: Source<'_>, group: Range<usize>) -> Result<Block<Array<u32>>> {
    let edges = graph.columns(group.clone());
    let (mut within, mut paths) = (Block::copy_of(rec, edges.rows(group))?, Block::copy_of(rec, edges)?);
    close(rec, within.target(), PACK_BITS, paths_in_panel)?;
    Product::new(Semiring::Boolean).add_blocks(rec, edges, within.source(), paths.target())?;
    Ok(paths)
}
