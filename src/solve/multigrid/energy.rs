//! Lowering the energy of a prolongation's columns, on a fixed pattern and with the near-null space still represented
//! exactly (Olson, Schroder and Tuminaro, 2011).

use std::sync::Arc;

use super::quotient::Quotient;
use super::roots::CoarseIndices;
use super::tentative::Vectors;
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::sparse::{BlockPattern, Blocked, Csr, Pattern};
use crate::{Array, Recorder, Result, Scalar, dense};

pub(super) static CONSTRAIN: Kernel = Kernel::new("solve/multigrid/constrain").types(&[SCALARS]);

/// The steps of CG. More make the columns so alike that the cycle gets worse.
const STEPS: usize = 4;

/// A pattern is widened while its average row has fewer entries, by up to so many strong steps.
const FEWEST_ENTRIES: usize = 6;
const MOST_WIDENINGS: usize = 2;

/// The most aggregates that reach a node.
const MOST_AGGREGATES: usize = 16;

/// For each node, the aggregates that are within a strong step of it.
///
/// With `unknowns`, the columns that an aggregate has, it reaches further if the rows would leave little to minimise.
pub(super) fn reach<T: Scalar>(
    rec: &mut Recorder<'_>,
    strong: &Arc<Pattern>,
    aggregates: &CoarseIndices,
    unknowns: Option<usize>,
) -> Result<Arc<Pattern>> {
    let graph = Csr::<T>::ones(rec, strong)?;
    let own = Csr::indicator(rec, &aggregates.indices, aggregates.count)?;
    // The entries count paths. A node's own aggregate must stay, so it gets more than any other can have.
    let mut step = |from: &Csr<T>| {
        let paths = graph.multiply(from)?;
        if paths.pattern.profile.longest_row <= MOST_AGGREGATES {
            return Ok(paths);
        }
        paths.add(T::ONE, T::from_parts(1e12, 0.0), &own)?.largest(rec, MOST_AGGREGATES, false)
    };
    let mut paths = step(&own)?;
    for _ in 0..MOST_WIDENINGS {
        if unknowns.is_some_and(|unknowns| paths.entries() * unknowns < FEWEST_ENTRIES * paths.rows()) {
            paths = step(&paths)?;
        }
    }
    Ok(paths.pattern)
}

/// The energy of the prolongations that have one pattern and give the same near-null space.
pub(super) struct Energy<'a, T: Scalar> {
    matrix: Blocked<'a, T>,
    /// The smoother's weights.
    weights: &'a Array<T>,
    blocks: &'a BlockPattern,
    entries: Arc<Pattern>,
    /// The coarse near-null space, cut to the columns that each node has, and orthonormalised there.
    constraints: Vec<Csr<T>>,
}

impl<'a, T: Scalar> Energy<'a, T> {
    pub(super) fn new(
        rec: &mut Recorder<'_>,
        matrix: Blocked<'a, T>,
        weights: &'a Array<T>,
        blocks: &'a BlockPattern,
        coarse_candidates: &Vectors<T>,
    ) -> Result<Self> {
        let of_nodes = BlockPattern { height: 1, ..blocks.clone() }.expanded(rec)?;
        let owners = of_nodes.entry_rows(rec)?;
        let groups = Csr::indicator(rec, &owners, of_nodes.rows())?;
        let constraints = coarse_candidates.orthonormalised(rec, &of_nodes.columns, &groups)?;
        let entries = if blocks.height == 1 { of_nodes } else { blocks.expanded(rec)? };
        Ok(Self { matrix, weights, blocks, entries, constraints })
    }

    fn zeros(&self, rec: &mut Recorder<'_>) -> Result<Csr<T>> {
        Ok(Csr { pattern: self.entries.clone(), values: rec.filled(T::ZERO, self.entries.entries())? })
    }

    /// Records writing A P on the pattern, less what would change the near-null space.
    fn gradient(&self, rec: &mut Recorder<'_>, values: &Array<T>, gradient: &mut Array<T>) -> Result<()> {
        let BlockPattern { nodes, height, width } = self.blocks;
        self.blocks.multiply(rec, self.matrix, (self.blocks, values.view()), gradient.view_mut())?;
        self.constraints.iter().try_for_each(|units| {
            rec.launch(CONSTRAIN.of::<T>())
                .param("height", *height as u32)
                .param("width", *width as u32)
                .read("node_offsets", &nodes.offsets)
                .read("units", units.values())
                .write("values", &mut *gradient)
                .steps(2 * self.entries.profile.longest_row)
                .invocations(self.entries.rows())
        })
    }

    /// The tentative prolongation after one Jacobi step, with the weights times `factor`.
    pub(super) fn smoothed(&self, rec: &mut Recorder<'_>, tentative: &Csr<T>, factor: f64) -> Result<Csr<T>> {
        let (mut values, mut step) = (self.blocks.sample(rec, tentative)?, self.zeros(rec)?);
        self.gradient(rec, &values, &mut step.values)?;
        step.scale_rows(rec, self.weights)?;
        dense::axpy(rec, T::from_parts(-factor, 0.0), &step.values, &mut values)?;
        rec.flush()?;
        Ok(step.holding(values))
    }

    /// The tentative prolongation after a few steps of CG.
    pub(super) fn minimised(&self, rec: &mut Recorder<'_>, tentative: &Csr<T>) -> Result<Csr<T>> {
        let mut values = self.blocks.sample(rec, tentative)?;
        let (mut gradient, mut image) = (self.blocks.values(rec)?, self.blocks.values(rec)?);
        let (mut direction, mut previous, mut quotient) = (self.zeros(rec)?, self.zeros(rec)?, Quotient::new(rec)?);
        self.gradient(rec, &values, &mut gradient)?;
        for step in 0..STEPS {
            rec.copy(&gradient, &mut direction.values)?;
            direction.scale_rows(rec, self.weights)?;
            if step > 0 {
                quotient.set(rec, &image, &direction.values, None)?;
                quotient.add(rec, -T::ONE, &previous.values, &mut direction.values)?;
            }
            self.gradient(rec, &direction.values, &mut image)?;
            quotient.set(rec, &direction.values, &gradient, Some(&image))?;
            quotient.add(rec, -T::ONE, &direction.values, &mut values)?;
            quotient.add(rec, -T::ONE, &image, &mut gradient)?;
            std::mem::swap(&mut direction, &mut previous);
        }
        rec.flush()?;
        Ok(direction.holding(values))
    }
}
