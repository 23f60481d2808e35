//! Reading and checking what `solve` and `eigen` work on.

use lanework::cluster::Cluster;
use lanework::io::{Symmetry, Triplets};
use lanework::solve::Status;
use lanework::{Array, Gpu, Operator, Scalar};

use crate::context::Context;
use crate::operands::VectorFile;
use crate::outcome::Failure;
use crate::source::{self, Opened, Source};

/// Mirrored entries that were printed with six digits, or computed in f32, agree to within this.
const ROUNDING: f64 = 2e-5;

fn is_finite<T: Scalar>(value: T) -> bool {
    value.to_complex().is_finite()
}

fn non_finite<T: Scalar>(place: String, value: T) -> Failure {
    Failure::not_done(Status::NonFinite.name(), format!("{place}, counting from 0, is {}", show(value)))
}

/// Reads a matrix, and refuses one that is too large for the device or has an entry that is not finite.
pub fn load_matrix<T: Scalar>(source: &Source, matrix: Opened, context: &Context) -> Result<Triplets<T>, Failure> {
    let matrix = matrix.load::<T>(context)?;
    source::check_vectors_fit(context, source, &matrix)?;
    if_finite(source, matrix, 0)
}

/// Like [`load_matrix`], but reads only this rank's rows.
pub fn load_share<T: Scalar>(
    source: &Source,
    matrix: Opened,
    context: &Context,
    cluster: &Cluster,
) -> Result<Triplets<T>, Failure> {
    let (first_row, own_rows) = matrix.load_share::<T>(context, cluster)?;
    if_finite(source, own_rows, first_row)
}

fn if_finite<T: Scalar>(source: &Source, matrix: Triplets<T>, first_row: usize) -> Result<Triplets<T>, Failure> {
    if let Source::File(_) = source {
        check_finite(&source.to_string(), &matrix, first_row)?;
    }
    Ok(matrix)
}

/// The library refuses such entries too, but cannot name the file.
pub fn check_finite<T: Scalar>(file: &str, matrix: &Triplets<T>, first_row: usize) -> Result<(), Failure> {
    match matrix.iter().find(|&(.., value)| !is_finite(value)) {
        Some((row, column, value)) => Err(non_finite(format!("{file}: entry ({}, {column})", first_row + row), value)),
        None => Ok(()),
    }
}

/// Reads a vector with a finite number for each of the matrix's `count` rows or columns, as `axis` says.
pub fn load_vector<T: Scalar>(file: VectorFile, count: usize, axis: &str) -> Result<Vec<T>, Failure> {
    let path = file.name.clone();
    let values = file.read::<T>(count, axis)?;
    match values.iter().position(|&value| !is_finite(value)) {
        Some(index) => Err(non_finite(format!("{path}: element {index}"), values[index])),
        None => Ok(values),
    }
}

/// Refuses a matrix whose eigenvalues cannot be found.
pub fn check_hermitian<T: Scalar>(source: &Source, matrix: &Triplets<T>) -> Result<(), Failure> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    if rows != columns {
        return Err(Failure::bad_input(format!(
            "{source} is {rows} x {columns}, but eigenvalues need a square matrix"
        )));
    }
    match matches!(source, Source::File(_)).then(|| describe_asymmetry(matrix)).flatten() {
        Some(fault) => Err(Failure::not_done("unsymmetric", format!("{source} {fault}"))),
        None => Ok(()),
    }
}

/// Says where a square matrix is not Hermitian, in words that follow its name.
pub fn describe_asymmetry<T: Scalar>(matrix: &Triplets<T>) -> Option<String> {
    let (row, column) = matrix.find_asymmetry(Symmetry::Hermitian, ROUNDING)?;
    let at = |place| show(matrix.iter().find(|&(i, j, _)| (i, j) == place).map_or(T::ZERO, |(.., value)| value));
    let kind = if T::COMPLEX { "Hermitian" } else { "symmetric" };
    let contrast =
        if row == column { "is not real".into() } else { format!("({column}, {row}) is {}", at((column, row))) };
    let own = at((row, column));
    Some(format!("is not {kind}: entry ({row}, {column}), counting from 0, is {own} and {contrast}"))
}

fn show<T: Scalar>(value: T) -> String {
    let parts = value.to_complex();
    let [real, imaginary] = [parts.re, parts.im].map(|part| T::Real::from_parts(part, 0.0));
    if T::COMPLEX { format!("{real:?}{imaginary:+?}j") } else { format!("{real:?}") }
}

pub fn times_ones<T: Scalar>(gpu: &Gpu, a: &dyn Operator<T>) -> lanework::Result<Array<T>> {
    let (mut ones, mut product) = (gpu.zeros(a.columns())?, gpu.zeros(a.rows())?);
    let mut rec = gpu.record();
    rec.fill(&mut ones, T::ONE)?;
    a.apply(&mut rec, ones.view(), product.view_mut())?;
    rec.submit()?;
    Ok(product)
}
