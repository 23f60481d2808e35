//! File formats, as plain host data. All but [`Triplets`] and [`Symmetry`] need the feature `files`.
//!
//! Matrices are read from Matrix Market, Rutherford-Boeing, Harwell-Boeing, MATLAB, PETSc, npy and npz files, and
//! from tables of text. Vectors are read from the same. Any of them may be packed with gzip or bzip2. Where a file holds several variables,
//! a colon and a name after its path pick one: `bar.mat:B`.
//!
//! An input's format is told from its contents, and an output's from its extension. Written numbers read back exactly,
//! and a file appears whole or not at all.
//!
//! ```
//! use lanework::io;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("a.mtx.gz");
//! let mut a = io::Triplets::new(2, 2)?;
//! a.push(1, 0, 0.1)?;
//! io::write_triplets(&path, &a)?;
//! assert_eq!(io::read_triplets::<f64>(&path)?, a);
//! # Ok::<(), lanework::Error>(())
//! ```

#[cfg(feature = "files")]
pub(crate) mod detect;
#[cfg(feature = "files")]
mod draft;
#[cfg(feature = "files")]
mod exact;
#[cfg(feature = "hdf5")]
pub(crate) mod hdf5;
#[cfg(feature = "files")]
pub(crate) mod input;
#[cfg(feature = "files")]
mod matlab;
#[cfg(feature = "files")]
mod matrix;
#[cfg(feature = "files")]
pub(crate) mod matrix_market;
pub(crate) mod memory;
#[cfg(feature = "files")]
pub(crate) mod npy;
#[cfg(feature = "files")]
pub(crate) mod npz;
#[cfg(feature = "files")]
pub(crate) mod output;
#[cfg(feature = "files")]
mod packing;
#[cfg(feature = "files")]
mod petsc;
#[cfg(feature = "files")]
mod reader;
#[cfg(feature = "files")]
mod rutherford_boeing;
#[cfg(feature = "files")]
mod spy;
mod symmetry;
#[cfg(feature = "files")]
pub(crate) mod table;
#[cfg(feature = "files")]
pub(crate) mod text;
mod triplets;
#[cfg(feature = "files")]
mod variables;
#[cfg(feature = "files")]
mod vector;

#[cfg(feature = "files")]
pub use draft::{Draft, abandon_drafts};
#[cfg(feature = "files")]
pub use input::file_of;
#[cfg(feature = "files")]
pub use matrix::{check_matrix_path, write_triplets};
#[cfg(feature = "files")]
pub use matrix_market::{Field, Layout, MatrixWriter};
pub(crate) use memory::{out_of_memory, reserve, zeros};
#[cfg(feature = "files")]
pub use output::{check_file_path, write_file};
#[cfg(feature = "files")]
pub use reader::{Reader, read_triplets, read_vector};
#[cfg(feature = "files")]
pub use spy::Spy;
pub use symmetry::Symmetry;
pub(crate) use triplets::Entry;
pub use triplets::Triplets;
#[cfg(feature = "files")]
pub use vector::{
    check_array_path, check_vector_path, write_array, write_booleans, write_columns, write_halves, write_vector,
};

use crate::scalar::is_single;
use crate::{Error, Result};

/// Fails in a browser.
fn check_has_files() -> Result<()> {
    if cfg!(target_arch = "wasm32") {
        return Err(Error::Unsupported { message: "a browser has no files; build the data in memory".into() });
    }
    Ok(())
}

/// Chooses rows of a matrix, given how many it has.
type Pick<'a> = &'a dyn Fn(usize) -> std::ops::Range<usize>;

/// Fails unless a matrix with `count` rows has these.
pub(crate) fn check_rows(rows: &std::ops::Range<usize>, count: usize) -> Result<()> {
    if rows.start <= rows.end && rows.end <= count {
        return Ok(());
    }
    Err(Error::shape(format!("the rows {rows:?} are not among the {count} of this matrix")))
}
