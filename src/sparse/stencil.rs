//! Model problems.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::check_limit;
use crate::io::{Entry, Triplets};
use crate::{Result, Scalar};

/// A Laplacian on a square or cubic grid with zero boundary values. It is symmetric positive definite.
///
/// Each neighbour has −1, and the diagonal has the number of neighbours of an inner point.
///
/// ```
/// let a = lanework::sparse::Stencil::Poisson2d.triplets::<f64>(3)?;
/// assert_eq!((a.rows(), a.entries()), (9, 33));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stencil {
    /// Five points in two dimensions.
    Poisson2d,
    /// Seven points in three dimensions.
    Poisson3d,
    /// All 27 points of a 3 × 3 × 3 box.
    Box27,
}

impl Stencil {
    /// The number of entries on a grid with `side` points along each axis, saturating at `u64::MAX`.
    pub fn entries(self, side: usize) -> u64 {
        let extents = self.extents(side);
        let points_with = |step: &[isize; 3]| {
            (0..3).fold(1u64, |count, axis| {
                count.saturating_mul(extents[axis].saturating_sub(step[axis].unsigned_abs()) as u64)
            })
        };
        self.steps().iter().map(points_with).fold(0, u64::saturating_add)
    }

    /// The matrix on a grid with `side` points along each axis, with its entries in order.
    pub fn triplets<T: Scalar>(self, side: usize) -> Result<Triplets<T>> {
        check_limit(
            format_args!("entries of a stencil with side {side}"),
            self.entries(side),
            Triplets::<T>::LARGEST as u64,
        )?;
        self.triplets_of_rows(side, 0..self.extents(side).iter().product())
    }

    /// Some rows of that matrix, counted from the first of them, with all its columns.
    pub fn triplets_of_rows<T: Scalar>(self, side: usize, rows: Range<usize>) -> Result<Triplets<T>> {
        let ([depth, height, width], steps) = (self.extents(side), self.steps());
        let points = (depth as u64).saturating_mul(height as u64).saturating_mul(width as u64);
        check_limit("columns of a matrix", points, Triplets::<T>::LARGEST as u64)?;
        let mut matrix = Triplets::new(rows.len(), points as usize)?;
        crate::io::check_rows(&rows, matrix.columns())?;
        let count = self.entries(side).min(rows.len() as u64 * steps.len() as u64);
        crate::io::reserve(&mut matrix.entries, count.try_into().unwrap_or(usize::MAX))?;
        let row_entries = |row: usize| {
            let (z, y, x) = (row / (height * width), row / width % height, row % width);
            let diagonal = (steps.len() - 1) as f64;
            steps.iter().filter_map(move |&[dz, dy, dx]| {
                let moved = |at: usize, by: isize, extent: usize| at.checked_add_signed(by).filter(|&to| to < extent);
                let column = (moved(z, dz, depth)? * height + moved(y, dy, height)?) * width + moved(x, dx, width)?;
                let value = T::from_parts(if column == row { diagonal } else { -1.0 }, 0.0);
                Some(Entry { row: (row - rows.start) as u32, column: column as u32, value })
            })
        };
        // Rows are made a block at a time, so that the pieces which rayon joins stay small.
        for first in rows.clone().step_by(1 << 16) {
            let block = first..rows.end.min(first.saturating_add(1 << 16));
            matrix.entries.par_extend(block.into_par_iter().flat_map_iter(row_entries));
        }
        Ok(matrix)
    }

    fn extents(self, side: usize) -> [usize; 3] {
        [if self == Self::Poisson2d { 1 } else { side }, side, side]
    }

    /// The moves along z, y and x to each point of the stencil, in the order of their columns.
    fn steps(self) -> Vec<[isize; 3]> {
        let in_stencil = |&[z, y, x]: &[isize; 3]| match self {
            Self::Poisson2d => z == 0 && y.abs() + x.abs() <= 1,
            Self::Poisson3d => z.abs() + y.abs() + x.abs() <= 1,
            Self::Box27 => true,
        };
        (0..27).map(|index| [index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1]).filter(in_stencil).collect()
    }
}
