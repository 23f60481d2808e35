//! Refusing a matrix that repeats a row or a column.
//!
//! An equation stated twice is a common mistake. Elimination would miss it after dropping, and can miss it by rounding.

use rayon::prelude::*;

use crate::io::{Entry, Triplets};
use crate::{Error, Result, Scalar};

/// Fails if two rows or two columns are equal, which it finds by their hashes. The matrix is square and sorted, with no
/// repeated entries.
pub(super) fn check<T: Scalar>(matrix: &Triplets<T>) -> Result<()> {
    for (lines, by_rows) in [("rows", true), ("columns", false)] {
        let nonzeros = matrix.entries.iter().filter(|entry| entry.value != T::ZERO);
        let placed = nonzeros
            .map(|&Entry { row, column, value }| if by_rows { (row, column, value) } else { (column, row, value) });
        let mut hashes: Vec<(u64, u32)> = (0..matrix.rows() as u32).map(|line| (0, line)).collect();
        for (line, place, value) in placed.clone() {
            let (hash, blocks) = (&mut hashes[line as usize].0, value.to_complex());
            *hash = [place.into(), blocks.re.to_bits(), blocks.im.to_bits()].into_iter().fold(*hash, mixed);
        }
        hashes.par_sort_unstable();
        let Some(&[(_, first), (_, second)]) = hashes.windows(2).find(|pair| pair[0].0 == pair[1].0) else { continue };
        let contents =
            |wanted| placed.clone().filter(move |entry| entry.0 == wanted).map(|(_, place, value)| (place, value));
        if contents(first).eq(contents(second)) {
            let message = format!("the matrix is singular: {lines} {first} and {second} (counting from 0) are equal");
            return Err(Error::Singular { message });
        }
    }
    Ok(())
}

fn mixed(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
