//! A square matrix on the host, and what the analysis asks of its values.

use rayon::prelude::*;

use crate::io::{Entry, Triplets};
use crate::scalar::epsilon;
use crate::sparse::Csr;
use crate::sparse::ordering::fill::Adjacency;
use crate::{Error, Result, Scalar};

/// Mirrored entries may differ by this many rounding units, as when they were summed in different orders.
const ASYMMETRY: f64 = 256.0;

/// Compressed rows whose columns ascend.
pub(super) struct HostMatrix<T> {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<T>,
}

/// What holds of all the entries and their mirror images.
#[derive(Clone, Copy)]
pub(super) struct Symmetries {
    pub(super) of_pattern: bool,
    pub(super) is_symmetric: bool,
    pub(super) is_hermitian: bool,
}

impl Symmetries {
    const ALL: Self = Self { of_pattern: true, is_symmetric: true, is_hermitian: true };

    fn and(self, other: Self) -> Self {
        Self {
            of_pattern: self.of_pattern & other.of_pattern,
            is_symmetric: self.is_symmetric & other.is_symmetric,
            is_hermitian: self.is_hermitian & other.is_hermitian,
        }
    }
}

pub(super) fn size<T: Scalar>(value: T) -> f64 {
    value.to_complex().l1_norm()
}

impl<T: Scalar> HostMatrix<T> {
    pub(super) fn download(matrix: &Csr<T>) -> Result<Self> {
        let (starts, columns) = (matrix.offsets().to_vec()?, matrix.column_indices().to_vec()?);
        Self { starts, columns, values: matrix.values().to_vec()? }.if_finite()
    }

    pub(super) fn new(matrix: &Triplets<T>) -> Result<Self> {
        crate::error::check_limit("entries of a matrix to factor", matrix.entries() as u64, i32::MAX as u64)?;
        let sorted = matrix.summed();
        let (columns, values) = sorted.entries.par_iter().map(|entry| (entry.column, entry.value)).unzip();
        Self { starts: sorted.row_offsets().map(|start| start as u32).collect(), columns, values }.if_finite()
    }

    fn if_finite(self) -> Result<Self> {
        let Some(entry) = self.values.par_iter().position_first(|value| !value.to_complex().is_finite()) else {
            return Ok(self);
        };
        let (row, column) = (self.starts.partition_point(|&start| start as usize <= entry) - 1, self.columns[entry]);
        Err(Error::NonFinite { message: format!("entry ({row}, {column}), counting from 0, is not finite") })
    }

    pub(super) fn to_triplets(&self) -> Result<Triplets<T>> {
        let mut matrix = Triplets::new(self.rows(), self.rows())?;
        let entries =
            |row| self.row(row).map(move |(column, value)| Entry { row: row as u32, column: column as u32, value });
        matrix.entries = self.each_row().flat_map_iter(entries).collect();
        Ok(matrix)
    }

    pub(super) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn each_row(&self) -> impl IndexedParallelIterator<Item = usize> + use<T> {
        (0..self.rows()).into_par_iter().with_min_len(1024)
    }

    fn columns_of(&self, row: usize) -> &[u32] {
        &self.columns[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    /// The column and the value of each entry.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, T)> + Clone {
        let values = &self.values[self.starts[row] as usize..];
        self.columns_of(row).iter().zip(values).map(|(&column, &value)| (column as usize, value))
    }

    pub(super) fn get(&self, row: usize, column: usize) -> Option<T> {
        let place = self.columns_of(row).binary_search(&(column as u32)).ok()?;
        Some(self.values[self.starts[row] as usize + place])
    }

    /// The size of each entry on the diagonal.
    pub(super) fn diagonal(&self) -> Vec<f64> {
        self.each_row().map(|row| self.get(row, row).map_or(0.0, size)).collect()
    }

    /// Compares each entry with its mirror image. Their difference may also be small beside the diagonal, since an entry
    /// whose terms cancelled is all rounding errors.
    pub(super) fn symmetries(&self, diagonal: &[f64]) -> Symmetries {
        let of_entry = |row: usize, (column, value): (usize, T)| {
            let across = self.get(column, row);
            let (value, image) = (value.to_complex(), across.unwrap_or(T::ZERO).to_complex());
            let is_near = |gap: f64| {
                let scale = || value.l1_norm().max(diagonal[row].sqrt() * diagonal[column].sqrt());
                gap == 0.0 || gap <= ASYMMETRY * epsilon::<T>() * scale()
            };
            Symmetries {
                of_pattern: across.is_some(),
                is_symmetric: is_near((value - image).l1_norm()),
                is_hermitian: is_near((value - image.conj()).l1_norm()),
            }
        };
        let of_row = |row| self.row(row).map(|entry| of_entry(row, entry)).fold(Symmetries::ALL, Symmetries::and);
        self.each_row().map(of_row).reduce(|| Symmetries::ALL, Symmetries::and)
    }

    /// The graph of a matrix whose pattern is symmetric.
    pub(super) fn graph(&self) -> Adjacency {
        let others = |row: usize| self.columns_of(row).iter().copied().filter(move |&column| column as usize != row);
        let degrees: Vec<_> = self.each_row().map(|row| others(row).count()).collect();
        Adjacency { starts: running_totals(degrees), neighbours: self.each_row().flat_map_iter(others).collect() }
    }

    /// The graph of A + Aᵀ, once each row has moved to the place that `moved` gives.
    pub(super) fn graph_of_sum(&self, moved: &[u32]) -> Adjacency {
        // An edge has its first vertex in bits 32..64 and its second in bits 0..32, so sorting groups the edges by vertex.
        let edges = |row: usize| {
            let (own, columns) = (u64::from(moved[row]), self.columns_of(row).iter().map(|&column| u64::from(column)));
            columns.filter(move |&other| other != own).flat_map(move |other| [own << 32 | other, other << 32 | own])
        };
        let mut edges: Vec<_> = self.each_row().flat_map_iter(edges).collect();
        edges.par_sort_unstable();
        edges.dedup();
        let start = |vertex: usize| edges.partition_point(|&edge| edge >> 32 < vertex as u64);
        let starts = (0..self.rows() + 1).into_par_iter().map(start).collect();
        Adjacency { starts, neighbours: edges.par_iter().map(|&edge| edge as u32).collect() }
    }
}

/// Zero, and then the sum after each length.
pub(super) fn running_totals(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let sums = lengths.into_iter().scan(0, |sum, length| {
        *sum += length;
        Some(*sum)
    });
    std::iter::once(0).chain(sums).collect()
}
