//! From one distributed level to its smoother and its prolongation.
//!
//! No aggregate crosses from one rank to another, but the Jacobi step that smooths them does (Tuminaro and Tong, 2000).
//! So the coarse levels are as good at the borders as inside the blocks.

use crate::cluster::matrix::halo::place_in;
use crate::cluster::matrix::{Contents, Matrix, Partition};
use crate::solve::multigrid::{CoarsenedBlock, POOREST_COARSENING, Smoother};
use crate::{Array, Recorder, Result, Scalar, primitives};

/// Makes a level's smoother and its prolongation, which is `None` if the level hardly coarsens. It is collective.
pub(super) fn coarsen<T: Scalar>(matrix: &Matrix<T>) -> Result<(Smoother<T>, Option<Matrix<T>>)> {
    let (Contents { cluster, rows, block, halo, .. }, mut border_weights) = (&*matrix.contents, Vec::new());
    let made = CoarsenedBlock::new(&mut block.gpu().record(), block, |rec, weights| {
        border_weights = lower_weights(rec, matrix, weights)?;
        Ok(())
    })?;
    let aggregates = Partition::stacked(cluster, made.tentative.columns())?;
    if aggregates.total() == 0 || aggregates.total() as f64 > POOREST_COARSENING * rows.total() as f64 {
        return Ok((made.smoother, None));
    }
    let mut border = matrix.border_times(&made.tentative, aggregates.own().start, &[])?;
    for entry in &mut border {
        entry.value = entry.value * border_weights[place_in(&halo.rows, entry.row)] * T::from_parts(-made.damping, 0.0);
    }
    Ok((made.smoother, Some(Matrix::assemble(cluster, (rows.clone(), aggregates), made.prolongation, border)?)))
}

/// Adds the border's scaled magnitudes to the sums that the weights are the inverses of, so that the weighted matrix
/// still has no eigenvalue past 1. It returns the new weights of the rows that have a border.
fn lower_weights<T: Scalar>(rec: &mut Recorder<'_>, matrix: &Matrix<T>, weights: &mut Array<T>) -> Result<Vec<T>> {
    let Contents { cluster, block, border, halo, .. } = &*matrix.contents;
    let diagonal = block.own_diagonal(rec)?;
    let mut read = |values: &Array<T>, places: &Array<u32>| {
        let gathered = rec.gathered(values.view(), places.view())?;
        rec.wait_for(gathered.view())
    };
    let ghost_diagonal = halo.swap(cluster, &read(&diagonal, &halo.wanted_places)?)?;
    let (own_diagonal, mut lowered) = (read(&diagonal, &halo.row_places)?, read(weights, &halo.row_places)?);
    let size = |value: T| value.to_complex().norm();
    for ((row, weight), own) in border.chunk_by(|a, b| a.row == b.row).zip(&mut lowered).zip(own_diagonal) {
        let scaled = row.iter().map(|entry| {
            let other = size(ghost_diagonal[place_in(&halo.ghosts, entry.column)]);
            if other > 0.0 { size(entry.value) * size(own).sqrt() / other.sqrt() } else { 0.0 }
        });
        *weight = *weight * T::from_parts((1.0 + size(*weight) * scaled.sum::<f64>()).recip(), 0.0);
    }
    primitives::scatter(rec, &block.gpu().upload(&lowered)?, &halo.row_places, weights)?;
    Ok(lowered)
}
