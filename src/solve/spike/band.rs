//! The reordered and scaled entries of a sparse matrix, on the host.

use num_complex::Complex64;
use rayon::prelude::*;

use super::reordering::Reordering;
use crate::Scalar;
use crate::io::{Entry, Triplets};

pub(super) struct Band<T> {
    pub(super) size: usize,
    /// By row and column.
    pub(super) entries: Vec<Entry<T>>,
}

fn distance<T>(entry: &Entry<T>) -> usize {
    entry.row.abs_diff(entry.column) as usize
}

fn magnitude<T: Scalar>(entry: &Entry<T>) -> f64 {
    entry.value.to_complex().norm()
}

impl<T: Scalar> Band<T> {
    /// The matrix has no repeated entries.
    pub(super) fn new(matrix: &Triplets<T>, reordering: &Reordering) -> Self {
        let mut entries: Vec<_> = matrix.entries.par_iter().map(|entry| reordering.moved(entry)).collect();
        entries.par_sort_unstable_by_key(|entry| (entry.row, entry.column));
        Self { size: matrix.rows(), entries }
    }

    pub(super) fn places(&self) -> Vec<(u32, u32)> {
        self.entries.iter().map(|entry| (entry.row, entry.column)).collect()
    }

    pub(super) fn bandwidth(&self) -> usize {
        self.entries.iter().map(distance).max().unwrap_or(0)
    }

    pub(super) fn drop_beyond(&mut self, bandwidth: usize) {
        self.entries.retain(|entry| distance(entry) <= bandwidth);
    }

    /// The least bandwidth that leaves out at most this fraction of the sum of magnitudes.
    pub(super) fn bandwidth_without(&self, fraction: f64) -> usize {
        let mut weights = vec![0.0; self.bandwidth() + 1];
        self.entries.iter().for_each(|entry| weights[distance(entry)] += magnitude(entry));
        let mut allowance = fraction * weights.iter().sum::<f64>();
        for (distance, weight) in weights.iter().enumerate().rev() {
            allowance -= weight;
            if allowance < 0.0 {
                return distance;
            }
        }
        0
    }

    pub(super) fn dominance(&self) -> f64 {
        let of_row = |row: &[Entry<T>]| {
            let sum = |on_diagonal| {
                row.iter().filter(|entry| (distance(entry) == 0) == on_diagonal).map(magnitude).sum::<f64>()
            };
            if sum(true) == 0.0 { 0.0 } else { sum(true) / sum(false).abs() }
        };
        self.entries.chunk_by(|a, b| a.row == b.row).map(of_row).fold(f64::INFINITY, f64::min)
    }

    pub(super) fn times(&self, x: &[T]) -> Vec<Complex64> {
        let mut product = vec![Complex64::ZERO; self.size];
        for entry in &self.entries {
            product[entry.row as usize] += entry.value.to_complex() * x[entry.column as usize].to_complex();
        }
        product
    }
}
