//! How the two triangles of a matrix relate.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Triplets;
use super::triplets::Entry;
use crate::Scalar;

/// How the entry at (j, i) follows from the one at (i, j).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// It does not.
    #[default]
    General,
    /// It is the same.
    Symmetric,
    /// It is the negative, so the diagonal is zero.
    SkewSymmetric,
    /// It is the complex conjugate. For a real matrix this is [`Symmetry::Symmetric`].
    Hermitian,
}

impl Symmetry {
    /// The word in a Matrix Market header, such as `"skew-symmetric"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::Symmetric => "symmetric",
            Self::SkewSymmetric => "skew-symmetric",
            Self::Hermitian => "hermitian",
        }
    }

    /// The value across the diagonal from `value`.
    pub(super) fn mirror<T: Scalar>(self, value: T) -> T {
        match self {
            Self::General | Self::Symmetric => value,
            Self::SkewSymmetric => -value,
            Self::Hermitian => T::from_parts(value.to_complex().re, -value.to_complex().im),
        }
    }
}

impl<T: Scalar> Triplets<T> {
    /// The row and column of the first entry that breaks `symmetry`, or `None` if the matrix has it.
    ///
    /// An entry may differ from what its mirror image implies by `tolerance` times the largest of the two
    /// magnitudes and √|aᵢᵢ aⱼⱼ|, so scaling the unknowns changes nothing. Pass 0 for an exact test.
    /// The shape is not looked at. Call [`Triplets::sum_duplicates`] first to save a copy.
    ///
    /// ```
    /// use lanework::io::{Symmetry, Triplets};
    ///
    /// let a = Triplets::from_csr(2, &[0, 1, 2], &[1, 0], &[3.0, -3.0])?;
    /// assert_eq!(a.find_asymmetry(Symmetry::Symmetric, 1e-6), Some((0, 1)));
    /// assert_eq!(a.find_asymmetry(Symmetry::SkewSymmetric, 0.0), None);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn find_asymmetry(&self, symmetry: Symmetry, tolerance: f64) -> Option<(usize, usize)> {
        if symmetry == Symmetry::General {
            return None;
        }
        let matrix = self.summed();
        let lookup = Lookup::new(&matrix);
        let same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
        let breaks = |&&Entry { row, column, value }: &&Entry<T>| {
            let (value, implied) = (value.to_complex(), symmetry.mirror(lookup.get(column, row)).to_complex());
            if same(value.re, implied.re) && same(value.im, implied.im) {
                return false;
            }
            let root_of_diagonal = |index| lookup.get(index, index).to_complex().norm().sqrt();
            let scale = value.norm().max(implied.norm()).max(root_of_diagonal(row) * root_of_diagonal(column));
            let gap = (value - implied).norm();
            !(gap.is_finite() && gap <= tolerance * scale)
        };
        matrix.entries.par_iter().find_first(breaks).map(|entry| (entry.row as usize, entry.column as usize))
    }

    /// The matrix after [`Triplets::sum_duplicates`], copied only if that changes it.
    pub(crate) fn summed(&self) -> Cow<'_, Self> {
        let mut matrix = Cow::Borrowed(self);
        if !self.is_sorted_without_duplicates() {
            matrix.to_mut().sum_duplicates();
        }
        matrix
    }
}

/// Finds entries by place in a sorted matrix without repeats.
pub(super) struct Lookup<'a, T> {
    entries: &'a [Entry<T>],
    /// Where each group of rows starts. There are no more groups than entries, however many rows are empty.
    starts: Vec<usize>,
    rows_per_group: usize,
}

impl<'a, T: Scalar> Lookup<'a, T> {
    pub(super) fn new(matrix: &'a Triplets<T>) -> Self {
        let entries = &matrix.entries[..];
        let rows_per_group = matrix.rows().div_ceil(entries.len().max(1)).max(1);
        let starts = (0..=matrix.rows().div_ceil(rows_per_group))
            .into_par_iter()
            .map(|group| entries.partition_point(|entry| entry.row as usize / rows_per_group < group))
            .collect();
        Self { entries, starts, rows_per_group }
    }

    /// The value at a place, which is zero if nothing is stored there.
    pub(super) fn get(&self, row: u32, column: u32) -> T {
        let Some(&[start, end, ..]) = self.starts.get(row as usize / self.rows_per_group..) else { return T::ZERO };
        let group = &self.entries[start..end];
        let found = group.binary_search_by_key(&(row, column), |entry| (entry.row, entry.column));
        found.map_or(T::ZERO, |index| group[index].value)
    }
}
