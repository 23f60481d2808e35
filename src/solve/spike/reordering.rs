//! Where a sparse matrix's rows and columns go, and what they are scaled by.

use crate::io::{Entry, Triplets};
use crate::sparse::ordering::{Graph, Matching, inverse};
use crate::{Result, Scalar};

pub(super) struct Reordering {
    /// The old row at each new place.
    pub(super) rows: Vec<u32>,
    /// The rest are by old index.
    row_places: Vec<u32>,
    pub(super) column_places: Vec<u32>,
    pub(super) row_scales: Vec<f64>,
    pub(super) column_scales: Vec<f64>,
}

impl Reordering {
    pub(super) fn none(size: usize) -> Self {
        let (order, ones) = (|| (0..size as u32).collect(), || vec![1.0; size]);
        Self { rows: order(), row_places: order(), column_places: order(), row_scales: ones(), column_scales: ones() }
    }

    pub(super) fn match_rows<T: Scalar>(&mut self, matrix: &Triplets<T>, scaled: bool) -> Result<()> {
        let Matching { rows, row_scales, column_scales } = Matching::new(matrix)?;
        (self.row_places, self.rows) = (inverse(&rows), rows);
        if scaled {
            // Row scales around 1 keep a residual in range for factors in single precision.
            let mean = row_scales.iter().map(|scale| scale.log2()).sum::<f64>() / row_scales.len() as f64;
            let shift = mean.round().exp2();
            self.row_scales = row_scales.iter().map(|scale| scale / shift).collect();
            self.column_scales = column_scales.iter().map(|scale| scale * shift).collect();
        }
        Ok(())
    }

    pub(super) fn narrow<T: Scalar>(&mut self, matrix: &Triplets<T>) {
        let edges = matrix.entries.iter().map(|entry| self.place(entry));
        let order = Graph::new(self.rows.len(), edges).cuthill_mckee(true);
        self.rows = order.iter().map(|&place| self.rows[place as usize]).collect();
        (self.row_places, self.column_places) = (inverse(&self.rows), inverse(&order));
    }

    fn place<T>(&self, entry: &Entry<T>) -> (u32, u32) {
        (self.row_places[entry.row as usize], self.column_places[entry.column as usize])
    }

    pub(super) fn bandwidth<T: Scalar>(&self, matrix: &Triplets<T>) -> usize {
        let places = matrix.entries.iter().map(|entry| self.place(entry));
        places.map(|(row, column)| row.abs_diff(column)).max().unwrap_or(0) as usize
    }

    /// The entry as it is in the band.
    pub(super) fn moved<T: Scalar>(&self, entry: &Entry<T>) -> Entry<T> {
        let (row, column) = self.place(entry);
        let value =
            entry.value.to_complex() * self.row_scales[entry.row as usize] * self.column_scales[entry.column as usize];
        Entry { row, column, value: T::from_parts(value.re, value.im) }
    }
}
