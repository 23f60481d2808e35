//! Moving large entries onto the diagonal, and scaling the others below them.

use super::assignment::{Assignment, Costs, structurally_singular};
use super::check_shape;
use crate::io::Triplets;
use crate::scalar::is_single;
use crate::{Result, Scalar};

/// The order of rows that makes the product of the diagonal's magnitudes greatest, with scales for rows and columns.
///
/// After scaling, the matched entries have magnitude 1 and no other is larger. Where that would take scales past the
/// fourth root of the type's range, beyond those that level the rows, they only bring the largest entry of each row and column to 1.
///
/// It takes one pass if the largest entries already lie in different rows and columns, and otherwise searches for shortest
/// augmenting paths.
///
/// ```
/// use lanework::{io::Triplets, sparse::ordering::Matching};
///
/// // [[1, 5], [2, 0]]
/// let a = Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 0], &[1.0, 5.0, 2.0])?;
/// let matching = Matching::new(&a)?;
/// assert_eq!(matching.rows, [1, 0]);
/// assert!((matching.row_scales[0] * 5.0 * matching.column_scales[1] - 1.0).abs() < 1e-15);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matching {
    /// The row that is matched to each column.
    pub rows: Vec<u32>,
    /// The factor of each row, by its old index.
    pub row_scales: Vec<f64>,
    /// The factor of each column.
    pub column_scales: Vec<f64>,
}

impl Matching {
    /// Matches the nonzero entries of a square matrix. If no order of its rows fills the diagonal, that is
    /// [`Error::Singular`](crate::Error::Singular), which names a row or a column.
    pub fn new<T: Scalar>(matrix: &Triplets<T>) -> Result<Self> {
        check_shape(matrix)?;
        let sorted = matrix.checked_and_sorted()?;
        let mut costs = Costs { starts: vec![0; matrix.rows() + 1], entries: Vec::with_capacity(sorted.entries()) };
        for (row, column, value) in sorted.iter().filter(|&(.., value)| value != T::ZERO) {
            costs.entries.push((column as u32, -value.to_complex().norm().log2()));
            costs.starts[row + 1] = costs.entries.len();
        }
        Self::from_logarithms(costs, if is_single::<T>() { 127.0 } else { 1023.0 })
    }

    /// `costs` holds −log₂ of each magnitude, and the start of the row after an empty one is 0.
    fn from_logarithms(mut costs: Costs, largest_exponent: f64) -> Result<Self> {
        if let Some(row) = costs.starts[1..].iter().position(|&end| end == 0) {
            return Err(structurally_singular(format!("row {row} (counting from 0) has no nonzero entry")));
        }
        // The exponents that bring each row's largest entry to 1.
        let mut levels = Vec::with_capacity(costs.starts.len());
        for ends in costs.starts.windows(2) {
            let row = &mut costs.entries[ends[0]..ends[1]];
            let least = row.iter().map(|entry| entry.1).fold(f64::MAX, f64::min);
            row.iter_mut().for_each(|entry| entry.1 -= least);
            levels.push(least);
        }
        let Assignment { mut row_duals, columns, .. } = Assignment::solve(&costs)?;
        let mut column_duals: Vec<_> = columns.iter().map(|column| column.dual).collect();
        // Duals add up along a chain of entries, as in a long bidiagonal matrix.
        if row_duals.iter().any(|&dual| dual > largest_exponent / 4.0) {
            row_duals.fill(0.0);
            column_duals.fill(f64::MAX);
            costs.entries.iter().for_each(|&(j, cost)| column_duals[j as usize] = column_duals[j as usize].min(cost));
        }
        let scale = |exponent: f64| exponent.clamp(1.0 - largest_exponent, largest_exponent).exp2();
        Ok(Self {
            rows: columns.iter().map(|column| column.row).collect(),
            row_scales: row_duals.iter().zip(levels).map(|(dual, level)| scale(dual + level)).collect(),
            column_scales: column_duals.into_iter().map(scale).collect(),
        })
    }
}
