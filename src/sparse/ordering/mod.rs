//! Orderings of a square matrix, made on the host.
//!
//! An order lists the old indices in their new sequence: new row `i` is old row `order[i]`. All but
//! [`Matching`] look only at where A + Aᵀ has stored entries, and are meant for rows and columns alike.
//! They take about linear time. None can be cancelled, and a matrix with over 2²⁵ more rows than entries is refused.
//!
//! ```
//! use lanework::{io::Triplets, sparse::ordering};
//!
//! // The path 0 - 2 - 1.
//! let a = Triplets::from_csr(3, &[0, 1, 2, 4], &[2, 2, 0, 1], &[1.0; 4])?;
//! let order = ordering::reverse_cuthill_mckee(&a)?;
//! assert_eq!(ordering::bandwidths(&a), (2, 2));
//! assert_eq!(ordering::bandwidths(&ordering::permute(&a, &order, &order)?), (1, 1));
//! # Ok::<(), lanework::Error>(())
//! ```

mod assignment;
mod cuthill_mckee;
pub(crate) mod fill;
mod forest;
mod graph;
mod matching;

pub(crate) use graph::Graph;
pub use matching::Matching;

use crate::error::{check_length, check_limit};
use crate::io::Triplets;
use crate::{Error, Result, Scalar};

/// The Cuthill-McKee order, which narrows the band. Each connected component is contiguous, and keeps its natural
/// order unless the best of up to six breadth-first searches is narrower.
pub fn cuthill_mckee<T: Scalar>(matrix: &Triplets<T>) -> Result<Vec<u32>> {
    Ok(graph_of(matrix)?.cuthill_mckee(false))
}

/// [`cuthill_mckee`] with each search reversed, which gives the same bandwidth and less fill in a factorisation.
pub fn reverse_cuthill_mckee<T: Scalar>(matrix: &Triplets<T>) -> Result<Vec<u32>> {
    Ok(graph_of(matrix)?.cuthill_mckee(true))
}

/// The rows by their number of neighbours, fewest first. Ties keep their order.
pub fn by_connectivity<T: Scalar>(matrix: &Triplets<T>) -> Result<Vec<u32>> {
    let graph = graph_of(matrix)?;
    let mut order: Vec<u32> = graph.vertices().collect();
    order.sort_by_key(|&vertex| graph.degree(vertex));
    Ok(order)
}

/// The number of each row's connected component. Components count from 0, in the order of their first rows.
pub fn components<T: Scalar>(matrix: &Triplets<T>) -> Result<Vec<u32>> {
    Ok(graph_of(matrix)?.components())
}

/// How far the stored entries reach below and above the diagonal.
pub fn bandwidths<T: Scalar>(matrix: &Triplets<T>) -> (usize, usize) {
    matrix.iter().fold((0, 0), |(lower, upper), (row, column, _)| {
        (lower.max(row.saturating_sub(column)), upper.max(column.saturating_sub(row)))
    })
}

/// The matrix whose entry (i, j) is entry (`rows[i]`, `columns[j]`) of this one.
pub fn permute<T: Scalar>(matrix: &Triplets<T>, rows: &[u32], columns: &[u32]) -> Result<Triplets<T>> {
    let places = |name: &str, order: &[u32], len: usize| {
        check_length(&format!("the order of the {name}s"), order.len(), len)?;
        let places = inverse(order);
        match places.iter().position(|&place| place == NONE) {
            Some(index) => Err(Error::invalid(format!("the order leaves out {name} {index} (counting from 0)"))),
            None => Ok(places),
        }
    };
    let (rows, columns) = (places("row", rows, matrix.rows())?, places("column", columns, matrix.columns())?);
    let mut permuted = matrix.clone();
    for entry in &mut permuted.entries {
        (entry.row, entry.column) = (rows[entry.row as usize], columns[entry.column as usize]);
    }
    Ok(permuted)
}

/// Stands for no row or column.
const NONE: u32 = u32::MAX;

/// Where each index stands in an order.
pub(crate) fn inverse(order: &[u32]) -> Vec<u32> {
    let mut places = vec![NONE; order.len()];
    for (&index, place) in order.iter().zip(0..).filter(|&(&index, _)| (index as usize) < order.len()) {
        places[index as usize] = place;
    }
    places
}

/// Fails unless the matrix is square and has entries enough to justify memory for each row.
pub(crate) fn check_shape<T: Scalar>(matrix: &Triplets<T>) -> Result<()> {
    const MOST_EMPTY_ROWS: u64 = 1 << 25;
    let (rows, columns) = (matrix.rows(), matrix.columns());
    crate::operator::check_square("reordering", rows, columns)?;
    check_limit("empty rows in a matrix to reorder", rows.saturating_sub(matrix.entries()) as u64, MOST_EMPTY_ROWS)
}

fn graph_of<T: Scalar>(matrix: &Triplets<T>) -> Result<Graph> {
    check_shape(matrix)?;
    Ok(Graph::new(matrix.rows(), matrix.entries.iter().map(|entry| (entry.row, entry.column))))
}
