//! Compressed rows or columns, in another crate's index types.

use crate::error::check_limit;
use crate::io::{Triplets, reserve};
use crate::{Result, Scalar};

pub(super) enum Major {
    Rows,
    #[cfg_attr(not(feature = "faer"), expect(dead_code))]
    Columns,
}

/// Fails if `count` is past the largest index of a type. `None` stands for one that no `usize` reaches.
pub(super) fn check_index(count: usize, largest: Option<usize>) -> Result<()> {
    check_limit("a size in this index type", count as u64, largest.map_or(u64::MAX, |largest| largest as u64))
}

/// The offsets, indices and values, in order and with repeats added up.
pub(super) fn compressed<T: Scalar, P, I>(
    matrix: &Triplets<T>,
    major: Major,
    offset: impl Fn(usize) -> P,
    index: impl Fn(usize) -> I,
) -> Result<(Vec<P>, Vec<I>, Vec<T>)> {
    let turned = |(row, column, value)| (column, row, value);
    let mut lines = match major {
        Major::Rows => matrix.clone(),
        _ => Triplets::from_entries(matrix.columns(), matrix.rows(), matrix.iter().map(turned))?,
    };
    lines.sum_duplicates();
    let mut offsets = Vec::new();
    reserve(&mut offsets, lines.rows() + 1)?;
    offsets.extend(lines.row_offsets().map(offset));
    let (indices, values) = lines.iter().map(|(_, across, value)| (index(across), value)).unzip();
    Ok((offsets, indices, values))
}
