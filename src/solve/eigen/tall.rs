//! Tall matrices on the device, and their products with each other and with small ones.
//!
//! A block is an array of a few vectors, one after another. It fits a binding, unless one vector doesn't.

use crate::gpu::{Kernel, Tunable, Work};
use crate::scalar::SCALARS;
use crate::solve::small::Vector;
use crate::{Array, Gpu, Recorder, Result, Scalar, View, ViewMut, dense};

/// A workgroup of the Gram product holds eight times this many rows at a time, which fill 13 KiB of its memory.
static FETCHES: Tunable = Tunable::new("GRAM_FETCHES", 2, 2)
    .fitted(|count, element, target| if element.bytes > 8 || target.is_slow_to_compile(element) { 1 } else { count });

static GRAM: Kernel = Kernel::new("solve/eigen/gram").types(&[SCALARS]).tuning(&[&FETCHES]);
static COMBINE: Kernel = Kernel::new("solve/eigen/combine").types(&[SCALARS]);

pub(crate) static KERNELS: &[&Kernel] = &[&GRAM, &COMBINE];

/// The rows of a Gram product that one workgroup sums.
const CHUNK_ROWS: usize = 1024;

/// The most columns of a tall matrix in one launch.
const PANEL_COLUMNS: usize = 256;

/// The vectors that fit a binding, and at least one.
pub(super) fn most_columns<T: Scalar>(gpu: &Gpu, rows: usize) -> usize {
    (gpu.capabilities().binding_bytes as usize / size_of::<T>() / rows).max(1)
}

/// Records multiplying each vector of a block by `factors`, element by element.
pub(super) fn scale_each<T: Scalar>(rec: &mut Recorder<'_>, factors: &Array<T>, block: &mut Array<T>) -> Result<()> {
    for start in (0..block.len()).step_by(factors.len()) {
        dense::multiply_in_place(rec, factors, block.slice_mut(start..start + factors.len())?)?;
    }
    Ok(())
}

/// What a product does to its result.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Set,
    Add,
    Subtract,
}

impl Effect {
    /// For one of the products that make up a sum.
    fn of_term(index: usize) -> Self {
        if index == 0 { Self::Set } else { Self::Add }
    }
}

