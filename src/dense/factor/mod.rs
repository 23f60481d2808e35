//! Factorisations of dense matrices, which lie column by column.

mod inverse;
mod lu;
mod qr;
mod sweep;

pub use inverse::Inverse;
pub use lu::Lu;
pub use qr::Qr;

use crate::error::check_length;
use crate::gpu::{Kernel, Tunable};
use crate::scalar::SCALARS;
use crate::{Array, Error, Recorder, Result, Scalar, View, ViewMut};

/// The columns that are factored, or solved with, together.
static PANEL_COLUMNS: Tunable = Tunable::new("DENSE_PANEL", 16, 16);

/// The side of the square of entries that an invocation updates.
static PATCH: Tunable = Tunable::new("DENSE_PATCH", 4, 2);

pub(super) static PANEL: Kernel = Kernel::new("dense/factor/panel").types(&[SCALARS]).tuning(&[&PANEL_COLUMNS]);
pub(super) static TRIANGLE: Kernel = Kernel::new("dense/factor/triangle").types(&[SCALARS]).tuning(&[&PANEL_COLUMNS]);
pub(super) static UPDATE: Kernel = Kernel::new("dense/factor/update").types(&[SCALARS]).tuning(&[&PATCH]);
pub(super) static REFLECT: Kernel = Kernel::new("dense/factor/reflect").types(&[SCALARS]);
pub(super) static PRODUCT: Kernel = Kernel::new("dense/factor/product").types(&[SCALARS]);
pub(super) static CORNER: Kernel = Kernel::new("dense/factor/corner").types(&[SCALARS]);

/// The kinds of fault in `shaders/dense/factor/faults.wgsl`.
const FAULTS: usize = 2;

/// Records a copy of the matrix, for factoring in place.
fn copy_of<T: Scalar>(rec: &mut Recorder<'_>, rows: usize, columns: usize, matrix: View<'_, T>) -> Result<Array<T>> {
    let what = format!("the array of a {rows} x {columns} matrix");
    check_length(&what, matrix.len(), rows.saturating_mul(columns))?;
    let mut copy = rec.unwritten(matrix.len())?;
    rec.copy(matrix, &mut copy)?;
    Ok(copy)
}

/// Waits for a factorisation, and returns the first column that depends on those before it.
fn dependent_column(rec: &mut Recorder<'_>, faults: &Array<u32>) -> Result<Option<usize>> {
    let columns = rec.wait_for(faults.view())?;
    let [dependent, non_finite] = [0, 1].map(|kind| (columns[kind] as usize).checked_sub(1));
    match non_finite {
        Some(column) => Err(Error::NonFinite {
            message: format!("column {column} (counting from 0) holds an infinity or a NaN, or overflowed"),
        }),
        None => Ok(dependent),
    }
}

fn singular(column: usize) -> Error {
    let message = format!("the matrix is singular: column {column} (counting from 0) depends on those before it");
    Error::Singular { message }
}

/// The number of vectors of `rows` elements that make up `len`.
fn count_vectors(what: &str, len: usize, rows: usize) -> Result<usize> {
    if !len.is_multiple_of(rows) {
        return Err(Error::shape(format!("{what} has length {len}, which is not a multiple of the {rows} rows")));
    }
    Ok(len / rows.max(1))
}

/// What [`fill_corner`] takes its entries from.
enum Whole<'a, T> {
    Identity,
    /// A matrix with this many rows.
    All(usize, View<'a, T>),
    /// A matrix with this many rows, of which the entries below the diagonal count as zeros.
    Upper(usize, View<'a, T>),
}

/// Records filling a matrix of `height` rows with the top left corner of another.
fn fill_corner<T: Scalar>(
    rec: &mut Recorder<'_>,
    whole: Whole<'_, T>,
    height: usize,
    corner: ViewMut<'_, T>,
) -> Result<()> {
    let (rows, source) = match whole {
        Whole::Identity => (0, None),
        Whole::All(rows, source) | Whole::Upper(rows, source) => (rows, Some(source)),
    };
    let len = corner.len();
    let launch = rec.launch(CORNER.of::<T>()).param("rows", rows as u32).param("height", height as u32);
    let launch = launch.flag("upper", matches!(whole, Whole::Upper(..))).read_some("source", source);
    launch.write("corner", corner).invocations(len)
}
