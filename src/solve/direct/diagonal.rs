//! Making sure that each pivot will be large enough, since rows are only exchanged within a block.
//!
//! LU moves large entries onto the diagonal before the matrix is ordered. A symmetric matrix is ordered first. Then each row
//! with a weak diagonal gets a partner: an earlier neighbour whose elimination fills that diagonal, or else a later one that it
//! waits for, and makes a 2 × 2 pivot with.

use rayon::prelude::*;

use super::host::{HostMatrix, size};
use crate::sparse::ordering::{Matching, inverse};
use crate::{Result, Scalar};

/// A diagonal entry under this fraction of its row's largest is weak.
const WEAK: f64 = 0.01;

/// A partner's entry is at least this fraction of the largest that is on offer.
const STRONG_LINK: f64 = 0.1;

const SCALING_SWEEPS: usize = 8;

/// Where each row moves to, and the exponent of two that scales each row and then each column.
pub(super) struct Arrangement {
    pub(super) moved: Option<Vec<u32>>,
    pub(super) exponents: Vec<i32>,
}

fn exponent_of(scale: f64) -> i32 {
    if scale.is_normal() { scale.log2().round() as i32 } else { 0 }
}

/// Arranges the rows for LU, by a matching. If each diagonal entry is near the largest of its row, the rows stay as they
/// are, unless the matching is `forced`.
pub(super) fn arrange_rows<T: Scalar>(matrix: &HostMatrix<T>, diagonal: &[f64], forced: bool) -> Result<Arrangement> {
    let leads =
        |row: usize| diagonal[row] > 0.0 && matrix.row(row).all(|(_, value)| size(value) <= 4.0 * diagonal[row]);
    if !forced && matrix.each_row().all(leads) {
        let mut exponents: Vec<_> = diagonal.par_iter().map(|&entry| -exponent_of(entry)).collect();
        exponents.resize(2 * matrix.rows(), 0);
        return Ok(Arrangement { moved: None, exponents });
    }
    let Matching { rows, row_scales, column_scales } = Matching::new(&matrix.to_triplets()?)?;
    let exponents = row_scales.par_iter().chain(&column_scales).map(|&scale| exponent_of(scale)).collect();
    Ok(Arrangement { moved: (!rows.is_sorted()).then(|| inverse(&rows)), exponents })
}

/// The scales of a symmetric matrix, and its rows whose diagonal is weak under them.
pub(super) struct Weakness {
    scales: Vec<f64>,
    weak: Vec<bool>,
}

impl Weakness {
    pub(super) fn of<T: Scalar>(matrix: &HostMatrix<T>, diagonal: &[f64]) -> Self {
        let largest = |scales: &[f64], row: usize| {
            scales[row] * matrix.row(row).map(|(column, value)| size(value) * scales[column]).fold(0.0, f64::max)
        };
        let over_root = |size: f64| if size > 0.0 { size.sqrt().recip() } else { 1.0 };
        let is_weak =
            |scales: &[f64], row: usize| diagonal[row] * scales[row] * scales[row] < WEAK * largest(scales, row);
        let mut scales: Vec<_> = diagonal.par_iter().map(|&entry| over_root(entry)).collect();
        if matrix.each_row().any(|row| is_weak(&scales, row)) {
            // Ruiz's iteration, from the units that the matrix came in.
            scales.fill(1.0);
            for _ in 0..SCALING_SWEEPS {
                scales = matrix.each_row().map(|row| scales[row] * over_root(largest(&scales, row))).collect();
            }
        }
        Self { weak: matrix.each_row().map(|row| is_weak(&scales, row)).collect(), scales }
    }

    pub(super) fn arrangement(&self) -> Arrangement {
        let exponents = self.scales.par_iter().chain(&self.scales).map(|&scale| exponent_of(scale)).collect();
        Arrangement { moved: None, exponents }
    }

    /// The sign for a pivot that is too small to have one. It is the sign of most strong diagonal entries, or the opposite if
    /// there are weak ones. A saddle point whose constraints are all perturbed that way can be factored stably in any order.
    pub(super) fn missing_sign<T: Scalar>(&self, matrix: &HostMatrix<T>) -> f64 {
        let sign = |row| matrix.get(row, row).map_or(0, |value| value.to_complex().re.signum() as i64);
        let is_negative = matrix.each_row().filter(|&row| !self.weak[row]).map(sign).sum::<i64>() < 0;
        if is_negative == self.weak.contains(&true) { 1.0 } else { -1.0 }
    }

    /// Delays the weak rows that need it. Returns whether each row makes a 2 × 2 pivot with the one before it.
    pub(super) fn delay<T: Scalar>(&self, matrix: &HostMatrix<T>, order: &mut [u32]) -> Vec<bool> {
        let mut is_second = vec![false; order.len()];
        if !self.weak.contains(&true) {
            return is_second;
        }
        let (places, mut is_taken) = (inverse(order), vec![false; order.len()]);
        // The rows will be sorted by these keys:
        // bits 0..2   0 for a row that stays, 1 for one that follows its partner, 2 for one that follows all its neighbours
        // bits 2..    the place in the order
        let mut keys = Vec::from_iter(places.iter().map(|&place| 4 * u64::from(place)));
        for row in order.iter().map(|&row| row as usize).filter(|&row| self.weak[row]) {
            if is_taken[row] {
                continue;
            }
            let neighbours = matrix.row(row).filter(|&(other, value)| other != row && value != T::ZERO);
            let links = neighbours.map(|(other, value)| (other, size(value) * self.scales[other]));
            let free = links.clone().filter(|&(other, _)| !is_taken[other]);
            let least = STRONG_LINK * free.clone().map(|(_, link)| link).fold(0.0, f64::max);
            let partner =
                free.filter(|&(_, link)| link >= least).map(|(other, _)| other).min_by_key(|&other| keys[other]);
            if let Some(partner) = partner {
                if keys[partner] > keys[row] {
                    (keys[row], is_second[row]) = (keys[partner] + 1, true);
                }
                is_taken[partner] = true;
            } else if matrix.row(row).all(|(column, value)| column != row || value == T::ZERO) {
                keys[row] = links.map(|(other, _)| keys[other] / 4 * 4 + 2).fold(keys[row], u64::max);
            }
            is_taken[row] = true;
        }
        order.par_sort_by_key(|&row| keys[row as usize]);
        is_second
    }
}
