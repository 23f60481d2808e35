//! The choice of a format for a sparse matrix that is written.

use std::path::Path;

use super::{MatrixWriter, Triplets, npz, output};
use crate::{Error, Result, Scalar};

/// Writes a matrix in the format that the extension names.
///
/// `.mtx` and `.mm` give a general Matrix Market file with the entries in their order, which a further `.gz` packs.
/// [`MatrixWriter`] writes the other kinds. `.npz` gives a CSR matrix for `scipy.sparse.load_npz`, with repeats added up.
pub fn write_triplets<T: Scalar>(path: impl AsRef<Path>, matrix: &Triplets<T>) -> Result<()> {
    match is_npz(path.as_ref())? {
        true => output::write(path.as_ref(), |out| npz::write(out, &matrix.summed())),
        false => MatrixWriter::new().write(path, matrix),
    }
}

/// Fails if [`write_triplets`] would refuse the extension or could not create the file. Call it before long work.
pub fn check_matrix_path(path: impl AsRef<Path>) -> Result<()> {
    is_npz(path.as_ref())?;
    output::check(path.as_ref())
}

fn is_npz(path: &Path) -> Result<bool> {
    match output::extension(path).as_str() {
        "npz" => Ok(true),
        "mtx" | "mm" => Ok(false),
        _ => Err(Error::invalid(format!("{}: the name of a matrix file must end in .mtx or .npz", path.display()))),
    }
}