fn multiply<T: Scalar>(
    rec: &mut Recorder<'_>,
    rows: usize,
    (tall, factors): (View<'_, T>, View<'_, T>),
    (effect, result): (Effect, ViewMut<'_, T>),
) -> Result<()> {
    let (depth, tiles) = (tall.len() / rows, (result.len() / rows).div_ceil(16));
    let work = Work::multiply_add::<T>(rec.gpu()) * tall.len() * tiles * 16;
    rec.launch(COMBINE.of::<T>())
        .param("rows", rows as u32)
        .flag("keeps", effect != Effect::Set)
        .flag("subtracts", effect == Effect::Subtract)
        .read("tall", tall)
        .read("factors", factors)
        .write("result", result)
        .steps(depth + 16)
        .work(work)
        .workgroups(rows.div_ceil(Kernel::WORKGROUP) * tiles)
}

/// Records Lᴴ R, column by column.
pub(super) fn gram<T: Scalar>(
    rec: &mut Recorder<'_>,
    rows: usize,
    [left, right]: [View<'_, T>; 2],
    mut product: ViewMut<'_, T>,
) -> Result<()> {
    let (chunks, len) = (rows.div_ceil(CHUNK_ROWS), product.len());
    let tiles = (left.len() / rows).div_ceil(64) * (right.len() / rows).div_ceil(32);
    let work = Work::multiply_add::<T>(rec.gpu()) * rows * tiles * 64 * 32;
    let (mut shares, mut ones) = (rec.scratch::<T>(len * chunks)?, rec.scratch(chunks.min(PANEL_COLUMNS))?);
    rec.launch(GRAM.of::<T>())
        .param("rows", rows as u32)
        .param("chunk_rows", CHUNK_ROWS as u32)
        .read("left", left)
        .read("right", right)
        .write("shares", &mut shares)
        .steps(rows.min(CHUNK_ROWS) / 4)
        .work(work)
        .workgroups(tiles * chunks)?;
    rec.fill(&mut ones, T::ONE)?;
    for first in (0..chunks).step_by(PANEL_COLUMNS) {
        let count = PANEL_COLUMNS.min(chunks - first);
        let terms = (shares.slice(first * len..(first + count) * len)?, ones.slice(..count)?);
        multiply(rec, len, terms, (Effect::of_term(first), product.view_mut()))?;
    }
    Ok(())
}

/// Records a block whose vectors are combinations of the columns of some panels, with a list of factors for each.
pub(super) fn combine<T: Scalar>(
    rec: &mut Recorder<'_>,
    rows: usize,
    panels: &[View<'_, T>],
    factors: &[Vector],
) -> Result<Array<T>> {
    let (mut block, mut first) = (rec.unwritten(rows * factors.len())?, 0);
    for &panel in panels.iter().filter(|_| !factors.is_empty()) {
        let end = first + panel.len() / rows;
        let own = factors.iter().flat_map(|list| &list[first..end]).map(|factor| T::from_parts(factor.re, factor.im));
        let own = rec.gpu().upload(&Vec::from_iter(own))?;
        multiply(rec, rows, (panel, own.view()), (Effect::of_term(first), block.view_mut()))?;
        first = end;
    }
    Ok(block)
}

/// Records X = X − P Pᴴ `image`, for the columns P of some panels. `projections` gets each panel's Pᴴ `image`, one after another.
pub(super) fn remove<T: Scalar>(
    rec: &mut Recorder<'_>,
    rows: usize,
    panels: &[View<'_, T>],
    (x, image): (&mut Array<T>, &Array<T>),
    mut projections: ViewMut<'_, T>,
) -> Result<()> {
    let mut start = 0;
    for &panel in panels {
        let len = panel.len() / rows * (x.len() / rows);
        let mut own = projections.slice_mut(start..start + len)?;
        gram(rec, rows, [panel, image.view()], own.view_mut())?;
        multiply(rec, rows, (panel, own.view()), (Effect::Subtract, x.view_mut()))?;
        start += len;
    }
    Ok(())
}

/// A list of vectors that can grow, in panels that each fit a binding.
pub(super) struct VectorList<T> {
    rows: usize,
    per_panel: usize,
    panels: Vec<Array<T>>,
    count: usize,
}

impl<T: Scalar> VectorList<T> {
    /// An empty list, whose panels suit the number of vectors that is `expected`.
    pub(super) fn new(gpu: &Gpu, rows: usize, expected: usize) -> Self {
        let expected = expected.clamp(1, rows);
        let per_panel = expected.div_ceil(expected.div_ceil(most_columns::<T>(gpu, rows).min(PANEL_COLUMNS)));
        Self { rows, per_panel, panels: Vec::new(), count: 0 }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Records copying a block to the end.
    pub(super) fn push(&mut self, rec: &mut Recorder<'_>, mut block: View<'_, T>) -> Result<()> {
        while !block.is_empty() {
            let (panel, start) = (self.count / self.per_panel, self.count % self.per_panel * self.rows);
            if panel == self.panels.len() {
                self.panels.push(rec.unwritten(self.per_panel * self.rows)?);
            }
            let len = block.len().min(self.per_panel * self.rows - start);
            rec.copy(block.slice(..len)?, self.panels[panel].slice_mut(start..start + len)?)?;
            (block, self.count) = (block.slice(len..)?, self.count + len / self.rows);
        }
        Ok(())
    }

    /// The part of each panel that is in use.
    pub(super) fn panels(&self) -> Vec<View<'_, T>> {
        let used = |index: usize| self.per_panel.min(self.count - index * self.per_panel) * self.rows;
        self.panels.iter().enumerate().map(|(index, panel)| panel.view().within(0..used(index))).collect()
    }

    pub(super) fn vector(&self, index: usize) -> View<'_, T> {
        let start = index % self.per_panel * self.rows;
        self.panels[index / self.per_panel].view().within(start..start + self.rows)
    }
}
